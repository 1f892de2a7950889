import type { ConfigureContext } from "../../../engine/transform";
import { InspectorError, Refusal } from "../../../errors";
import { fitsLong } from "../../../formats/exact-numbers";
import { JsonPath } from "../../../formats/json/json-path";
import { type Json, jsonText } from "../../../formats/json/json-tree";
import type { XmlElement } from "../../../pipeline/xml";
import { BigDecimal } from "../../../values/big-decimal";
import { textParser } from "../../../values/convert";
import type { Field } from "../../../values/field";
import { hopDoes } from "../../../values/releases";
import type { Value } from "../../../values/value";
import { readField } from "../../options/field-definition";

export interface JsonColumn {
  readonly field: Field;
  readonly path: JsonPath;
  readonly repeats: boolean;
  /** Why the path may find nothing. */
  readonly hint?: string;
  convert(json: Json): Value;
}

/** `isTyped`: the source is a field of type JSON, for which Hop uses another library than for text. */
export function readJsonColumns(
  settings: XmlElement,
  context: ConfigureContext,
  isTyped: boolean,
): JsonColumn[] {
  const { variables, environment } = context;
  const leafToNull = isTyped || settings.flag("defaultPathLeafToNull", true);
  const resolves = settings.flag("resolveJsonPaths", true) && settings.flag("resolve_json_paths", true);
  return settings.children("fields/field").map((element) => {
    const given = readField(element, -1);
    const field = { ...given, name: variables.resolve(given.name) };
    const parse = textParser({ ...field, currencySymbol: undefined }, environment);
    const path = element.text("path") ?? "";
    const resolved = variables.resolve(path);
    const isLiteral = resolved !== path && !resolves && hopDoes(environment, "literalJsonPaths");
    return {
      field,
      path: new JsonPath(isLiteral ? path : resolved, leafToNull),
      hint:
        path.includes("$[") && !isLiteral
          ? `In the path "${path}", Hop takes $[…] for bytes in hexadecimal. Write $.[…] instead.`
          : undefined,
      repeats: element.flag("repeat", !element.text("repeat") && hopDoes(environment, "absentRepeats")),
      convert: (json) =>
        !isTyped && isNative(json, field) ? (json as Value) : parse(jsonText(json, !isTyped)),
    };
  });
}

/** Every other number, a small whole one included, is read as text, by the field's mask and symbols. */
function isNative(json: Json, { type }: Field): boolean {
  if (typeof json === "bigint")
    return type === "Integer" && BigInt.asIntN(32, json) !== json && fitsLong(json);
  return type === "Number" ? typeof json === "number" : type === "BigNumber" && json instanceof BigDecimal;
}

/** Hop pairs what the paths find by position, so they must find equally many, or none. */
export function checkCounts(
  columns: readonly JsonColumn[],
  counts: readonly number[],
  isMissing: (column: number) => boolean,
): void {
  const first = counts.findIndex((count) => count > 0);
  for (const [index, count] of counts.entries()) {
    const { text } = columns[index].path;
    if (count > 0 && count !== counts[first]) {
      // After a path that finds nothing, Hop overlooks it.
      throw new (counts[index - 1] > 0 ? InspectorError : Refusal)(
        `The path "${text}" finds ${count} values, but "${columns[first].path.text}" finds ${counts[first]}. Hop needs as many of each.`,
      );
    }
    if (isMissing(index))
      throw new InspectorError(columns[index].hint ?? `The path "${text}" finds nothing.`);
  }
}
