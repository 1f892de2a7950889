import { InspectorError } from "../../../errors";
import { fitsDouble } from "../../../formats/features/plain-layer";
import {
  compact,
  itemsOf,
  kindOf,
  membersOf,
  objectOf,
  parseJson,
  stringOf,
} from "../../../formats/geojson/raw-json";
import { BigDecimal } from "../../../values/big-decimal";
import { doubleText } from "../../../values/java-numbers";
import type { Value } from "../../../values/value";

export const MAPPED_TYPES = {
  STRING: "String",
  INTEGER: "Integer",
  NUMBER: "Number",
  BIG_NUMBER: "BigNumber",
  BOOLEAN: "Boolean",
  JSON: "String",
} as const;

/** Ties a field to a place within a Feature's properties. */
export interface Mapping {
  /** A JSON Pointer. */
  readonly pointer: string;
  readonly field: string;
  readonly type: keyof typeof MAPPED_TYPES;
  readonly writeNull?: boolean;
}

function stepsOf(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

function indexOf(step: string): number {
  if (/^(0|[1-9]\d*)$/.test(step)) return Number(step);
  throw new InspectorError(`"${step}" is no position in an array of the properties.`);
}

export function mappedValue(properties: string, { pointer, field, type }: Mapping): Value {
  const json = stepsOf(pointer).reduce(
    (parent, step) =>
      (parent[0] === "[" ? itemsOf(parent)[indexOf(step)] : membersOf(parent).get(step)) ?? "null",
    properties,
  );
  const kind = kindOf(json);
  if (kind === "null") return null;
  if (type === "JSON") return json;
  if (type === "STRING" && kind === "string") return stringOf(json);
  if (type === "BOOLEAN" && kind === "boolean") return json === "true";
  if (kind === "number") {
    const decimal = BigDecimal.parse(json);
    if (type === "BIG_NUMBER") return decimal;
    if (type === "NUMBER" && fitsDouble(decimal)) return decimal.toDouble();
    const isWhole = type === "INTEGER" && decimal.stripTrailingZeros().scale <= 0;
    if (isWhole && decimal.toBigInt() === decimal.toLong()) return decimal.toLong();
  }
  throw new InspectorError(
    `The property ${pointer} is ${json.slice(0, 50)}, which the ${type} field "${field}" cannot hold exactly.`,
  );
}

/** The properties with a field's value in its place. */
export function withMapped(
  properties: string,
  { pointer, field, type, writeNull }: Mapping,
  value: Value,
): string {
  if (value === null && !writeNull) return properties;
  if (typeof value === "number" && !Number.isFinite(value))
    throw new InspectorError(`JSON cannot hold the ${value} of "${field}".`);
  if (type === "JSON" && value !== null) parseJson(value as string);
  const json =
    typeof value === "string"
      ? type === "JSON"
        ? compact(value)
        : JSON.stringify(value)
      : typeof value === "number"
        ? doubleText(value)
        : String(value);

  function put(parent: string, [step, ...rest]: string[]): string {
    if (step === undefined) return json;
    if (parent[0] === "[") {
      const items = itemsOf(parent);
      if (indexOf(step) >= items.length)
        throw new InspectorError(`The property ${pointer} lies past the end of an array.`);
      return `[${items.with(indexOf(step), put(items[indexOf(step)], rest)).join(",")}]`;
    }
    if (parent !== "null" && parent[0] !== "{")
      throw new InspectorError(`The property ${pointer} lies within a plain value.`);
    const members = membersOf(parent);
    return objectOf(members.set(step, put(members.get(step) ?? "null", rest)));
  }
  return put(properties, stepsOf(pointer));
}
