import type { Origin } from "../../engine/origin";
import { conversionWords, listed } from "../../engine/value-words";
import { countLabel } from "../../protocol/labels";
import type { StoredLayer } from "../../query/query-service";
import { RowCodec } from "../../store/columns";
import { sqlText } from "../../system/duckdb";
import { shorten } from "../../values/cell-text";
import { appendFields } from "../../values/field";
import type { Row } from "../../values/value";
import { union } from "../lineage/scratch";
import type { Account, PlannedLayer } from "./account";
import { copyLayer } from "./layers";
import { pointOutDuplicates, pointOutOutliers } from "./oddities";
import { Places } from "./places";
import { type Place, rowsIn, rowWithId, type Trail } from "./trail";

const QUERY_LENGTH = 100;
const SOURCE = { name: "source", type: "String" } as const;

interface End {
  readonly place: Place;
  readonly places: Places;
  /** For a lookup: the fields that stand for the row that it found. */
  readonly only?: readonly number[];
  /** SQL for the `position` of the rows, for each trail that ended here. */
  readonly parts: string[];
  readonly fields: Set<string>;
  isWhole: boolean;
}

/** Where the trails end. */
export class Sources {
  private readonly ends = new Map<string, End>();

  constructor(private readonly account: Account) {}

  /** For rows that a reader made. `only` is given for a lookup, whose rows are otherwise those of its input. */
  async reach(place: Place, trail: Trail, origin: Origin, only?: readonly number[]): Promise<void> {
    const { account } = this;
    const {
      output,
      frame: { flow },
    } = place;
    const { rows, positions, depth } = trail;
    const { places } = await this.keep(place, trail, origin, only);
    const example = await rowWithId(flow, output, rows.lead);
    const values = flow.words.at(output.fields, positions, example);
    const names = listed(positions.map((position) => output.fields[position].name));
    const query =
      origin.query &&
      `the query ${shorten(flow.words.mask(origin.query.sql).replace(/\s+/g, " ").trim(), QUERY_LENGTH)}`;
    const whole = origin.table ? `the table ${origin.table.name}` : (query ?? places.name);
    const where = only
      ? `for ${
          flow.words.at(
            output.fields,
            only.filter((position) => !positions.includes(position)),
            example,
          ) || "its row"
        }`
      : await places.words([rows.lead]);
    const parsed = positions.flatMap((position) => {
      const field = output.fields[position];
      const isPlain =
        field.type === "String" || (field.type === "Integer" && /^[ #0;-]*$/.test(field.mask ?? ""));
      const words = origin.parses && !isPlain && conversionWords({ name: "", type: "String" }, field);
      return words && words.includes(" with ") ? `${field.name} is read ${words}` : [];
    });
    const text =
      rows.count === 1
        ? `${values || "the row"} ${only ? `from ${whole}, ${where}` : where + (query ? ` of ${query}` : "")}`
        : `${only ? `${names} from ${whole}` : `${names && `${names} from `}${countLabel(rows.count)}${whole ? ` of ${whole}` : ""}`}, such as ${values || "the one"} ${where.replace(`in ${places.name}, `, "in ")}`;
    account.step(place, depth, [text, ...parsed].join("; "));

    const locate = only ? undefined : (ids: readonly number[]): Promise<string> => places.words(ids);
    if (!only) await pointOutDuplicates(account, place, trail, locate);
    // The whole stream shows what is usual, also where all rows of the trail share one wrong value.
    const among = only
      ? `(SELECT DISTINCT ${new RowCodec(output.fields, only).columnList} FROM ${output.rows})`
      : output.rows;
    for (const position of positions) await pointOutOutliers(account, place, trail, position, among, locate);
  }

  /** Keeps the rows for the layers, and says nothing. */
  async keep(
    place: Place,
    { rows, positions }: Trail,
    origin: Origin = {},
    only?: readonly number[],
  ): Promise<End> {
    const {
      frame: { flow },
      name,
      output,
    } = place;
    // The runs of a child pipeline may each read the same rows.
    const content = output.links.map(({ stream }) => stream.reader.parts.map(({ sha256 }) => sha256));
    const key = JSON.stringify([flow.topology.pipeline.source.file, name, content, only]);
    const end = this.ends.get(key) ?? {
      place,
      places: await Places.of(place, only ? { ...origin, places: undefined } : origin),
      only,
      parts: [],
      fields: new Set(),
      isWhole: false,
    };
    this.ends.set(key, end);
    end.parts.push(`SELECT position FROM ${rowsIn(output, rows)}`);
    for (const position of positions) end.fields.add(output.fields[position].name);
    end.isWhole ||= rows.count === output.count;
    return end;
  }

  /** Those whose values were followed. */
  get fields(): { source: string; field: string }[] {
    return [...this.ends.values()].flatMap(({ place, fields }) =>
      [...fields].map((field) => ({ source: place.name, field })),
    );
  }

  get layers(): PlannedLayer[] {
    return [...this.ends.values()].map((end) => ({
      flow: end.place.frame.flow,
      write: () => this.layerOf(end),
    }));
  }

  private async layerOf({
    place: { frame, name, output },
    places,
    only,
    parts,
    isWhole,
  }: End): Promise<StoredLayer> {
    const { analysis } = this.account;
    const { scratch } = frame.flow;
    const title = `Source: ${name}`;
    const rows = isWhole
      ? output.rows
      : `(FROM ${output.rows} SEMI JOIN ${union(parts, "")} USING (position))`;
    if (only) {
      const codec = new RowCodec(output.fields, only);
      const columns = codec.valueColumns.map((column) => column.name).join(", ");
      async function* found(): AsyncGenerator<Row[]> {
        const firsts = `(FROM ${rows} SEMI JOIN (SELECT min(position) AS position FROM ${rows} GROUP BY ${columns}) USING (position))`;
        for await (const batch of scratch.read(firsts, { codec, order: "position" }))
          yield batch.map(({ row }) => [...row, name]);
      }
      const fields = appendFields(
        [SOURCE],
        only.map((position) => ({ ...output.fields[position], lazy: undefined })),
      );
      return analysis.writeLayer(
        { title, stream: output.links[0].stream.id, fields: [...fields.slice(1), SOURCE] },
        found(),
      );
    }
    const { from, added } = await places.columns(rows);
    const table = isWhole ? undefined : await scratch.table(`FROM ${from} ORDER BY position`);
    return copyLayer(analysis, output, {
      title,
      from: table ? `(SELECT rowid AS n, * FROM ${table})` : `(SELECT position AS n, * FROM ${from})`,
      count: table ? await scratch.count(table) : output.count,
      added: [{ ...SOURCE, sql: sqlText(name) }, ...added],
    });
  }
}
