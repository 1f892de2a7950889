import type { Field } from "../../values/field";
import type { Row } from "../../values/value";

export interface TargetRows {
  readonly fields: readonly Field[];
  readonly batches: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>;
}

/** Either side is absent if the table or the file is not there at that time. */
export interface TargetSides {
  readonly before?: TargetRows;
  readonly after?: TargetRows;
  /** The columns that identify a row. */
  readonly key: readonly string[];
}

/** A table or a file that a rehearsal may have changed. */
export interface WrittenTarget {
  readonly kind: "table" | "file";
  /** `schema.table` as its writer spells it, or an absolute path. */
  readonly name: string;
  /** What tells it from another of that name: its connection, or the layer in a file. */
  readonly qualifier?: string;
  /** Further names that a user may know it by. */
  readonly aliases?: readonly string[];
  /** For a file: its bytes differ, whatever its rows say. */
  readonly differs?: boolean;
  /** The ways to read its rows, the best first. The last one cannot fail for what the file holds. */
  readonly readings: readonly (() => Promise<TargetSides>)[];
}
