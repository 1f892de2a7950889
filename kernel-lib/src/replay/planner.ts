import { distinctStreams, producerOf, streamKey, type Topology } from "../engine/topology";
import { InspectorError, Refusal } from "../errors";
import { reach } from "../pipeline/graph";
import { streamLabel } from "../protocol/labels";
import type { StreamId } from "../protocol/result";
import type { CacheFinder, Generation, JudgedCache } from "./cache-finder";

export interface ReplayRequest {
  readonly from?: string;
  readonly to?: string;
  /** Ids of caches to use even if their source files have changed. */
  readonly caches: readonly string[];
}

/** What runs, and the caches that feed it. */
export interface Cut {
  readonly running: ReadonlySet<string>;
  readonly inputs: readonly JudgedCache[];
  /** Nobody asked for these caches: they only spare an inspection some work. */
  readonly isBorrowed?: boolean;
}

/** Chooses the section of a replay and its caches, or refuses. */
export class Planner {
  constructor(
    private readonly topology: Topology,
    private readonly finder: CacheFinder,
  ) {}

  /** `write` names writers, which a replay TO therefore does not skip. */
  async replay({ from, to, caches }: ReplayRequest, write: ReadonlySet<string>): Promise<Cut> {
    const { graph } = this.topology.pipeline;
    const [start, end] = [from, to].map((name) => name && graph.get(name).name);
    const named = await this.namedCaches(caches);
    const ancestors = end ? graph.upstream([end]) : new Set(graph.order);
    const starts = start ? [start] : [...write, ...(end ? [end] : [])];
    const section = new Set([...graph.downstream(starts)].filter((name) => ancestors.has(name)));
    if (section.size === 0) throw new Refusal(`No enabled path leads from "${start}" to "${end}".`);

    const cut = start ? await this.exactCut(section, named) : await this.nearestCut(section, [], named);
    const unused = named.find((cache) => !cut.inputs.includes(cache));
    if (unused) {
      const { id, stream } = unused.manifest;
      throw new Refusal(`${id} holds ${streamLabel(stream)}, which is not a boundary of this replay.`);
    }
    return cut;
  }

  /** Runs `required`, and for that and the `wanted` streams as little else as one generation's caches allow. */
  async nearestCut(
    required: ReadonlySet<string>,
    wanted: readonly StreamId[],
    named: readonly JudgedCache[] = [],
  ): Promise<Cut> {
    const outputs = wanted.flatMap((stream) => this.topology.carriers(stream));
    const everything = this.topology.pipeline.graph.upstream([...required, ...outputs.map(producerOf)]);
    const candidates = [...outputs, ...[...everything].flatMap((name) => this.incoming(name))];
    const isAsked = ([, cache]: [string, JudgedCache]): boolean =>
      !cache.verdict.varies || named.includes(cache);
    const generations = (await this.generations(candidates, named)).map(
      (generation) => new Map([...generation].filter(isAsked)),
    );
    const cuts = [...generations, new Map<string, JudgedCache>()].map((generation): Cut => {
      const uncached = (streams: StreamId[]): string[] =>
        streams.filter((stream) => !generation.has(streamKey(stream))).map(producerOf);
      const running = reach([...required, ...uncached(outputs)], (name) => uncached(this.incoming(name)));
      return { running, inputs: cachesFor(this.boundaries(running, outputs), generation) };
    });
    // Of equally near ones the newest stays first.
    return cuts.sort((a, b) => a.running.size - b.running.size)[0];
  }

  private async exactCut(running: ReadonlySet<string>, named: readonly JudgedCache[]): Promise<Cut> {
    const boundaries = this.boundaries(running, []);
    if (boundaries.length === 0) return { running, inputs: [] };
    const generations = await this.generations(boundaries, named);
    const covering = generations.find((generation) =>
      boundaries.every((stream) => generation.has(streamKey(stream))),
    );
    if (covering) return { running, inputs: cachesFor(boundaries, covering) };

    const obstacles: string[] = [];
    for (const stream of boundaries) {
      const isNamed = named.some(({ manifest }) => streamKey(manifest.stream) === streamKey(stream));
      const obstacle = isNamed ? undefined : await this.finder.obstacle(stream);
      if (obstacle) obstacles.push(`The boundary ${streamLabel(stream)} cannot be replayed: ${obstacle}.`);
    }
    const labels = boundaries.map(streamLabel).join(" and ");
    const cause =
      obstacles.join(" ") || `The caches of the boundaries ${labels} come from different generations.`;
    const names = JSON.stringify([...new Set(boundaries.map(producerOf))]).replaceAll('","', '", "');
    throw new Refusal(`${cause} To mend that, run record(pipeline, ${names}).`);
  }

  /** With named caches only their generation counts, and they count even if stale. */
  private async generations(
    streams: readonly StreamId[],
    named: readonly JudgedCache[],
  ): Promise<Generation[]> {
    const generations = await this.finder.generations(streams);
    if (named.length === 0) return generations;
    const siblings = generations
      .flatMap((generation) => [...generation.values()])
      .filter(({ manifest }) => manifest.generation === named[0].manifest.generation);
    return [new Map([...siblings, ...named].map((cache) => [streamKey(cache.manifest.stream), cache]))];
  }

  private async namedCaches(ids: readonly string[]): Promise<JudgedCache[]> {
    const named: JudgedCache[] = [];
    for (const id of ids) {
      const cache = this.finder.withId(id);
      if (id.startsWith("sample-")) throw new Refusal(`${id} is a sample, and a sample is never replayed.`);
      if (!cache) throw new InspectorError(`There is no readable cache "${id}". caches() lists them.`);
      if (cache.manifest.ending !== "completed")
        throw new Refusal(`${id} is incomplete, and is never replayed.`);
      const judged = await this.finder.judge(cache);
      if (!judged.verdict.fitsPipeline) {
        throw new Refusal(`${id} does not fit the pipeline: ${judged.verdict.freshness.reasons.join("; ")}.`);
      }
      named.push(judged);
    }
    if (new Set(named.map(({ manifest }) => manifest.generation)).size > 1) {
      throw new Refusal(
        "The named caches come from different generations. All inputs must come from one run.",
      );
    }
    return named;
  }

  /** The streams that enter a section, or are wanted from outside it. */
  private boundaries(running: ReadonlySet<string>, wanted: readonly StreamId[]): StreamId[] {
    const streams = [...wanted, ...[...running].flatMap((name) => this.incoming(name))];
    return distinctStreams(streams.filter((stream) => !running.has(stream.transform)));
  }

  private incoming(name: string): StreamId[] {
    return incomingStreams(this.topology, name);
  }
}

/** The outputs of other transforms that a transform gets rows from. */
export function incomingStreams(topology: Topology, name: string): StreamId[] {
  const sources = topology.pipeline.graph.predecessors(name);
  return sources.flatMap((peer) => topology.carriers({ transform: name, kind: "INPUT", peer }));
}

function cachesFor(streams: readonly StreamId[], generation: Generation): JudgedCache[] {
  return streams.flatMap((stream) => generation.get(streamKey(stream)) ?? []);
}
