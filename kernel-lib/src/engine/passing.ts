// How a transform passes rows on, and which fields make which: what `lost`, `trace` and `explain` follow rows by.
import type { StreamId } from "../protocol/result";
import type { MapKey } from "../system/large-map";
import type { Row } from "../values/value";

/** The rows that one copy of a transform got from one copy of another. */
export interface RecordedHop {
  readonly to: string;
  readonly toCopy: number;
  /** Whether other hops took turns with it. */
  readonly isShare: boolean;
  readonly count: number;
  scan(positions: readonly number[]): AsyncIterable<readonly Row[]>;
}

/** For each input field, its position in the output. */
export type Columns = readonly (number | undefined)[];

/** What becomes of the rows of one input: the main one, or one side of a join. */
export interface Passage {
  readonly sources: readonly string[];
  /**
   * How an output row is matched with the input row that it came from.
   * - "order": it puts out or rejects one row for each, in turn, and may change any value.
   * - "values": it drops, repeats or moves rows, and leaves the values of `columns` as they are.
   * - "group": rows with the same values of `columns` become one.
   * - "lookup": the rows only lend values to others.
   * - "unknown": the recorded rows must show what it leaves as it is.
   */
  readonly match: "order" | "values" | "group" | "lookup" | "unknown";
  /** Where the input's fields go. By default they are matched by name. */
  readonly columns?: Columns;
  /**
   * By output position: the fields of this input that a value is computed from. Any other output field is its
   * field of `columns` unchanged, or owes nothing to this input. Code may make anything of any field, and
   * decide by it.
   */
  readonly makes?: readonly (readonly number[] | undefined)[] | "anything";
  /** The fields of this input that decide which rows come out, in which order, and with which partners. */
  readonly decidedBy?: readonly number[];
  /** It only chooses each row's way, so its explainer also works on its output. */
  readonly onlyRoutes?: boolean;
  /** SQL that picks the output rows that came from this input, if not all did. */
  readonly outputs?: string;
  /** SQL over the input's rows. Of identical rows, those for which it holds are the ones that were kept. */
  readonly kept?: string;
  /** Identical rows give identical rows, as in a join. Otherwise each gives its own run of rows. */
  readonly repeats?: boolean;
  readonly explainer?: Explainer;
  /** The fields that stay empty, or take defaults, for a row that the explainer has something to say of. */
  readonly fills?: readonly string[];
  /** Why a row became `count` rows. */
  multiplies?(row: Row, count: number): string;
  /** How an output field is worked out, as in `a + b`. `operand` gives the name or the value of an input field. */
  formula?(position: number, operand: (from: number) => string): string | undefined;
  /** It changes only nulls, which get defaults. */
  readonly replacesNulls?: boolean;
  /** For a transform that makes values of several rows. */
  readonly grouping?: Grouping;
  /** For the rows of a lookup: a main row takes its values from the last one that has its key. */
  readonly partners?: { readonly own: RowKey; readonly theirs: RowKey };
  /** For a transform that hands these rows to a child pipeline. */
  readonly handing?: Handing;
}

export interface RowKey {
  readonly positions: readonly number[];
  /** Of the values at `positions`: the same for the keys that the transform takes for equal. */
  keyOf(key: Row): MapKey;
}

export interface Grouping extends RowKey {
  /** A group is a run of neighbours, so a key may have several. */
  readonly inRuns: boolean;
  /** A row counts for no aggregate if it has true here. */
  readonly ignoredBy?: number;
  /** By output position. */
  readonly aggregates?: readonly (Aggregation | undefined)[];
}

export interface Aggregation {
  /** As in "the sum of amount". */
  readonly words: string;
  /** Each row has its value's share in the result. */
  readonly addsUp?: boolean;
  readonly skipsNulls?: boolean;
  /** Beside every row: the first and last row of the group that count, as steps from that row. By default all. */
  readonly span?: readonly [number, number];
}

export interface Handing {
  /** The names that the child has for the input's fields. */
  readonly names: readonly string[];
  /** The ids of the child's transforms that take the rows, and that give some back. */
  readonly entry: string;
  readonly exit: string;
  /** The target that gets the child's rows, if that is not MAIN, and one that gets the input as it is. */
  readonly resultsTo?: string;
  readonly copiesTo?: string;
  /** The input fields that become the child's parameters, or name it. */
  readonly parameters?: readonly number[];
}

/** A row as it reached a transform. */
export interface Visit {
  readonly row: Row;
  /** The same, with the bytes of lazily read values. */
  readonly cells: Row;
  readonly copy: number;
  /** Its number among the rows that this copy read, from 1. */
  readonly line: number;
  /** Where it came out, if it did. */
  readonly exit?: { readonly id: StreamId };
  /** The row that came out, for an explainer that `readsOutput`. */
  readonly output?: Row;
  /** What its error rows say, if it was rejected and the error hop has fields for that. */
  readonly rejection?: string;
}

export interface Reason {
  readonly text: string;
  /** The fields whose values decided. */
  readonly fields?: readonly string[];
}

/** Says why a row took its way, and nothing if its check of the row disagrees with what was recorded. */
export interface Explainer {
  /** For a reason that lies in other rows. */
  readonly search?: Search;
  readonly readsOutput?: boolean;
  explain(
    visit: Visit,
    found: readonly (Found | undefined)[],
  ): Reason | undefined | Promise<Reason | undefined>;
}

export interface Search {
  /** The keys to look for, as many for every row. */
  keysOf(visit: Visit): (string | null)[];
  /** Offers the other rows. With a `line`, an entry is found only by later rows, and then the nearest. */
  offer(add: (key: string, label: () => string, line?: number) => void, passed: PassedRows): Promise<void>;
}

/** The input rows that were passed on, with the values at `positions` and each with words for it. */
export type PassedRows = (
  positions: readonly number[],
) => AsyncIterable<(Omit<Visit, "exit"> & { name(): string })[]>;

export type Found = string;
