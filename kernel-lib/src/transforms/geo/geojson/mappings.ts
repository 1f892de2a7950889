import { InspectorError } from "../../../errors";
import { fitsDouble, longOfDecimal } from "../../../formats/exact-numbers";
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
    const long = type === "INTEGER" ? longOfDecimal(decimal) : undefined;
    if (long !== undefined) return long;
  }
  throw new InspectorError(
    `The property ${pointer} is ${json.slice(0, 50)}, which the ${type} field "${field}" cannot hold exactly.`,
  );
}

/** The properties with a field's value in its place. */
export function withMapped(properties: string, mapping: Mapping, value: Value): string {
  const { pointer, writeNull } = mapping;
  if (value === null && !writeNull) return properties;
  const json = jsonOfMapped(value, mapping);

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

function jsonOfMapped(value: Value, { field, type }: Mapping): string {
  if (typeof value === "number") {
    if (Number.isFinite(value)) return doubleText(value);
    throw new InspectorError(`JSON cannot hold the ${value} of "${field}".`);
  }
  if (typeof value !== "string") return String(value);
  if (type !== "JSON") return JSON.stringify(value);
  parseJson(value);
  return compact(value);
}
