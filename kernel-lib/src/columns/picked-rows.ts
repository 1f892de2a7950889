import type { Batch } from "./batch";
import { gather } from "./gather";

/** Collects rows from several batches into a new one, without decoding them. */
export class PickedRows {
  private sources = new Map<Batch, number>();
  private batches: number[] = [];
  private places: number[] = [];
  private last?: Batch;
  private lastNumber = 0;

  constructor(private readonly width: number) {}

  get length(): number {
    return this.places.length;
  }

  add(batch: Batch, place: number): void {
    if (batch !== this.last) {
      this.last = batch;
      this.lastNumber = this.sources.get(batch) ?? this.sources.set(batch, this.sources.size).size - 1;
    }
    this.batches.push(this.lastNumber);
    this.places.push(place);
  }

  addNulls(): void {
    this.batches.push(0);
    this.places.push(-1);
  }

  /** The rows since the last call. */
  take(): Batch {
    const { sources, batches, places } = this;
    [this.sources, this.batches, this.places, this.last] = [new Map(), [], [], undefined];
    const [first, ...others] = sources.keys();
    if (first && others.length === 0 && !places.includes(-1)) return first.take(places);
    return gather([...sources.keys()], { batches, places }, this.width);
  }
}
