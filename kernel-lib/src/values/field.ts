/** Hop's value types, by the names that pipeline files use. */
export const VALUE_TYPES = [
  "String",
  "Integer",
  "Number",
  "BigNumber",
  "Date",
  "Timestamp",
  "Boolean",
  "Binary",
  "JSON",
  "UUID",
  "Internet Address",
  "Geometry",
] as const;

export type ValueType = (typeof VALUE_TYPES)[number];

export type TrimType = "none" | "left" | "right" | "both";

/** A column of a stream. Plain JSON, because manifests and notebooks store it. Absent means Hop's default. */
export interface Field {
  readonly name: string;
  readonly type: ValueType;
  readonly length?: number;
  readonly precision?: number;
  /** A Java DecimalFormat or SimpleDateFormat pattern. */
  readonly mask?: string;
  readonly decimalSymbol?: string;
  readonly groupingSymbol?: string;
  readonly currencySymbol?: string;
  readonly trim?: TrimType;
  readonly caseInsensitive?: boolean;
  readonly descending?: boolean;
  /** Hop's lazy conversion: a value may be `Unconverted`, which fails only where it is used. */
  readonly lazy?: boolean;
}

/** What Hop takes from its JVM and its variables when it converts and compares values. */
export interface ValueEnvironment {
  /** An IANA name. */
  readonly timeZone: string;
  /** A BCP 47 tag. */
  readonly locale: string;
  readonly emptyStringDiffersFromNull: boolean;
}
