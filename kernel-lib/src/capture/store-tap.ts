import { Batch } from "../columns/batch";
import { ValueColumn } from "../columns/column";
import { lazyPositions, withoutBytes } from "../columns/storage";
import type { Tap } from "../engine/engine";
import { countLabel } from "../protocol/labels";
import type { StreamId } from "../protocol/result";
import type { StoreWriter } from "../store/store-writer";
import { Unconverted } from "../values/value";
import type { GeometryFields } from "./geometry-fields";
import type { Sampler } from "./samplers";

export interface Selection {
  readonly match: (batch: Batch) => Batch;
  readonly sampler: Sampler;
}

/** Takes a stream into a row store: all of it, or a selection. */
export class StoreTap implements Tap {
  streamRowCount = 0;
  matchedRowCount = 0;
  unconverted?: { count: number; reason: string };

  constructor(
    readonly id: string,
    readonly stream: StreamId,
    readonly writer: StoreWriter,
    readonly geometry: GeometryFields,
    private readonly selection?: Selection,
  ) {}

  get satisfied(): boolean {
    return this.selection?.sampler.isClosed ?? false;
  }

  /** A sentence on the stored values that lazy conversion left as text. */
  get conversionNote(): string | undefined {
    if (!this.unconverted) return undefined;
    const { count, reason } = this.unconverted;
    return `Lazy conversion left ${countLabel(count, "value")} as text, and Hop fails where one is used. The first: ${reason}`;
  }

  async accept(batch: Batch): Promise<void> {
    this.streamRowCount += batch.length;
    const values = withoutBytes(batch, lazyPositions(this.writer.fields));
    this.geometry.observe(values);
    // Only a cache is replayed, and so needs the bytes of lazily read values.
    const matching = this.selection?.match(values) ?? batch;
    this.matchedRowCount += matching.length;
    await this.store(this.selection?.sampler.offer(matching) ?? matching);
  }

  async finish(): Promise<void> {
    try {
      const rest = Batch.ofRows(this.selection?.sampler.rest() ?? []);
      this.geometry.observe(rest);
      await this.store(rest);
    } finally {
      await this.writer.finish();
    }
  }

  private store(batch: Batch): Promise<void> {
    const values = withoutBytes(batch, lazyPositions(this.writer.fields));
    const found: { place: number; reason: string }[] = [];
    for (let position = 0; position < values.width; position++) {
      const column = values.column(position);
      if (column instanceof ValueColumn)
        column.values.forEach(
          (value, place) => value instanceof Unconverted && found.push({ place, reason: value.reason }),
        );
    }
    const [first] = found.sort((a, b) => a.place - b.place);
    if (first) (this.unconverted ??= { count: 0, reason: first.reason }).count += found.length;
    return this.writer.append(batch);
  }
}
