import { on } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { type ValueEnvironment, withoutListeners } from "../../values/field";
import type { Conversion } from "../../values/from-text";
import type { Bookmark, Chunk, OpenFile } from "./chunks";
import type { Dialect } from "./record-scanner";

/** How plain values may be read, from the first column on. */
export interface Converting {
  readonly conversions: readonly (Conversion | undefined)[];
  readonly environment: ValueEnvironment;
}

export interface ReadAheadTask extends Converting {
  readonly file: OpenFile;
  readonly dialect: Dialect;
  readonly start: Bookmark;
}

/** The number of chunks that the reader has taken, in memory that both threads share. */
export type Progress = Int32Array;

/**
 * The chunks of a file, which another thread cuts while the steps work on those before.
 * It ends early at a fault, which the reader then meets by itself.
 */
export async function* chunksReadAhead(task: ReadAheadTask): AsyncGenerator<Chunk> {
  const taken: Progress = new Int32Array(new SharedArrayBuffer(4));
  const environment = withoutListeners(task.environment);
  const thread = new Worker(join(__dirname, "read-ahead-thread.js"), {
    workerData: { task: { ...task, environment }, taken },
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  });
  try {
    for await (const [chunk] of on(thread, "message") as AsyncIterable<[Chunk | null]>) {
      if (!chunk) return;
      Atomics.add(taken, 0, 1);
      Atomics.notify(taken, 0);
      yield chunk;
    }
  } finally {
    await thread.terminate();
  }
}
