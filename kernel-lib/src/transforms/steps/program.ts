import type { RunContext } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { Field } from "../../values/field";
import type { Row, Value } from "../../values/value";

/**
 * Gets the values that it was declared to read, and may not keep that array. `cells` are the same as they stand
 * in the row, where one may be a `LazyValue`. It returns a promise only to wait.
 */
export type Compute<T = Value> = (values: Row, cells: Row, run: RunContext) => T | Promise<T>;

/** The targets that a row goes to. Undefined stands for MAIN. */
export type Route = Iterable<string | undefined> | undefined;

/** Thrown by a computation, it sends the row to the error hop, which must be there. */
export class Rejected extends InspectorError {
  constructor(
    message: string,
    readonly code: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

/** How a transform with error handling reports a row that failed. */
export interface Failures {
  readonly code: string;
  /** The field to blame, or true for the one that was being computed. */
  readonly field?: string | true;
  /** The rejected row keeps the fields that were set before the failure. */
  readonly keepsEdits?: boolean;
  /** Its fields, if they are not the input's. */
  readonly fields?: readonly Field[];
}

export interface OutputField {
  readonly field: Field;
  readonly slot: number;
  /** The position of the input field that it is, perhaps with another name or value. */
  readonly continues?: number;
}

/** The first slot that is filled, and how many if by a list. */
export interface Slots {
  readonly slot: number;
  readonly count?: number;
}

export interface Computation extends Slots {
  readonly reads: readonly number[];
  readonly compute: Compute<unknown>;
}

/** What a `RowPlan` has declared. */
export interface Program {
  readonly inputWidth: number;
  readonly slotCount: number;
  readonly computations: readonly Computation[];
  readonly outputs: readonly OutputField[];
  /** The input fields that got another value, and its slot. */
  readonly edits: readonly { readonly position: number; readonly slot: number }[];
  readonly routeSlot?: number;
  readonly repetition?: Slots & { readonly listSlot: number };
}
