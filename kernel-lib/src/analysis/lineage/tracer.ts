import type { Columns } from "../../engine/passing";
import { quoted } from "../../engine/value-words";
import { indexOfField } from "../../values/field";
import type { Row } from "../../values/value";
import { DOUBTS, exitText } from "./exits";
import { reasonsFor } from "./reasons";
import type { TraceStep } from "./figures";
import type { Flow, Stream } from "./flow";
import type { Analysis } from "./analysis";
import { pairerOf } from "./inner-pairing";
import { lookInside } from "./inside";
import type { Pairing } from "./pairing";
import { writersOf } from "./plan";
import { inputsOf, type TransformInput } from "./transform-input";

export const MAX_STOPS = 1000;
const NAMING_FIELDS = 3;

export interface FoundRow {
  readonly id: number;
  readonly stream: Stream;
  readonly row: Row;
}

/** A traced row at one transform: as it came in, and as it went out. */
export interface Stop extends Pick<TraceStep, "row" | "outcome" | "ending"> {
  readonly name: string;
  readonly before?: FoundRow;
  readonly after?: FoundRow;
  readonly columns?: Columns;
}

interface Passing {
  readonly input: TransformInput;
  readonly pairing: Pairing;
  /** SQL that picks some of the pairs. */
  readonly condition: string;
}

/** Follows single rows back to where they started, and on to where they end. */
export class Tracer {
  private readonly pairings = new Map<TransformInput, Pairing>();
  private readonly writers: string[];

  constructor(
    private readonly analysis: Analysis,
    private readonly flow: Flow,
    private readonly keyNames: readonly string[],
    rehearsed: readonly string[],
    private readonly onStep: (name: string) => void,
  ) {
    this.writers = writersOf(flow.topology).filter((name) => !rehearsed.includes(name));
  }

  /** `ids` are rows that the transform `name` put out. */
  async follow(name: string, ids: readonly number[]): Promise<Stop[]> {
    const stops: Stop[] = [];
    for (const [index, id] of ids.entries()) {
      if (stops.length >= MAX_STOPS) break;
      const own = [...(await this.past(name, id)), ...(await this.future(name, id))];
      stops.push(...own.map((stop) => ({ ...stop, row: index + 1 })));
    }
    return stops.slice(0, MAX_STOPS);
  }

  /** Of the rows that a join made it from, it follows the one with the key, or else the first. */
  private async past(name: string, id: number): Promise<Stop[]> {
    const inputs = inputsOf(this.flow, name).filter(({ passage }) => passage.match !== "lookup");
    const lacksKey = (input: TransformInput): number => Number(!this.keyIn(input));
    for (const input of inputs.toSorted((a, b) => lacksKey(a) - lacksKey(b))) {
      const pairing = await this.pairingOf(input);
      if ((await this.flow.scratch.count(`${pairing.pairs} WHERE child = ${id}`)) !== 1) continue;
      const stops = await this.stopsAt({ input, pairing, condition: `child = ${id}` });
      const before = stops.at(-1)?.before as FoundRow;
      const source = input.received.links.find((link) => link.carries(before.id))?.from as string;
      return [...(await this.past(source, before.id)), ...stops];
    }
    const after = await this.findRow(id);
    const input = { flow: this.flow, name };
    const origin = inputs.length > 0 ? "It cannot be followed back to a single row before this. " : "";
    const outcome = origin + exitText(input, { child: id, exit: after.stream });
    return [{ row: 0, name, after, outcome, ending: this.endingOf(name, id) }];
  }

  private async future(start: string, id: number): Promise<Stop[]> {
    const { flow } = this;
    const { graph } = flow.topology.pipeline;
    const stops: Stop[] = [];
    const ids = [id];
    for (const name of graph.order.slice(graph.order.indexOf(start) + 1)) {
      const links = graph.predecessors(name).flatMap((from) => flow.linksBetween(from, name));
      const arriving = ids.filter((known) => links.some((link) => link.carries(known)));
      if (arriving.length === 0 || stops.length >= MAX_STOPS) continue;
      if (flow.outputs(name).length === 0) {
        const outcome = this.writers.includes(name)
          ? "It reaches this writer, which is held: whether it would be written is unchecked."
          : "It reaches this transform, which was not run.";
        for (const known of arriving)
          stops.push({ row: 0, name, before: await this.findRow(known), outcome, ending: "unchecked" });
        continue;
      }
      for (const input of inputsOf(this.flow, name)) {
        if (!input.received.links.some((link) => arriving.some((known) => link.carries(known)))) continue;
        const pairing = await this.pairingOf(input);
        const found = await this.stopsAt({
          input,
          pairing,
          condition: `parent IN (${arriving.join(", ")})`,
        });
        stops.push(...found);
        for (const { after } of found) if (after && !ids.includes(after.id)) ids.push(after.id);
      }
    }
    return stops;
  }

  private async stopsAt({ input, pairing: { pairs, reasons, doubt }, condition }: Passing): Promise<Stop[]> {
    const { name, received } = input;
    // Another row may well have the same key, so its first fields name it too.
    const key = [
      ...new Set([...[...received.fields.keys()].slice(0, NAMING_FIELDS), ...(this.keyIn(input) ?? [])]),
    ];
    const naming = {
      key,
      name: (row: Row) => `the row with ${this.flow.words.at(received.fields, key, row)}`,
    };
    const asked = await this.flow.scratch.table(
      `SELECT position, child, parent AS tag FROM ${pairs} WHERE ${condition} ORDER BY position, child LIMIT ${MAX_STOPS}`,
    );
    const stops: Stop[] = [];
    for await (const visits of reasonsFor({ input, pairs, reasons, asked, naming })) {
      for (const visit of visits) {
        const before = { id: visit.tag, stream: this.flow.streamOf(visit.tag) as Stream, row: visit.row };
        const after = visit.child === null ? undefined : await this.findRow(visit.child);
        if (!stops.some((stop) => stop.before?.id === before.id))
          stops.push(...(await this.stopsInside(input, before.id)));
        const stop = { row: 0, name, before, after, columns: after && input.columnsIn(after.stream) };
        if (!after && doubt) {
          const outcome = `It can no longer be followed: ${quoted(name)} ${DOUBTS[doubt]}.`;
          stops.push({ ...stop, outcome, ending: "unfollowed" });
        } else {
          const held = this.writers.includes(name) ? "This writer is held, and so unchecked. " : "";
          const ending = after ? this.endingOf(name, after.id) : "dropped";
          stops.push({ ...stop, outcome: held + exitText(input, visit), ending });
        }
      }
    }
    return stops;
  }

  private endingOf(name: string, id: number): Stop["ending"] {
    return this.flow.linksOutOf(name).some((link) => link.carries(id)) ? undefined : "arrived";
  }

  private async findRow(id: number): Promise<FoundRow> {
    const stream = this.flow.streamOf(id) as Stream;
    const [row] = await stream.reader.fetch([id - stream.first], undefined, this.flow.scratch.signal);
    return { id, stream, row };
  }

  /** The stops of a row in the pipeline that a mapping or an executor runs. */
  private async stopsInside(input: TransformInput, id: number): Promise<Stop[]> {
    const {
      name,
      received,
      passage: { handing },
    } = input;
    const inside = handing && (await lookInside(this.analysis, input, handing));
    if (!handing || typeof inside !== "object") return [];
    const [[found]] = await this.flow.scratch.all(`SELECT position FROM ${received.places} WHERE id = ${id}`);
    const run = inside.runs.findLast(({ firstInput }) => firstInput <= Number(found));
    if (run?.entry === undefined) return [];
    const keyNames = this.keyIn(input)?.map((position) => handing.names[position]) ?? [];
    const tracer = new Tracer(this.analysis, run.flow, keyNames, [], this.onStep);
    const stops = await tracer.future(
      run.entry,
      run.flow.outputs(run.entry)[0].first + Number(found) - run.firstInput,
    );
    return stops
      .filter((stop) => stop.name !== run.exit)
      .map((stop) => ({ ...stop, name: `${name} › ${stop.name}`, ending: undefined }));
  }

  private async pairingOf(input: TransformInput): Promise<Pairing> {
    this.onStep(input.name);
    const pairing = this.pairings.get(input) ?? (await pairerOf(this.analysis)(input, this.keyIn(input)));
    this.pairings.set(input, pairing);
    return pairing;
  }

  private keyIn({ received }: TransformInput): number[] | undefined {
    const positions = this.keyNames.map((name) => indexOfField(received.fields, name));
    return positions.includes(-1) ? undefined : positions;
  }
}
