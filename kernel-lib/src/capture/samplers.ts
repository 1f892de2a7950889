import { createHash } from "node:crypto";
import { Batch } from "../columns/batch";
import { InspectorError } from "../errors";
import type { Sampling } from "../protocol/result";
import { type Row, rowBytes } from "../values/value";

const MAX_HELD_BYTES = 1024 ** 3;

export interface Sampler {
  /** Gives the rows that are in the sample for good. */
  offer(batch: Batch): Batch;
  /** At the end: the rest of the sample, in stream order. */
  rest(): readonly Row[];
  /** No later row can enter. */
  readonly isClosed: boolean;
}

export function createSampler({ mode, size, seed = 0 }: Sampling): Sampler {
  if (mode === "first") return new FirstRows(size);
  if (mode === "last") return new Reservoir(size, (position) => position % size);
  // Each row takes a slot with the chance size / (position + 1), which leaves all rows equally likely.
  const random = seededRandom(seed);
  return new Reservoir(size, (position) => Math.floor(random() * (position + 1)));
}

class FirstRows implements Sampler {
  constructor(private missing: number) {}

  get isClosed(): boolean {
    return this.missing === 0;
  }

  offer(batch: Batch): Batch {
    const taken = batch.slice(0, this.missing);
    this.missing -= taken.length;
    return taken;
  }

  rest(): readonly Row[] {
    return [];
  }
}

class Reservoir implements Sampler {
  readonly isClosed = false;
  private readonly slots: { row: Row; position: number; bytes: number }[] = [];
  private position = 0;
  private bytes = 0;

  constructor(
    private readonly size: number,
    /** For a row that comes when all slots are taken. A slot beyond the last drops the row. */
    private readonly slotFor: (position: number) => number,
  ) {}

  offer(batch: Batch): Batch {
    for (let place = 0; place < batch.length; place++) {
      const position = this.position++;
      const slot = position < this.size ? position : this.slotFor(position);
      if (slot >= this.size) continue;
      const row = batch.row(place);
      const bytes = rowBytes(row);
      this.bytes += bytes - (this.slots[slot]?.bytes ?? 0);
      this.slots[slot] = { row, position, bytes };
    }
    if (this.bytes <= MAX_HELD_BYTES) return Batch.ofRows([]);
    throw new InspectorError(
      "The sample needs more than 1 GiB of memory. Take a smaller one, or record the stream.",
    );
  }

  rest(): readonly Row[] {
    return this.slots.toSorted((a, b) => a.position - b.position).map(({ row }) => row);
  }
}

/** Uniform in [0, 1), from SHAKE-128 of the seed and a counter: the same on every machine and release. */
function seededRandom(seed: number): () => number {
  const BLOCK_BYTES = 6 * 4096;
  let block = Buffer.alloc(0);
  let blocks = 0;
  let offset = 0;
  return () => {
    if (offset === block.length) {
      block = createHash("shake128", { outputLength: BLOCK_BYTES }).update(`${seed} ${blocks++}`).digest();
      offset = 0;
    }
    offset += 6;
    return block.readUIntBE(offset - 6, 6) / 2 ** 48;
  };
}
