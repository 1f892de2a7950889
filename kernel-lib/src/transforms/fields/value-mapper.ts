import { each } from "../../engine/presentation";
import type { ConfigureContext } from "../../engine/transform";
import { InspectorError, orFault, Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { BigDecimal } from "../../values/big-decimal";
import { compatibleFormatter, converter } from "../../values/convert";
import {
  type Field,
  newField,
  requireField,
  type ValueEnvironment,
  valueTypeNamed,
} from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import { hopDoes } from "../../values/releases";
import { Unconverted, usable, type Value } from "../../values/value";
import { encodeValue } from "../../values/wire";
import { size, withoutBlanks } from "../options/field-definition";
import { textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import type { RowPlan } from "../steps/row-plan";
import { unmaskedText } from "./value-text";

export const valueMapper = rowByRow({
  ids: ["ValueMapper"],
  label: "Value mapper",
  family: "fields",
  shows: { Field: "field_to_use", Values: each("fields/field", "{source_value} → {target_value}") },
  nature: "pure",
  configure: (settings, context) => (row) => plan(row, settings, context),
});

function plan(row: RowPlan, settings: XmlElement, context: ConfigureContext): void {
  const { variables, environment } = context;
  const index = requireField(row.input, textOr(settings, "field_to_use", ""));
  const source = row.input[index];
  const newName = settings.text("target_field");
  const [typeName, isText] = [settings.text("target_type"), source.type === "String"];
  const isTyped = typeName && (typeName !== "String" || !isText) && hopDoes(environment, "mapsTypes");
  const textOf =
    !isTyped && !isText && hopDoes(environment, "mapsTexts") && compatibleFormatter(source, environment);
  const target = targetField(
    settings,
    isTyped ? typeName : textOf && !newName ? source.type : undefined,
    source,
    environment,
  );

  const fallbackText = settings.text("non_match_default");
  const usual = !newName && !fallbackText;
  const isUnusual = settings.flag("keep_original_value_on_non_match", usual) !== usual;
  const keeps = usual !== (isUnusual && hopDoes(environment, "mapperOptions"));
  const hasFallback = !keeps && fallbackText !== undefined;
  const key: Field = textOf ? { name: source.name, type: "String" } : source;
  const parsers = [key, target].map((field) => parser(field, hasFallback ? target : key, environment));
  if (textOf) parsers[1] = failingAtUse(parsers[1]);
  const mappings = readMappings(settings, key, parsers, context);
  const fallback = hasFallback ? parsers[1](variables.resolve(fallbackText)) : null;
  const keep = keeps && keeper(source, target, newName !== undefined, environment);
  const slot = row.compute([index], ([value]) => {
    const mapped = mappings.get(keyOf(textOf ? textOf(value) : usable(value, source)));
    if (mapped !== undefined || value === null) return usable(mapped ?? null, target);
    return keep ? keep(value) : usable(fallback, target);
  });
  if (newName) row.add(target, slot);
  else row.set(index, slot, target);
}

function targetField(
  settings: XmlElement,
  typeName: string | undefined,
  source: Field,
  environment: ValueEnvironment,
): Field {
  const name = settings.text("target_field");
  const type = valueTypeNamed(typeName) ?? "String";
  if (!name && type === source.type) return withoutBlanks({ ...source, lazy: undefined });
  if (!name && typeName) {
    throw new Refusal(
      `Hop would put ${type} values into the ${source.type} field "${source.name}". Name a target field.`,
    );
  }
  const texts = [
    settings.child("non_match_default"),
    ...settings.children("fields/field").map((line) => line.child("target_value")),
  ];
  const longest = texts.reduce((length, text) => Math.max(length, text?.content.length ?? -1), -1);
  const length =
    type === "String" && (longest !== 0 || hopDoes(environment, "emptyIsText")) ? size(longest) : undefined;
  return withoutBlanks({ ...newField(name ?? source.name, type, environment), length });
}

function readMappings(
  settings: XmlElement,
  source: Field,
  [parseSource, parseTarget]: readonly Parser[],
  { variables, environment }: ConfigureContext,
): Map<unknown, Value> {
  const lines = settings
    .children("fields/field")
    .filter(
      (line) => line.text("source_value") ?? line.text("target_value") ?? !hopDoes(environment, "mapsTexts"),
    );
  if (lines.filter((line) => !line.text("source_value")).length > 1)
    throw new InspectorError("Only one mapping may have an empty source value.");
  const mappings = new Map<unknown, Value>();
  for (const line of lines) {
    const text = variables.resolve(line.child("target_value")?.content) ?? null;
    const emptyIsNull = line.child("empty_string_equals_null") ? line.flag("empty_string_equals_null") : true;
    const value = !text && (emptyIsNull || !hopDoes(environment, "mapperOptions")) ? null : parseTarget(text);
    const key = parseSource(line.child("source_value")?.content ?? null);
    if (key !== null && source.lazy && hopDoes(environment, "failsToMapLazyValues"))
      throw lazyFailure(source, "map its values");
    // Java never finds one array of bytes equal to another.
    if (key !== null && source.type !== "Binary") mappings.set(keyOf(key), value);
    if (!line.text("source_value")) mappings.set(null, value);
  }
  return mappings;
}

type Parser = (text: string | null) => Value;

function failingAtUse(parse: Parser): Parser {
  return (text) => {
    const value = orFault(() => parse(text));
    return value instanceof InspectorError ? new Unconverted(text ?? "", value.message) : value;
  };
}

/** Hop reads all texts with one format, so the `first` decides whether numbers pass as decimals or as doubles. */
function parser(field: Field, first: Field, environment: ValueEnvironment): Parser {
  const to = (type: Field["type"]): Parser =>
    converter({ name: field.name, type: "String" }, { ...field, type }, environment);
  const [parse, decimal] = [to(field.type), to("BigNumber")];
  if (field.type === "Integer" && first.type === "BigNumber")
    return (text) => (decimal(text) as BigDecimal | null)?.toLong() ?? null;
  if (field.type !== "BigNumber" || (first.type !== "Integer" && first.type !== "Number")) return parse;
  const fromDouble = converter({ name: field.name, type: "Number" }, field, environment);
  return (text) => {
    const value = decimal(text) as BigDecimal | null;
    const whole = value && BigDecimal.fromBigInt(value.toLong());
    return !value || whole?.compare(value) === 0 ? whole : fromDouble(value.toDouble());
  };
}

function keeper(
  source: Field,
  target: Field,
  isNew: boolean,
  environment: ValueEnvironment,
): (value: Value) => Value {
  if (isNew) return converter(source, target, environment);
  return source.type === target.type ? (value) => value : unmaskedText(source, environment);
}

/** Values must be identical: case, spaces and the scale of a BigNumber all count. */
function keyOf(value: Value): unknown {
  const wire = encodeValue(value);
  return wire !== null && typeof wire === "object" ? JSON.stringify(wire) : wire;
}
