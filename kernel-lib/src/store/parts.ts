import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { InspectorError } from "../errors";
import { describeFileError } from "../system/file-errors";
import type { Field } from "../values/field";

/** One immutable Parquet file. */
export interface Part {
  readonly rows: number;
  readonly bytes: number;
  readonly sha256: string;
}

/** The rows of a sample or a cache. */
export interface RowStore {
  readonly folder: string;
  readonly fields: readonly Field[];
  readonly parts: readonly Part[];
}

export interface PlacedPart extends Part {
  readonly path: string;
  /** The number of its first row, from 0. */
  readonly firstRow: number;
}

export class DamagedCache extends InspectorError {}

export const PART_NAME = /^part-\d{5,}\.parquet$/;

export function partName(index: number): string {
  return `part-${String(index).padStart(5, "0")}.parquet`;
}

export function placedParts({ folder, parts }: RowStore): PlacedPart[] {
  let nextRow = 0;
  return parts.map((part, index) => {
    nextRow += part.rows;
    return { ...part, path: join(folder, partName(index)), firstRow: nextRow - part.rows };
  });
}

export async function sha256OfFile(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  for await (const block of createReadStream(path, { signal, highWaterMark: 1024 * 1024 }))
    hash.update(block as Buffer);
  return hash.digest("hex");
}

/** Parquet itself does not notice a flipped byte, and would give wrong rows. */
export async function verifyPart(part: PlacedPart, signal?: AbortSignal): Promise<void> {
  let fault = `${part.path} does not match its checksum.`;
  try {
    if ((await sha256OfFile(part.path, signal)) === part.sha256) return;
  } catch (error) {
    signal?.throwIfAborted();
    fault = describeFileError(error, part.path);
  }
  const rows = `rows ${part.firstRow + 1} to ${part.firstRow + part.rows}`;
  throw new DamagedCache(`The cache is damaged in ${rows}: ${fault} Delete it and record it again.`);
}

export async function verifyStore(store: RowStore, signal?: AbortSignal): Promise<void> {
  for (const part of placedParts(store)) await verifyPart(part, signal);
}
