import { setTimeout } from "node:timers/promises";
import type { z } from "zod";
import { readDocument } from "../documents";

/** The names of the steps below a root folder. */
export type Steps = readonly string[];

export interface FolderItem {
  readonly name: string;
  readonly isFolder: boolean;
  /** Differs whenever the file does. Absent where that is not known. */
  readonly stamp?: string;
}

/** The root folder of a file location. */
export interface Folder {
  /** What is not there is empty. */
  list(steps: Steps): Promise<FolderItem[]>;
  read(steps: Steps): Promise<string | undefined>;
  /** Replaces the file at once, so that no reader sees half of it. */
  write(steps: Steps, text: string): Promise<void>;
  /** Removes files, and then their folder if it is empty and not the root. */
  remove(folder: Steps, names: readonly string[]): Promise<void>;
  close?(): void;
}

/** Whether an id from a record can be one step of a path. */
export function isStep(id: string): boolean {
  return /^[^./\\:\p{Cc}][^/\\:\p{Cc}]{0,200}$/u.test(id);
}

/** Hop writes its files in place, so a damaged one is read again before it counts as such. */
export async function readFileDocument<Document>(
  folder: Folder,
  steps: Steps,
  shape: z.ZodType<Document>,
): Promise<Document | undefined> {
  for (let attempts = 3; ; await setTimeout(40)) {
    const text = await folder.read(steps);
    try {
      return text === undefined ? undefined : readDocument(shape, text, steps.join("/"));
    } catch (error) {
      if (--attempts === 0) throw error;
    }
  }
}
