import { InspectorError, Refusal } from "../errors";
import type { HopRelease } from "./releases";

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

/** Java's rounding modes, by the codes that pipeline files use. */
export const ROUNDING_TYPES = [
  "unnecessary",
  "ceiling",
  "down",
  "floor",
  "half_down",
  "half_even",
  "half_up",
  "up",
] as const;

export type RoundingType = (typeof ROUNDING_TYPES)[number];

/** A column of a stream. Plain JSON, because manifests and notebooks store it. Absent means Hop's default. */
export interface Field {
  readonly name: string;
  readonly type: ValueType;
  readonly length?: number;
  readonly precision?: number;
  /**
   * A Java DecimalFormat or SimpleDateFormat pattern. Without one, a number that has a length is written
   * with leading zeros (" 00042"), as in Hop after a blank format. Where Hop makes a field and sets no
   * format, it has its type's default mask: start from `newField`. An empty one formats like
   * none, but Hop keeps the two apart.
   */
  readonly mask?: string;
  /**
   * Only inside a run, and never stored: the transform that Hop names as its origin, or null for none. A field
   * without one gets the transform that puts it out. That of a field from a cache is unknown.
   */
  readonly origin?: { readonly transform?: string | null };
  /** Likewise: it may have comments in Hop, which we do not know. */
  readonly commented?: boolean;
  readonly decimalSymbol?: string;
  readonly groupingSymbol?: string;
  readonly currencySymbol?: string;
  readonly rounding?: RoundingType;
  /**
   * The mask that a file reader read the field with ("" for none), where Hop keeps storage metadata.
   * A Number whose mask has changed since then is written with all its decimals.
   */
  readonly storageMask?: string;
  /** Ignores what follows a number in text. Absent means as the environment says. */
  readonly lenientNumbers?: boolean;
  /** Reads 32 January as 1 February. */
  readonly lenientDates?: boolean;
  /** For date masks, such as de_CH. */
  readonly dateLocale?: string;
  /** For date masks: a Java time zone id. */
  readonly dateTimeZone?: string;
  /** Between String and Binary; UTF-8 if absent. */
  readonly encoding?: string;
  /** Text is padded or cut to `length`. */
  readonly padded?: boolean;
  readonly trim?: TrimType;
  readonly caseInsensitive?: boolean;
  /** Compares text with the locale's collator, from 0 (base letters) to 3 (identical). Absent means none. */
  readonly collatorStrength?: number;
  readonly descending?: boolean;
  /** Hop's lazy conversion: a value is a `LazyValue`, and may be `Unconverted`, which fails only where it is used. */
  readonly lazy?: boolean;
}

/** What Hop takes from its JVM and its variables when it converts and compares values. */
export interface ValueEnvironment extends HopRelease {
  /** An IANA name. */
  readonly timeZone: string;
  /** A BCP 47 tag. */
  readonly locale: string;
  readonly emptyStringDiffersFromNull: boolean;
  readonly lenientNumbers?: boolean;
  /** What the HOP_DEFAULT_*_FORMAT variables put in place of Hop's default masks. */
  readonly defaultMasks?: Readonly<Partial<Record<ValueType, string>>>;
  /** Told of each two-digit year that is read: the year from which on it may mean another century. */
  readonly onShortYear?: (holdsUntil: number) => void;
  /** Told where lazy conversion makes a result differ from that of ordinary reading. */
  readonly onLazyEffect?: (field: Field, effect: string) => void;
}

/** Plain data, which can go to another thread. */
export function withoutListeners(environment: ValueEnvironment): ValueEnvironment {
  return JSON.parse(JSON.stringify(environment)) as ValueEnvironment;
}

const DEFAULT_MASKS: Partial<Record<ValueType, string>> = {
  Integer: "####0;-####0",
  Number: "####0.0#########;-####0.0#########",
  BigNumber: "######0.0###################;-######0.0###################",
  Date: "yyyy/MM/dd HH:mm:ss.SSS",
  Timestamp: "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
};

export function isNumericType(type: ValueType): boolean {
  return type === "Integer" || type === "Number" || type === "BigNumber";
}

/** Empty for a type that has none. */
export function defaultMask(type: ValueType, env?: ValueEnvironment): string {
  return env?.defaultMasks?.[type] ?? DEFAULT_MASKS[type] ?? "";
}

/** A field as Hop first makes it: a number has its default mask, so a length does not pad it with zeros. */
export function newField(name: string, type: ValueType, env?: ValueEnvironment): Field {
  if (!isNumericType(type)) return { name, type };
  return { name, type, mask: defaultMask(type, env), ...(type === "BigNumber" && { decimalSymbol: "." }) };
}

/** The position of a field, or -1. Hop ignores case; an exact match wins. */
export function indexOfField(fields: readonly Field[], name: string): number {
  const exact = fields.findIndex((field) => field.name === name);
  if (exact >= 0) return exact;
  const lower = name.toLowerCase();
  return fields.findIndex((field) => field.name.toLowerCase() === lower);
}

export function requireField(fields: readonly Field[], name: string): number {
  const index = indexOfField(fields, name);
  if (index >= 0) return index;
  throw new MissingField(name, fields);
}

export class MissingField extends InspectorError {
  constructor(
    readonly field: string,
    readonly fields: readonly Field[],
  ) {
    super(
      `There is no field "${field}". The fields are: ${fields.map(({ name }) => `"${name}"`).join(", ") || "none"}.`,
    );
  }
}

export function positionsOf(fields: readonly Field[], names: readonly string[]): number[] {
  return names.map((name) => requireField(fields, name));
}

/** Appends fields. One whose name is taken gets the first free suffix of _1, _2 and so on, as in Hop. */
export function appendFields(fields: readonly Field[], added: readonly Field[]): Field[] {
  const result = [...fields];
  const taken = new Set(fields.map((field) => field.name.toLowerCase()));
  for (const field of added) {
    let name = field.name;
    for (let suffix = 1; taken.has(name.toLowerCase()); suffix++) name = `${field.name}_${suffix}`;
    taken.add(name.toLowerCase());
    result.push({ ...field, name });
  }
  return result;
}

export function withUniqueNames(fields: readonly Field[]): Field[] {
  return appendFields([], fields);
}

export function isTemporal(type: ValueType): boolean {
  return type === "Date" || type === "Timestamp";
}

/** Hop's numeric id of each type. */
export const VALUE_TYPE_IDS: Readonly<Record<ValueType, number>> = {
  Number: 1,
  String: 2,
  Date: 3,
  Boolean: 4,
  Integer: 5,
  BigNumber: 6,
  Binary: 8,
  Timestamp: 9,
  "Internet Address": 10,
  JSON: 11,
  UUID: 32,
  Geometry: 43663879,
};

const NO_TYPE = ["", "-", "none", "0", "-1"];
const TRIM_TYPES: readonly TrimType[] = ["none", "left", "right", "both"];

/** The type with this name, in any case, or with this id. Undefined means that no type is set. */
export function valueTypeNamed(name: string | undefined): ValueType | undefined {
  const wanted = name?.trim().toLowerCase() ?? "";
  if (NO_TYPE.includes(wanted)) return undefined;
  const found = VALUE_TYPES.find(
    (type) => type.toLowerCase() === wanted || String(VALUE_TYPE_IDS[type]) === wanted,
  );
  if (found) return found;
  throw new Refusal(`The value type "${name}" is not supported. The types are: ${VALUE_TYPES.join(", ")}.`);
}

/** Hop reads an unknown code as "none". */
export function trimTypeNamed(code: string | undefined): TrimType {
  return TRIM_TYPES.find((type) => type === code?.toLowerCase()) ?? "none";
}

/** Undefined for a blank code. Hop reads an unknown one as "half_even". */
export function roundingTypeNamed(code: string | undefined): RoundingType | undefined {
  return code ? (ROUNDING_TYPES.find((type) => type === code) ?? "half_even") : undefined;
}

/** Keeps an absurd length from filling the memory. */
const LONGEST_MASK = 100_000;

/** The mask that writes the field's values: its own, one built from its length, or its type's default. */
export function outputMask(field: Field, env: ValueEnvironment): string {
  if (field.mask) return field.mask;
  const length = Math.min(field.length ?? -1, LONGEST_MASK);
  if (length < 1 || !isNumericType(field.type)) return defaultMask(field.type, env);
  const digits = field.type === "Integer" ? "0".repeat(length) : decimalDigits(length, field.precision ?? -1);
  // With a precision one past the length, Hop's point lands on the place of the sign.
  if (field.type !== "Integer" && field.precision === length + 1) return `.${digits};-${digits}`;
  return ` ${digits};-${digits}`;
}

function decimalDigits(length: number, precision: number): string {
  if (precision < 0) return `${"0".repeat(length)}.00`;
  if (precision > length) return "0".repeat(length + 1);
  return `${"0".repeat(length - precision)}.${"0".repeat(precision)}`;
}
