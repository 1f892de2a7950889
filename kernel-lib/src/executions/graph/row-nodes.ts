/** Sampled rows as Hop's nodes, with the properties field0, field1 and so on. */
import { z } from "zod";
import { attempt } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { BigDecimal } from "../../values/big-decimal";
import { valueText } from "../../values/cell-text";
import { instantOf, wallTimeOf } from "../../values/dates/time-zone";
import { type Field, VALUE_TYPE_IDS, VALUE_TYPES } from "../../values/field";
import { localTimeText, parseLocalTime } from "../../values/local-time";
import type { Timestamp } from "../../values/timestamp";
import { type Row, Unconverted, type Value } from "../../values/value";
import { readDocument } from "../documents";
import { type GraphValue, type Properties, WallTime } from "./cypher-client";
import { wallTimeIn } from "./nodes";

const rowMetaShape = z.object({
  values: z.array(
    z.object({
      name: z.string(),
      type: z.number(),
      length: z.number(),
      precision: z.number(),
      conversionMask: z.string().nullish(),
    }),
  ),
});

export function rowMetaJson(fields: readonly Field[]): string {
  const values = fields.map(({ name, type, length = -1, precision = -1, mask = null }) => ({
    name,
    type: VALUE_TYPE_IDS[type],
    length,
    precision,
    conversionMask: mask,
  }));
  return JSON.stringify({ values });
}

/** A type that we do not know shows as text. */
export function fieldsOf(json: GraphValue | undefined): Field[] {
  const values = json ? readDocument(rowMetaShape, json, "The rowMetaJson of a data set").values : [];
  return values.map(({ name, type, length, precision, conversionMask }) => ({
    name,
    type: VALUE_TYPES.find((candidate) => VALUE_TYPE_IDS[candidate] === type) ?? "String",
    length: length < 0 ? undefined : length,
    precision: precision < 0 ? undefined : precision,
    mask: conversionMask ?? undefined,
  }));
}

export function rowProperties(row: Row, fields: readonly Field[], timeZone: string): Properties {
  const property = (value: Value, { type }: Field): GraphValue => {
    if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value;
    if (type === "Date") return new WallTime(wallTimeOf((value as Date).getTime(), timeZone));
    return type === "Timestamp" ? localTimeText(value as Timestamp, timeZone) : valueText(value, timeZone);
  };
  return Object.fromEntries(fields.map((field, index) => [`field${index}`, property(row[index], field)]));
}

/** A row that Hop wrote. */
export function rowOf(node: Properties, fields: readonly Field[], timeZone: string): Row {
  return fields.map((field, index) => {
    const value = node[`field${index}`] ?? null;
    if (value === null) return null;
    return (
      attempt(() => typed(value, field, timeZone)) ??
      new Unconverted(String(value), `It is no ${field.type}.`)
    );
  });
}

function typed(value: NonNullable<GraphValue>, { type }: Field, timeZone: string): Value {
  const text = String(value);
  switch (type) {
    case "Integer":
      return BigInt(text);
    case "Number":
      return typeof value === "number" ? value : Number(text);
    case "BigNumber":
      return BigDecimal.parse(text);
    case "Boolean":
      return z.boolean().parse(value);
    case "Binary":
      return ArrayBuffer.isView(value) ? value : Buffer.from(text, "base64");
    case "Date":
      return new Date(instantOf(z.number().parse(wallTimeIn(value)), timeZone));
    case "Timestamp":
      // Hop pads the milliseconds to nine digits on their left.
      return (
        parseLocalTime(text.replace(/\.000000(\d{3})$/, ".$1"), timeZone) ??
        new Unconverted(text, "It is no Timestamp.")
      );
    case "Geometry":
      return new Geometry(ArrayBuffer.isView(value) ? value : text);
    default:
      return text;
  }
}
