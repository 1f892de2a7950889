import { Refusal } from "../errors";
import { ROUNDING_TYPES, type RoundingType, type TrimType, VALUE_TYPES, type ValueType } from "./field";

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
