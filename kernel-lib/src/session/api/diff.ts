import { defaultSession } from "../default-session";
import { diffIn, type DiffOptions } from "../analyses/diff";
import type { LayersLike } from "../layers/given-layers";
import type { Diff } from "../analyses/diff-result";

export type { SchemaChange } from "../../analysis/diff/schema";
export type { StreamDiff } from "../analyses/diff-result";
export type { LayersLike, Diff, DiffOptions };

/** Compares two layers, caches, runs or data files: added, removed and changed rows, and changed fields. */
export const diff = (before: LayersLike, after: LayersLike, options?: DiffOptions): Promise<Diff> =>
  diffIn(defaultSession, before, after, options);
