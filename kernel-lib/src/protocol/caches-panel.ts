import type { Code } from "./cell-code";
import type { Freshness, RanWith, SavedResult, StreamId } from "./result";

/** A cache as it is listed. A damaged one has only its `fault` and the catalog's facts. */
export interface ListedCache {
  id: string;
  state: "complete" | "incomplete" | "damaged";
  fault?: string;
  /** Set if it was fed a sample, and so covers only those rows. */
  basis?: string;
  /** The absolute path of the file that it was recorded from. */
  pipeline?: string;
  stream?: StreamId;
  rowCount?: number;
  capturedAt?: string;
  freshness?: Freshness;
  ranWith?: RanWith;
  /** An inspection kept it unasked. It serves only inspections, and is the first to go. */
  isKept?: boolean;
  bytes: number;
  pinned: boolean;
  open: boolean;
}

export interface CacheListing {
  caches: ListedCache[];
  budgetBytes: number;
  timeZone: string;
}

/** Where a layer came from. */
export interface Provenance {
  /** The pipeline's absolute path. */
  file?: string;
  /** Gives the layer again. Its paths are from the kernel's folder. */
  code?: Code;
  /** The first argument of a call on that pipeline, and the options that say what ran it. */
  call?: { pipeline: Code; options: object };
}

/** Whether a layer's rows are still its pipeline's. */
export interface Currency {
  /** What has changed since they were made, as phrases. */
  outdated: string[];
  /** Of a cache. */
  freshness?: Freshness;
}

/** The methods of the panel "caches". */
export interface CacheMethods {
  /** Sends a `CacheListing` at once and after each change, until it is cancelled. */
  watch(params: object): null;
  /** Sends the `Currency` of an open layer in that way. It answers if the layer has none. */
  watchLayer(params: { id: string }): null;
  view(params: { id: string }): SavedResult;
  setPinned(params: { id: string; pinned: boolean }): void;
  /** Surer than a listing, which also counts a result that no variable has any more. */
  isOpen(params: { id: string }): boolean;
  delete(params: { id: string }): void;
  provenance(params: { id: string }): Provenance;
}
