import { quoted } from "../../engine/value-words";
import { InspectorError, withContext } from "../../errors";
import { countText } from "../../protocol/labels";
import { requireField } from "../../values/field";
import type { RowsToExplain } from "./reasons";
import type { Flow, Link, Stream } from "./flow";
import { InputRows } from "./input-rows";
import { KeyFields } from "./key-fields";
import type { Pairer, Pairing } from "./pairing";
import type { Route } from "./plan";
import { union } from "./scratch";
import { inputsOf, startingInput, type TransformInput } from "./transform-input";

/** The followed rows at one input. A row's `root` is its position among the rows of the first transform. */
export interface PathStep extends Pairing {
  readonly input: TransformInput;
  /** SQL for the `pairs` of followed rows, each with its `root`. */
  readonly followed: string;
}

/** Follows every row of one transform to another. */
export class RowPaths {
  /** Upstream first. The first one is the start itself. */
  readonly steps: PathStep[] = [];
  readonly start: InputRows;
  readonly startKey: readonly number[];
  readonly keys: KeyFields;
  /** The rows that have arrived: those that come out of the last step, or if that did not run, that reach it. */
  readonly end: InputRows;
  readonly didEndRun: boolean;

  constructor(
    readonly flow: Flow,
    readonly route: Route,
    key: readonly string[],
    runsEnd: boolean,
  ) {
    const { from, to } = route;
    if (route.steps.some((name) => (name === from || name !== to) && flow.outputs(name).length === 0))
      throw new InspectorError("It was changed while its rows were recorded. Try again.");
    const passed = flow.outputs(from).filter(({ id }) => id.kind !== "ERROR");
    const leadsOn = from === to || this.onwardLinks(from).some(({ stream }) => passed.includes(stream));
    const streams = leadsOn ? passed : flow.outputs(from).filter(({ id }) => id.kind === "ERROR");
    const input = startingInput(flow, from, streams);
    this.start = input.received;
    this.startKey = withContext(`The key at ${quoted(from)}`, () =>
      key.map((name) => requireField(this.start.fields, name)),
    );
    this.keys = new KeyFields(streams, this.startKey);
    const pairs = `(SELECT position, id AS parent, id AS child FROM ${this.start.places})`;
    this.steps.push({ input, pairs, followed: `(SELECT position AS root, * FROM ${pairs})` });
    this.didEndRun = from === to || runsEnd;
    this.end = endOf(flow, route, this.didEndRun);
  }

  async follow(onStep: (name: string) => void, pair: Pairer): Promise<void> {
    const { flow, route } = this;
    for (const name of route.steps.slice(1, this.didEndRun ? undefined : -1)) {
      onStep(name);
      for (const input of inputsOf(flow, name)) {
        const sources = input.passage.sources.filter((source) => route.hasHop(source, name));
        if (sources.length === 0) continue;
        const pairing = await pair(input, this.keys.in(input.received));
        const followed = await flow.scratch.table(
          `SELECT root, position, parent, child FROM ${pairing.pairs} JOIN ${this.origins(sources)} ON id = parent`,
        );
        this.steps.push({ input, followed, ...pairing });
        if (pairing.doubt !== "changed") await this.keys.follow(input, followed, this.onwardStreams(name));
      }
    }
  }

  /** SQL for the `root` of each row that has arrived, with its `position` in `end`. */
  get arrivals(): string {
    const sources = [...new Set(this.end.links.map(({ from }) => from))];
    return `(SELECT root, position, id FROM ${this.end.places} JOIN ${this.origins(sources)} USING (id))`;
  }

  onwardLinks(name: string): Link[] {
    return this.flow.linksOutOf(name).filter(({ to }) => this.route.hasHop(name, to));
  }

  /** SQL for whether the `child` of a transform is still on its way. */
  isOnward(name: string): string {
    const links = this.linksTowardsEnd(name);
    return `coalesce(${links.map((link) => link.carriesSql("child")).join(" OR ") || "false"}, false)`;
  }

  request({ input, pairs, reasons, followed }: PathStep, asked: string): RowsToExplain {
    const { fields } = input.received;
    const key = this.keys.in(input.received) ?? [];
    const name: RowsToExplain["naming"]["name"] = (row, root) => {
      const place =
        root === null ? "a row from elsewhere" : `row ${countText(root + 1)} of ${quoted(this.route.from)}`;
      return key.length > 0 ? `${place} (${this.flow.words.at(fields, key, row)})` : place;
    };
    return { input, pairs, reasons, asked, naming: { roots: followed, key, name } };
  }

  private linksTowardsEnd(name: string): Link[] {
    return name === this.route.to ? this.end.links : this.onwardLinks(name);
  }

  private onwardStreams(name: string): Stream[] {
    const links = this.linksTowardsEnd(name);
    return [...new Set(links.map(({ stream }) => stream))];
  }

  /** SQL for the `id` and `root` of the followed rows that come out of these transforms. */
  private origins(names: readonly string[]): string {
    const steps = this.steps.filter(({ input }) => names.includes(input.name));
    const queries = steps.map(
      ({ followed }) => `SELECT child AS id, root FROM ${followed} WHERE child IS NOT NULL`,
    );
    const all = union(queries, "0 AS id, 0 AS root");
    // Two rows of one root may have become one again.
    const merges = steps.length > names.length || steps.some(({ input }) => input.passage.match === "group");
    return merges ? `(SELECT DISTINCT * FROM ${all})` : all;
  }
}

export function endOf(flow: Flow, route: Route, didRun: boolean): InputRows {
  const { to } = route;
  if (didRun) return InputRows.of(flow.outputs(to).filter(({ id }) => id.kind !== "ERROR"));
  const sources = flow.topology.pipeline.graph.predecessors(to).filter((source) => route.hasHop(source, to));
  return InputRows.into(flow, to, sources);
}
