import { parentPort, workerData } from "node:worker_threads";
import { attempt } from "../../errors";
import { plainReader } from "../../values/from-text";
import { type Chunk, CHUNK_BYTES, readChunk } from "./chunks";
import { scannerFor } from "./line-scanner";
import type { Progress, ReadAheadTask } from "./read-ahead";
import { plainValues } from "./records";

const MOST_AHEAD = 8;
/** With fewer chunks waiting, the other thread has time to convert the values, and this one has none. */
const IDLE_AHEAD = 3;

const { task, taken } = workerData as { task: ReadAheadTask; taken: Progress };
const scanner = scannerFor(task.dialect);
const readers = task.conversions.map((way) => way && plainReader(way.from, way.to, task.environment));

let { start } = task;
const next = (): Chunk | undefined => attempt(() => readChunk(task.file, scanner, start));
for (let sent = 0, chunk = next(); chunk; sent++, chunk = next()) {
  const { bytes, lists } = chunk;
  for (const [column, reader] of readers.entries()) {
    if (!reader || sent - Atomics.load(taken, 0) < IDLE_AHEAD) continue;
    for (const list of lists) plainValues(list, bytes, column, reader);
  }
  start = chunk.next;
  // A chunk of one long record counts for as many as would have its size.
  const mostAhead = Math.max(1, Math.floor((MOST_AHEAD * CHUNK_BYTES) / bytes.buffer.byteLength));
  parentPort?.postMessage(chunk, [bytes.buffer, ...lists.map(({ memory }) => memory)] as ArrayBuffer[]);
  for (let seen; sent + 1 - (seen = Atomics.load(taken, 0)) >= mostAhead;) Atomics.wait(taken, 0, seen);
}
parentPort?.postMessage(null);
