import { groupBy } from "../../collections";
import type { Handing } from "../../engine/passing";
import { listed, quoted } from "../../engine/value-words";
import { unlessFaulty } from "../../errors";
import { countLabel } from "../../protocol/labels";
import { digestSql } from "../../store/column-sql";
import { InputRows } from "../lineage/input-rows";
import { lookInside } from "../lineage/inside";
import { pair, type Pairing } from "../lineage/pairing";
import { union } from "../lineage/scratch";
import { factsOf, inputsOf, type TransformInput } from "../lineage/transform-input";
import type { Account } from "./account";
import { openAggregate } from "./aggregates";
import { decidingFields } from "./deciding";
import { lentBy, type Parents, pointOutMisses } from "./partners";
import { Sources } from "./sources";
import { Staging } from "./staging";
import { tellPartner, tellWork } from "./steps";
import { type Frame, type Place, placeName, rowSet, type Trail } from "./trail";

/** Follows values back, a transform at a time, with all the rows that they come from at once. */
export class Walk {
  readonly sources: Sources;
  /** By the words for a source. */
  readonly deciding = new Map<string, { source: string; fields: Set<string> }>();
  private readonly pairings = new Map<TransformInput, Promise<Pairing>>();

  constructor(
    private readonly account: Account,
    private readonly onStep: (name: string) => void,
  ) {
    this.sources = new Sources(account);
  }

  /** For the transform at which a pipeline is entered. */
  noteDeciding({ frame, name }: Pick<Place, "frame" | "name">): void {
    for (const [source, fields] of decidingFields(frame.flow, name)) {
      if (source === frame.entry?.name) continue;
      const words = placeName({ frame, name: source });
      this.deciding.set(words, {
        source,
        fields: new Set([...(this.deciding.get(words)?.fields ?? []), ...fields]),
      });
    }
  }

  async visit(place: Place, trail: Trail): Promise<void> {
    const { frame, name, output } = place;
    if (trail.rows.count === 0 || (trail.positions.length === 0 && !trail.isCounted)) return;
    if (frame.entry?.name === name) return frame.entry.leave(trail, output);
    this.onStep(name);
    const inputs = inputsOf(frame.flow, name);
    const [first] = inputs;
    const [{ stream }] = output.links;
    const isReader =
      ["reader", "writer"].includes(frame.flow.topology.natureOf(name).kind) ||
      first?.passage.decidedBy?.length === 0;
    if (!first || (first.passage.match === "unknown" && first.passage.makes !== "anything" && isReader))
      return this.read(place, trail);
    const { handing, grouping, match } = first.passage;
    if (handing) return this.throughChild(place, trail, first, handing);
    if (match !== "group" && !grouping) return this.rowByRow(place, trail, inputs);

    const isAggregate = (position: number): boolean =>
      match === "group" || grouping?.aggregates?.[position] !== undefined;
    const own = { ...trail, positions: trail.positions.filter(isAggregate) };
    if (match === "group" || own.positions.length > 0) {
      const goOn = (next: Trail): Promise<void> => this.back(frame, first.received, next);
      const isOpened =
        grouping &&
        stream.id.kind !== "ERROR" &&
        (await openAggregate(this.account, place, own, { input: first, grouping }, goOn));
      if (!isOpened)
        await this.stop(place, own, "it makes one row of several, and which ones cannot be told");
    }
    if (match !== "group")
      await this.rowByRow(
        place,
        { ...trail, positions: trail.positions.filter((at) => !isAggregate(at)) },
        inputs,
      );
  }

  /** Into the transforms that put these rows out. */
  private async back(frame: Frame, received: InputRows, trail: Trail): Promise<void> {
    const sources = groupBy(received.links, ({ from }) => from);
    for (const [name, links] of sources) {
      const streams = [...new Set(links.map(({ stream }) => stream))];
      const own = `(FROM ${trail.rows.sql} WHERE ${streams.map((stream) => stream.holdsSql("id")).join(" OR ")})`;
      const rows = sources.size > 1 ? await rowSet(frame.flow.scratch, own) : trail.rows;
      await this.visit({ frame, name, output: InputRows.of(streams) }, { ...trail, rows });
    }
  }

  private async stop(place: Place, trail: Trail, why: string): Promise<void> {
    this.account.stop(place, trail.depth, why);
    await this.sources.keep(place, trail);
  }

  /** `lookup` is the input whose rows a reader only adds to. */
  private async read(place: Place, trail: Trail, lookup?: TransformInput): Promise<void> {
    const {
      frame: { flow },
      name,
      output,
    } = place;
    const origin = unlessFaulty(() => flow.topology.declarationOf(name)?.origin?.(factsOf(flow, name))) ?? {};
    const firstOwnField = lookup?.received.fields.length ?? 0;
    const isLookup = lookup && (origin.table ?? origin.query);
    const only = isLookup && [
      ...new Set(lookup.passage.decidedBy),
      ...[...output.fields.keys()].slice(firstOwnField),
    ];
    await new Staging(this.account, place, trail, {
      firstOwnField,
      end: (rest) => this.sources.reach(place, rest, origin, only),
      goOn: (writer, received, next) => {
        this.noteDeciding(writer);
        return this.back(writer.frame, received, next);
      },
    }).cross(origin);
  }

  private async parentsOf(input: TransformInput, { rows }: Trail): Promise<Parents & { pairing: Pairing }> {
    const known = this.pairings.get(input) ?? pair(input, undefined);
    this.pairings.set(input, known);
    const pairing = await known;
    const links = await input.flow.scratch.table(
      `SELECT child, root, parent, position FROM ${pairing.pairs} JOIN ${rows.sql} ON id = child`,
    );
    return { input, pairing, links };
  }

  private async rowByRow(place: Place, trail: Trail, inputs: readonly TransformInput[]): Promise<void> {
    const { account } = this;
    const { frame, name, output } = place;
    const { scratch, topology } = frame.flow;
    const [{ stream }] = output.links;
    const { positions, depth, isCounted } = trail;
    const gives = (input: TransformInput): number[] =>
      positions.filter((at) => input.makes(stream, at) || input.fieldsBehind(stream, at).length > 0);
    const fills = (input: TransformInput): boolean =>
      positions.some((at) => input.passage.fills?.includes(output.fields[at].name));
    const paired = inputs.filter(({ passage }) => passage.match !== "lookup");

    const found: (Parents & { pairing: Pairing })[] = [];
    const unpaired = (among: readonly Parents[]): string =>
      `(FROM ${trail.rows.sql} ANTI JOIN ${union(
        among.map(({ links }) => `SELECT child FROM ${links}`),
        "0 AS child",
      )} ON id = child)`;
    for (const input of paired) {
      const isNeeded =
        gives(input).length > 0 ||
        fills(input) ||
        (isCounted && (found.length === 0 || (await scratch.has(unpaired(found)))));
      if (isNeeded) found.push(await this.parentsOf(input, trail));
    }
    const [main] = found;
    if (!main) return;
    if (found.some(({ pairing }) => pairing.doubt))
      return this.stop(place, trail, "nothing tells which of its rows came from which");

    const lent: Parents[] = [];
    for (const input of inputs.filter((each) => !paired.includes(each) && gives(each).length > 0)) {
      const { partners, sources } = input.passage;
      if (partners) lent.push(await lentBy(account, place, trail, main, input, partners));
      else
        account.stop(
          place,
          depth + 1,
          `it does not tell which row of ${listed(sources.map(quoted))} it took`,
        );
    }
    let missed = "(SELECT 0 AS child LIMIT 0)";
    for (const parents of found.filter(({ input }) => fills(input) && input.passage.explainer)) {
      const others = [...found, ...lent].filter((each) => each !== parents);
      const links = `(FROM ${parents.links} SEMI JOIN ${unpaired(others)} ON id = child)`;
      missed = await pointOutMisses(account, place, trail, { ...parents, links }, parents.pairing);
    }

    const isRead = topology.declarationOf(name)?.origin !== undefined && stream.id.kind !== "ERROR";
    const read = isRead ? positions.filter((at) => main.input.makes(stream, at)) : [];
    const foreign = [...read, ...lent.flatMap(({ input }) => gives(input))];
    const behind = async ({ input, links }: Parents): Promise<Pick<Trail, "rows" | "positions">> => ({
      rows: await rowSet(scratch, `(SELECT parent AS id, root FROM ${links})`),
      positions: [...new Set(gives(input).flatMap((at) => input.fieldsBehind(stream, at)))],
    });
    const sides = [...lent, ...found.filter(({ input }) => input !== paired[0] && input.passage.repeats)];
    const mains = found.filter((parents) => !sides.includes(parents));
    const kept = await this.leftAlone(place, trail, main);
    for (const parents of mains)
      await tellWork(
        account,
        place,
        trail,
        parents,
        gives(parents.input).filter((at) => !foreign.includes(at) && !kept.has(at)),
      );
    for (const parents of sides) {
      if (gives(parents.input).length > 0)
        await tellPartner(account, place, trail, parents, gives(parents.input));
      const isSoleSide = isCounted && gives(parents.input).length === 0;
      await this.back(frame, parents.input.received, {
        ...trail,
        ...(await behind(parents)),
        depth: depth + 1,
        isCounted: isSoleSide,
      });
    }
    if (read.length > 0) {
      const rows = await rowSet(scratch, `(FROM ${trail.rows.sql} ANTI JOIN ${missed} m ON id = m.child)`);
      if (rows.count > 0)
        await this.read(place, { ...trail, rows, positions: read, depth, isCounted: false }, main.input);
    }
    for (const parents of mains) {
      const next = await behind(parents);
      const isAllKept = parents === main && kept.size > 0 && positions.every((at) => kept.has(at));
      await this.back(frame, parents.input.received, {
        ...trail,
        ...next,
        ...(isAllKept && { positions: [...kept.values()] }),
      });
    }
  }

  /** Code may make anything. These are the fields that it is seen to leave as they came, each with its place before. */
  private async leftAlone(
    { output }: Place,
    { positions }: Trail,
    { input, links }: Parents,
  ): Promise<Map<number, number>> {
    const { flow, received, passage } = input;
    const kept = new Map<number, number>();
    for (const position of passage.makes === "anything" ? positions : []) {
      const from = input.columnsIn(output.links[0].stream).indexOf(position);
      const values = ({ rows, fields }: InputRows, at: number): string =>
        `(SELECT id, ${digestSql(fields, [at])} AS digest FROM ${rows})`;
      const changed = (): string =>
        `${links} JOIN ${values(received, from)} i ON i.id = parent JOIN ${values(output, position)} o ON o.id = child WHERE i.digest <> o.digest`;
      if (from >= 0 && !(await flow.scratch.has(changed()))) kept.set(position, from);
    }
    return kept;
  }

  private async throughChild(
    place: Place,
    trail: Trail,
    input: TransformInput,
    handing: Handing,
  ): Promise<void> {
    const { account } = this;
    const { frame, output } = place;
    const { scratch } = frame.flow;
    const { received } = input;
    const { id: stream } = output.links[0].stream;
    const shifted = (rows: string, from: InputRows, to: InputRows, offset: number): string =>
      `SELECT t.id, root FROM ${rows} JOIN ${from.places} f USING (id) JOIN ${to.places} t ON t.position = f.position + ${offset}`;
    if (stream.peer !== undefined && stream.peer === handing.copiesTo && received.isOrdered)
      return this.back(frame, received, {
        ...trail,
        rows: await rowSet(scratch, await scratch.table(shifted(trail.rows.sql, output, received, 0))),
      });
    const inside =
      stream.peer === handing.resultsTo
        ? await lookInside(account.analysis, input, handing)
        : "these rows tell of its runs";
    if (typeof inside === "string") {
      const { pairing } = await this.parentsOf(input, trail);
      const isPassed =
        !pairing.doubt &&
        (await this.leftAlone(place, trail, await this.parentsOf(input, trail))).size ===
          trail.positions.length;
      return isPassed ? this.rowByRow(place, trail, [input]) : this.stop(place, trail, inside);
    }

    const leaving: (Omit<Trail, "rows"> & { sql: string })[] = [];
    let isRepeat = frame.isRepeat;
    for (const run of inside.runs) {
      const rows = await rowSet(
        scratch,
        await scratch.table(shifted(trail.rows.sql, inside.results, run.results, -run.firstResult)),
      );
      if (rows.count === 0 || run.exit === undefined) continue;
      const leave = (left: Trail, entered: InputRows): void =>
        void leaving.push({ ...left, sql: shifted(left.rows.sql, entered, received, run.firstInput) });
      const inner: Frame = {
        flow: run.flow,
        within: run.file,
        entry: run.entry === undefined ? undefined : { name: run.entry, leave },
        isRepeat,
      };
      const names = trail.positions
        .map((at) => [output.fields[at].name, run.results.fields[at].name])
        .map(([outer, own]) => (outer === own ? outer : `${outer} (there ${own})`));
      const runs = inside.runs.length > 1 ? `, which it runs ${countLabel(inside.runs.length, "time")}` : "";
      if (!isRepeat)
        account.step(place, trail.depth, `${listed(names) || "the rows"} from ${run.file}${runs}`);
      const exit = { frame: inner, name: run.exit, output: run.results };
      this.noteDeciding(exit);
      await this.visit(exit, { ...trail, rows, depth: trail.depth + 1 });
      isRepeat = true;
      if (!handing.parameters?.length) continue;
      const given = `SELECT id, (SELECT min(root) FROM ${rows.sql}) AS root FROM ${received.places}
        WHERE position BETWEEN ${run.firstInput} AND ${run.firstInput + run.inputCount - 1}`;
      leaving.push({ ...trail, positions: handing.parameters, isCounted: false, sql: given });
    }
    const parameters = (handing.parameters ?? []).map((at) => received.fields[at].name);
    if (parameters.length > 0)
      account.step(
        place,
        trail.depth,
        `it gives its pipeline ${listed(parameters)} as ${parameters.length > 1 ? "parameters" : "a parameter"}`,
      );
    for (const [opening, trails] of groupBy(leaving, (each) => each.opening)) {
      const rows = await rowSet(scratch, await scratch.table(trails.map(({ sql }) => sql).join(" UNION ")));
      const positions = [...new Set(trails.flatMap((each) => each.positions))];
      await this.back(frame, received, {
        rows,
        positions,
        opening,
        depth: trail.depth,
        isCounted: trails.some((each) => each.isCounted),
      });
    }
  }
}
