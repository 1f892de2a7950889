import type { HopCount } from "../../engine/engine";
import { totalCount } from "../../engine/passage";
import type { RecordedHop } from "../../engine/passing";
import { producerOf, streamKey, type Topology } from "../../engine/topology";
import type { ValueWords } from "../../engine/value-words";
import type { LayerInfo, StreamId } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import { StoreReader } from "../../store/store-reader";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import type { Resource } from "../../engine/transform";
import type { PipelineSource } from "../../pipeline/load";
import type { SurveyedAction } from "../../workflows/survey";
import { writtenBy } from "./earlier-actions";
import type { Scratch } from "./scratch";

/** A recorded stream. The rows of all streams are numbered through, and a row's number is its `id`. */
export class Stream {
  readonly id: StreamId;
  readonly info: LayerInfo;
  readonly fields: readonly Field[];
  readonly count: number;
  readonly reader: StoreReader;

  constructor(
    private readonly scratch: Scratch,
    { info, store }: StoredLayer,
    /** The id of its first row. */
    readonly first = 0,
  ) {
    this.id = info.stream;
    this.info = info;
    this.fields = store.fields;
    this.reader = new StoreReader(scratch.database, store);
    this.count = this.reader.rowCount;
  }

  /** SQL for its rows, with `id` and the `copy` that made them. */
  get rows(): string {
    return `(SELECT n + ${this.first} AS id, ${this.id.copy ?? 0} AS copy, * FROM ${this.reader.table()})`;
  }

  holds(id: number): boolean {
    return id >= this.first && id < this.first + this.count;
  }

  holdsSql(id: string): string {
    return `${id} BETWEEN ${this.first} AND ${this.first + this.count - 1}`;
  }

  scan(positions: readonly number[]): AsyncGenerator<Row[]> {
    return this.reader.scan(positions, this.scratch.signal);
  }
}

/** What one copy of a transform gets of a stream: all of it, or every row whose `turn` it is. */
export class Link implements RecordedHop {
  constructor(
    readonly stream: Stream,
    readonly to: string,
    readonly toCopy: number,
    readonly turn = 0,
    readonly turns = 1,
  ) {}

  get from(): string {
    return producerOf(this.stream.id);
  }

  get count(): number {
    return Math.ceil(Math.max(0, this.stream.count - this.turn) / this.turns);
  }

  get isShare(): boolean {
    return this.turns > 1;
  }

  async *scan(positions: readonly number[]): AsyncGenerator<Row[]> {
    let id = this.stream.first;
    for await (const rows of this.stream.scan(positions)) yield rows.filter(() => this.carries(id++));
  }

  carries(id: number): boolean {
    return this.stream.holds(id) && (id - this.stream.first) % this.turns === this.turn;
  }

  carriesSql(id: string): string {
    return `(${this.stream.holdsSql(id)} AND (${id} - ${this.stream.first}) % ${this.turns} = ${this.turn})`;
  }
}

/** The streams that show where a transform's rows go. */
export function outputsOf(topology: Topology, name: string): StreamId[] {
  const { graph } = topology.pipeline;
  const outputs = topology.outputs(name);
  const receivers = graph.successors(name).filter((to) => topology.hopKind(name, to) === "MAIN");
  if (topology.isBuiltin(name) || receivers.length < 2) return outputs;
  // A transform that we do not know may choose among its hops, so each is recorded by itself.
  return [
    ...receivers.map((transform): StreamId => ({ transform, kind: "INPUT", peer: name })),
    ...outputs.filter(({ kind }) => kind === "ERROR"),
  ];
}

/** One recorded run: its streams, and the shares of them that the hops carried. */
export class Flow {
  private readonly streams = new Map<string, Stream>();
  private readonly links = new Map<string, Link[]>();

  /** The id of one of its layers. */
  readonly firstLayer: string;
  /** What the earlier actions wrote. */
  readonly staged: readonly Resource[];

  constructor(
    readonly scratch: Scratch,
    readonly topology: Topology,
    layers: readonly StoredLayer[],
    /** Whether rows from several hops were read one hop after the other, which only our engine does. */
    readonly readsHopsInTurn: boolean,
    readonly words: ValueWords,
    /** The pipeline as it was asked for, which may be as an action of a workflow. */
    readonly asked: PipelineSource,
    readonly earlier: readonly SurveyedAction[],
    /** The id of its first row. */
    first: number,
  ) {
    this.firstLayer = layers[0].info.id;
    this.staged = earlier.flatMap(writtenBy);
    const recorded = new Map(layers.map((layer) => [streamKey(layer.info.stream), layer]));
    for (const name of topology.pipeline.graph.order) {
      const ids = layers.some(({ info }) => producerOf(info.stream) === name) ? this.idsOf(name) : [];
      for (const layer of ids.flatMap((id) => recorded.get(streamKey(id)) ?? [])) {
        const stream = new Stream(scratch, layer, first);
        this.streams.set(streamKey(stream.id), stream);
        first += stream.count;
      }
    }
  }

  /** By id, so MAIN comes before the targets and ERROR. */
  outputs(name: string): Stream[] {
    return [...this.streams.values()].filter(({ id }) => producerOf(id) === name);
  }

  streamOf(id: number): Stream | undefined {
    for (const stream of this.streams.values()) if (stream.holds(id)) return stream;
    return undefined;
  }

  linksOutOf(name: string): Link[] {
    const links = this.links.get(name) ?? this.outputs(name).flatMap((stream) => this.linksOf(stream));
    this.links.set(name, links);
    return links;
  }

  linksBetween(from: string, to: string): Link[] {
    return this.linksOutOf(from).filter((link) => link.to === to);
  }

  hopCounts(): HopCount[] {
    const { graph } = this.topology.pipeline;
    return graph.order.flatMap((from) =>
      graph.successors(from).flatMap((to) => {
        const links = this.linksBetween(from, to);
        return links.length > 0 ? [{ from, to, rows: totalCount(links) }] : [];
      }),
    );
  }

  private idsOf(name: string): StreamId[] {
    return outputsOf(this.topology, name).flatMap((id) => this.topology.perCopy(id));
  }

  private linksOf(stream: Stream): Link[] {
    const { topology } = this;
    const { graph } = topology.pipeline;
    const { transform, kind, peer, copy = 0 } = stream.id;
    if (kind === "INPUT") return [new Link(stream, transform, copy)];
    if (peer !== undefined) return [new Link(stream, peer, topology.receivers(transform, copy, peer)[0])];
    const receivers = graph
      .successors(transform)
      .filter((to) => topology.hopKind(transform, to) === "MAIN")
      .flatMap((to) => topology.receivers(transform, copy, to).map((toCopy) => ({ to, toCopy })));
    const takesTurns = graph.get(transform).distributes && !topology.copiesMain(transform);
    return receivers.map(({ to, toCopy }, turn) =>
      takesTurns ? new Link(stream, to, toCopy, turn, receivers.length) : new Link(stream, to, toCopy),
    );
  }
}
