import type { StreamSelector } from "../../capture/streams";
import { configureCopy } from "../../engine/configure";
import { canBeRehearsed } from "../../engine/rehearsing";
import { distinctStreams, type Topology } from "../../engine/topology";
import type { Effects } from "../../engine/transform";
import { quoted } from "../../engine/value-words";
import { InspectorError, unlessFaulty } from "../../errors";
import { startedTransforms } from "../../pipeline/definition";
import { reach } from "../../pipeline/graph";
import { selectorOf } from "../../protocol/graph-streams";
import type { StreamId } from "../../protocol/result";
import { outputsOf } from "./flow";

/** The paths that rows may take between two transforms. */
export class Route {
  /** Upstream first, with both ends. */
  readonly steps: string[];
  private readonly takesLookups: boolean = false;

  constructor(
    private readonly topology: Topology,
    readonly from: string,
    readonly to: string,
  ) {
    this.steps = this.findSteps();
    if (this.steps.length > 0) return;
    this.takesLookups = true;
    this.steps = this.findSteps();
    if (this.steps.length === 0)
      throw new InspectorError(`No enabled path leads from ${quoted(from)} to ${quoted(to)}.`);
  }

  hasHop(from: string, to: string): boolean {
    return (
      from !== this.to && this.steps.includes(from) && this.steps.includes(to) && this.carriesRows(from, to)
    );
  }

  private findSteps(): string[] {
    const { graph } = this.topology.pipeline;
    const after = reach([this.from], (name) =>
      graph.successors(name).filter((to) => this.carriesRows(name, to)),
    );
    const before = reach([this.to], (name) =>
      graph.predecessors(name).filter((from) => this.carriesRows(from, name)),
    );
    return graph.order.filter((name) => after.has(name) && before.has(name));
  }

  /** A lookup's rows are not passed on, so that hop counts only where there is no other way. */
  private carriesRows(from: string, to: string): boolean {
    const { topology } = this;
    return topology.pipeline.graph.feeds(from, to) && (this.takesLookups || !topology.isLookupHop(from, to));
  }
}

export function writersOf(topology: Topology): string[] {
  return topology.pipeline.graph.order.filter((name) => effectsOf(topology, name)?.writes);
}

/** Undefined for a transform that our engine cannot run. */
function effectsOf(topology: Topology, name: string): Effects | undefined {
  return unlessFaulty(() => configureCopy(topology, name, 0).configured.effects);
}

/** The transforms after `from` that could have filled a target table: its writers, or else its ends. */
export function possibleEnds(topology: Topology, from: string): string[] {
  const { graph } = topology.pipeline;
  const after = graph.order.filter((name) => graph.downstream([from]).has(name));
  const writers = writersOf(topology).filter((name) => after.includes(name));
  return writers.length > 0 ? writers : after.filter((name) => graph.successors(name).length === 0);
}

/** What to record, as choices: if the first is refused, the next leaves out what cannot run. */
export type Recordings = StreamSelector[][];

/** An end that writes or aborts is not run: the rows that reach it count as arrived. */
export function recordingsForRoutes(topology: Topology, routes: readonly Route[]): Recordings {
  const passed = routes.flatMap(({ steps, from, to }) =>
    steps.filter((name) => name !== to || name === from),
  );
  const entered = routes.flatMap(({ steps }) => steps.slice(1));
  const ends = routes.map(({ to }) => to).filter((name) => !isLeftAlone(topology, name));
  return distinct([[...passed, ...ends], passed].map((running) => selectors(topology, running, entered)));
}

/** Everything that the rows of `at` came through or may reach, or without it the whole pipeline. */
export function recordingsForTrace(topology: Topology, request: { at?: string; to?: string }): Recordings {
  const { graph, definition } = topology.pipeline;
  const [at, to] = [request.at, request.to].map((name) => name && graph.get(name).name);
  const started = startedTransforms(definition);
  const scopes = [
    at && new Set([...graph.upstream([at]), ...graph.downstream([at])]),
    to && graph.upstream([to]),
  ];
  const wanted = graph.order.filter(
    (name) =>
      started.has(name) &&
      scopes.every((scope) => !scope || scope.has(name)) &&
      (name === at || graph.successors(name).length > 0 || !isLeftAlone(topology, name)),
  );
  const writers = writersOf(topology);
  const unknowable = graph.downstream(writers.flatMap((name) => graph.get(name).errorHandling?.target ?? []));
  const blocked = graph.downstream(graph.order.filter((name) => !canRunHeld(topology, name)));
  // A writer's rejected rows are worth a rehearsal only if they are asked for.
  const isAsked = [at, to].some((name) => name && unknowable.has(name));
  const known = wanted.filter((name) => isAsked || !unknowable.has(name));
  const choices = [known, known.filter((name) => !blocked.has(name))];
  return distinct(choices.map((running) => selectors(topology, running, running)));
}

function isLeftAlone(topology: Topology, name: string): boolean {
  const { aborts, child } = topology.declarationOf(name) ?? {};
  return aborts === true || (!child && effectsOf(topology, name)?.writes !== undefined);
}

function canRunHeld(topology: Topology, name: string): boolean {
  const effects = effectsOf(topology, name);
  return effects !== undefined && (!effects.cannotBeHeld || canBeRehearsed(effects));
}

/** All outputs of the `running` transforms, and all that enters the `entered` ones. */
function selectors(
  topology: Topology,
  running: readonly string[],
  entered: readonly string[],
): StreamSelector[] {
  const { graph } = topology.pipeline;
  const writers = writersOf(topology);
  const carriers = (from: string, to: string): StreamId[] =>
    outputsOf(topology, from).filter(({ kind, transform, peer }) =>
      kind === "INPUT" ? transform === to : kind === topology.hopKind(from, to) && (peer ?? to) === to,
    );
  const streams = [
    ...running.flatMap((name) =>
      outputsOf(topology, name).filter(({ kind }) => kind !== "ERROR" || !writers.includes(name)),
    ),
    ...entered.flatMap((name) => graph.predecessors(name).flatMap((from) => carriers(from, name))),
  ];
  return distinctStreams(streams).map(selectorOf);
}

function distinct([first, second]: Recordings): Recordings {
  return second.length > 0 && second.length < first.length ? [first, second] : [first];
}
