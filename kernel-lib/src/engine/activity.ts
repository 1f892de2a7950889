/** Hop's counters of the lines that a transform reads from, writes to and changes in files and databases. */
export type LineCounter = "Input" | "Output" | "Updated";

/** What one copy of a transform has done so far, in Hop's terms. */
export interface Activity {
  readonly transform: string;
  readonly copy: number;
  readonly state: "running" | "finished" | "failed" | "stopped";
  /** Epoch milliseconds. */
  readonly endedAt?: number;
  /** Read and Written count rows on hops, so a row that is copied to two hops counts twice. Absent is unknown. */
  readonly counts: Readonly<Partial<Record<LineCounter | "Read" | "Written" | "Rejected", number>>>;
}
