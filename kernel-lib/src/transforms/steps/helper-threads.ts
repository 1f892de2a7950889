// Other cores work on a costly step's rows from the end of each batch, until they meet the step itself. Whatever
// is more than a value, such as a failure or a note, is left to the step, so no result depends on who was quicker.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { isMainThread, Worker } from "node:worker_threads";
import type { Batch } from "../../columns/batch";
import type { XmlElement } from "../../pipeline/xml";
import { batchOfBytes, batchToBytes } from "../../system/batch-bytes";
import type { Field, ValueEnvironment } from "../../values/field";

export const SLICE_ROWS = 64;
export const CLAIM = { free: 0, step: 1, helper: 2 } as const;

/** Each takes about 100 MB. */
const MOST_THREADS = 2;
/** Less is done in the time that a thread takes to start. */
const LEAST_MILLISECONDS = 250;
/** Handing a row over and back takes about half of this. */
const LEAST_ROW_MILLISECONDS = 0.0015;

/** All that another thread needs to plan the same step. */
export interface Recipe {
  readonly type: string;
  readonly settings: Pick<XmlElement, "tag" | "content" | "elements">;
  readonly variables: [string, string][];
  readonly environment: ValueEnvironment;
  readonly inputFields: readonly Field[];
  readonly handlesErrors: boolean;
}

/** The input's positions that are sent, and the output's that come back. */
export interface Exchanged {
  readonly reads: readonly number[];
  readonly results: readonly number[];
}

export type Request = { readonly step: number } & (
  | { readonly recipe: Recipe; readonly exchanged: Exchanged }
  | { readonly bytes: Uint8Array; readonly claims: Int32Array }
);

/** Without a slice, it says that the step is planned. Without bytes, the slice is left to the step. */
export interface Reply {
  readonly step: number;
  readonly slice?: number;
  readonly bytes?: Uint8Array;
}

let threads: Worker[] = [];
let lastStep = 0;
const helped = new Map<number, Helpers>();

function startThread(): Worker {
  const giveUp = (): void => {
    if (threads.includes(thread)) for (const helpers of helped.values()) helpers.close();
  };
  const thread = new Worker(join(__dirname, "helper-thread.js"), {
    resourceLimits: { maxYoungGenerationSizeMb: 16 },
  });
  return thread
    .on("message", (reply: Reply) => helped.get(reply.step)?.receive(reply))
    .on("error", giveUp)
    .on("exit", giveUp);
}

/** The help for one run of one step. The threads are those of the process, and end with the last such run. */
export class Helpers {
  private readonly step = ++lastStep;
  private state: "alone" | "starting" | "ready" | "closed" = "alone";
  private spent = { rows: 0, milliseconds: 0 };
  private claims?: Int32Array;
  private replies = new Map<number, Reply>();
  private wake?: () => void;

  constructor(
    private readonly recipe: () => Recipe,
    readonly exchanged: Exchanged,
  ) {}

  /** Hears how long a batch took, and calls for help once that pays. */
  measure(rows: number, milliseconds: number): void {
    const { spent, step, exchanged } = this;
    spent.rows += rows;
    spent.milliseconds += milliseconds;
    if (this.state !== "alone" || spent.milliseconds < LEAST_MILLISECONDS) return;
    this.spent = { rows: 0, milliseconds: 0 };
    const count = isMainThread ? Math.min(MOST_THREADS, availableParallelism() - 1) : 0;
    if (count === 0 || spent.milliseconds < spent.rows * LEAST_ROW_MILLISECONDS) return;
    this.state = "starting";
    helped.set(step, this);
    while (threads.length < count) threads.push(startThread());
    send({ step, recipe: this.recipe(), exchanged });
  }

  offer(batch: Batch): void {
    this.claims = undefined;
    if (this.state !== "ready" || batch.length <= SLICE_ROWS) return;
    this.replies = new Map();
    this.claims = new Int32Array(new SharedArrayBuffer(4 * Math.ceil(batch.length / SLICE_ROWS)));
    send({ step: this.step, bytes: batchToBytes(batch.select(this.exchanged.reads)), claims: this.claims });
  }

  /** True if no helper has begun this slice of the offered batch, and now none will. */
  claim(slice: number): boolean {
    return !this.claims || Atomics.compareExchange(this.claims, slice, CLAIM.free, CLAIM.step) === CLAIM.free;
  }

  /** Undefined if the slice is left to the step. */
  async results(slice: number): Promise<Batch | undefined> {
    while (!this.replies.has(slice) && this.state !== "closed")
      await new Promise<void>((resolve) => (this.wake = resolve));
    const bytes = this.replies.get(slice)?.bytes;
    return bytes && batchOfBytes(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  }

  receive(reply: Reply): void {
    if (reply.slice === undefined) this.state = "ready";
    else this.replies.set(reply.slice, reply);
    this.wake?.();
  }

  close(): void {
    this.state = "closed";
    this.wake?.();
    if (!helped.delete(this.step) || helped.size > 0) return;
    for (const thread of threads) void thread.terminate();
    threads = [];
  }
}

function send(request: Request): void {
  for (const thread of threads) thread.postMessage(request);
}
