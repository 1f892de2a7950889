import type { Geometry } from "../geometry/geometry";
import type { BigDecimal } from "./big-decimal";
import type { Timestamp } from "./timestamp";

/** Text that lazy conversion could not turn into its field's type. */
export class Unconverted {
  constructor(
    readonly text: string,
    /** Names the file, line, field and cause. */
    readonly reason: string,
  ) {}
}

/**
 * Integer is `bigint`, Number is `number`, BigNumber is `BigDecimal`, Binary is `Uint8Array`.
 * String, JSON, UUID and Internet Address are `string`.
 */
export type Value =
  | null
  | string
  | bigint
  | number
  | boolean
  | BigDecimal
  | Date
  | Timestamp
  | Uint8Array
  | Geometry
  | Unconverted;

/** Rows and their values are never changed, so branches and captures can share them. */
export type Row = readonly Value[];
