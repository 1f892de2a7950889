import type { Batch } from "../columns/batch";
import { inContext } from "../errors";
import type { Row } from "../values/value";
import type { Channel } from "./channel";
import type { Task } from "./task";
import type { Input, Walk } from "./transform";

export interface Inlet {
  readonly channel: Channel;
  /** Its rows pass through this before they are handed out. */
  readonly admit?: (batch: Batch) => Batch;
}

/** Reads channels one after the other, so that row order depends on the rows alone. */
export class TaskInput implements Input {
  private position = 0;
  private rowNumber = 0;

  constructor(
    private readonly task: Task,
    private readonly inlets: readonly Inlet[],
    private readonly onRead: (rows: number) => void,
  ) {}

  async readBatch(): Promise<Batch | null> {
    const batch = await this.nextBatch();
    this.rowNumber += batch?.length ?? 0;
    this.onRead(batch?.length ?? 0);
    return batch;
  }

  async read(): Promise<readonly Row[] | null> {
    return (await this.readBatch())?.rows ?? null;
  }

  async *[Symbol.asyncIterator](): AsyncIterator<readonly Row[]> {
    for (let rows = await this.read(); rows; rows = await this.read()) yield rows;
  }

  forEach(visit: (row: Row) => void | Promise<void>): Promise<void> {
    return this.walk(({ rows }) => ({ visit: (place) => visit(rows[place]) }));
  }

  async walk(enter: (batch: Batch) => Walk): Promise<void> {
    for (let batch = await this.nextBatch(); batch; batch = await this.nextBatch()) {
      const { visit, leave } = enter(batch);
      let place = 0;
      const visitUntilWaiting = (): void | Promise<void> => {
        for (; place < batch.length; place++) {
          this.rowNumber++;
          this.onRead(1);
          const waiting = visit(place);
          if (waiting) return waiting;
        }
      };
      try {
        for (let waiting = visitUntilWaiting(); waiting; place++, waiting = visitUntilWaiting())
          await waiting;
      } catch (error) {
        throw inContext(`Input row ${this.rowNumber}`, error);
      } finally {
        leave?.();
      }
    }
  }

  private async nextBatch(): Promise<Batch | null> {
    for (; this.position < this.inlets.length; this.position++) {
      const { channel, admit } = this.inlets[this.position];
      await this.task.pause(channel);
      const batch = await channel.take();
      if (batch) return admit?.(batch) ?? batch;
    }
    return null;
  }
}
