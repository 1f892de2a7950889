import type { RowKey } from "../../engine/passing";
import { quoted } from "../../engine/value-words";
import { unlessFaulty } from "../../errors";
import { RowCodec } from "../../store/columns";
import { convertedRow, type Row } from "../../values/value";
import type { Flow, Stream } from "../lineage/flow";
import type { InputRows } from "../lineage/input-rows";
import type { Scratch } from "../lineage/scratch";
import type { Opening } from "./opening";

/** Some recorded rows. Each has the `root` that it leads to: a row of the nearest aggregate, by its rank there. */
export interface RowSet {
  /** SQL for `id` and `root`. A row stands once for each of its roots. */
  readonly sql: string;
  readonly count: number;
  /** The one that leads to the first root, and serves as the example. */
  readonly lead: number;
}

export async function rowSet(scratch: Scratch, sql: string): Promise<RowSet> {
  const [[count, lead]] = await scratch.all(
    `SELECT count(DISTINCT id), min(id) FILTER (root = (SELECT min(root) FROM ${sql})) FROM ${sql}`,
  );
  return { sql, count: Number(count), lead: Number(lead) };
}

/** What is being followed back. */
export interface Trail {
  readonly rows: RowSet;
  /** The fields whose values count. */
  readonly positions: readonly number[];
  /** How far its steps are indented. */
  readonly depth: number;
  readonly opening?: Opening;
  /** They are the rows that an aggregate counts, and are followed even where none of their fields is. */
  readonly isCounted?: boolean;
}

/** One recorded pipeline on the way. */
export interface Frame {
  readonly flow: Flow;
  /** The action or the file, if it is not the pipeline that was asked about. */
  readonly within?: string;
  /** In a child pipeline: the transform at which the way leads back out. */
  readonly entry?: { readonly name: string; leave(trail: Trail, rows: InputRows): void };
  /** For a further run of a child, whose steps have been told. */
  readonly isRepeat?: boolean;
}

/** The output of a transform that the rows are in. */
export interface Place {
  readonly frame: Frame;
  readonly name: string;
  readonly output: InputRows;
}

export function placeName({ frame, name }: Pick<Place, "frame" | "name">): string {
  return quoted(frame.within ? `${frame.within} › ${name}` : name);
}

export async function rowWithId({ scratch }: Flow, { links }: InputRows, id: number): Promise<Row> {
  const stream = links.map((link) => link.stream).find((each) => each.holds(id)) as Stream;
  const [row] = await stream.reader.fetch([id - stream.first], undefined, scratch.signal);
  return convertedRow(row);
}

/** SQL for the rows of a set, each once and with its values. */
export function rowsIn({ rows, count }: InputRows, set: RowSet): string {
  return set.count === count ? rows : `(FROM ${rows} SEMI JOIN ${set.sql} USING (id))`;
}

/** Gives rows their `key` as the transform has it. The transform is asked once for each set of values. */
export async function withKeys(
  scratch: Scratch,
  from: string,
  { fields }: InputRows,
  { positions, keyOf }: RowKey,
): Promise<string> {
  const distinct = [...new Set(positions)];
  const codec = new RowCodec(fields, distinct);
  const variants = await scratch.table(`SELECT DISTINCT ${codec.columnList} FROM ${from}`);
  const keys = await scratch.fill("variant BIGINT, key VARCHAR", async (add) => {
    for await (const rows of scratch.read(`(SELECT rowid AS variant, * FROM ${variants})`, {
      codec,
      columns: ["variant"],
    })) {
      for (const { row, cells } of rows) {
        const values = convertedRow(positions.map((position) => row[distinct.indexOf(position)]));
        add(cells[0], unlessFaulty(() => JSON.stringify(keyOf(values))) ?? null);
      }
    }
  });
  const same = codec.columns.map(({ name }) => `r.${name} IS NOT DISTINCT FROM v.${name}`).join(" AND ");
  return `(SELECT r.id, r.position, r.copy, key FROM ${from} r
    JOIN (SELECT * FROM ${variants} JOIN ${keys} ON variant = ${variants}.rowid) v ON ${same})`;
}
