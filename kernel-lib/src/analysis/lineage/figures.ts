/** What became of the rows that `lost` started from. Each is counted once in `arrived`, `lost` or `unfollowed`. */
export interface LostCounts {
  rows: number;
  arrived: number;
  lost: number;
  /** Those of the arrived rows that arrive more than once. */
  multiplied: number;
  /** Rows that cannot be followed to the end, so that it is unknown whether they arrive. */
  unfollowed: number;
}

/** One transform on the way. */
export interface LostStep {
  transform: string;
  /** All rows that reach it and that it puts out, from any source. The first step has no `rowsIn`. */
  rowsIn?: number;
  rowsOut?: number;
  lost: number;
  multiplied: number;
  unfollowed: number;
  /** It was held or did not run, so it may turn rows away in a real run. */
  unchecked: boolean;
}

/** A row at one transform. */
export interface TraceStep {
  /** Which of the matching rows this is, from 1. */
  row: number;
  transform: string;
  /** The fields that are new, changed, renamed or removed here. */
  changes: string;
  /** Where it goes from here, or why it ends. */
  outcome: string;
  /** How its way ends here, if it does. */
  ending?: "arrived" | "dropped" | "unfollowed" | "unchecked";
}
