import type { ConfigureContext } from "../../../engine/transform";
import { InspectorError, Refusal } from "../../../errors";
import type { Dimensions, Shape } from "../../../geometry/shape";
import type { XmlElement } from "../../../pipeline/xml";
import { type Field, newField, requireField } from "../../../values/field";
import { type Row, Unconverted, type Value } from "../../../values/value";
import { rowByRow } from "../../steps/row-by-row";
import { DECODERS, ENCODERS, ordinatesOf, pointOf } from "./converter-formats";
import { DataError, errorModeOf, withErrorMode } from "./data-errors";
import { requireType } from "./fields";
import { choiceOf, resolvedText } from "./options";

type Source = (fields: readonly Field[]) => { reads: number[]; read(values: Row): Shape | null };

interface Target {
  readonly fields: Field[];
  write(shape: Shape): Value[];
}

const keysOf = <Key extends string>(table: Record<Key, unknown>): Key[] => Object.keys(table) as Key[];

/** X and Y, and Z and M where a field is named for them. */
function ordinateFields(settings: XmlElement, side: string, context: ConfigureContext): [string, string][] {
  const keyOf = (letter: string): string => `${side}_${letter.toLowerCase()}_field`;
  return [..."XYZM"]
    .filter((letter) => "XY".includes(letter) || settings.text(keyOf(letter))?.trim())
    .map((letter) => [letter, resolvedText(settings, keyOf(letter), context)]);
}

function readable<T>(value: T): T {
  if (value instanceof Unconverted) throw new DataError("GC_TYPE_MISMATCH", value.reason);
  return value;
}

function sourceOf(settings: XmlElement, context: ConfigureContext): Source {
  const format = choiceOf(settings, "input_format", [...keysOf(DECODERS), "COORDINATES"]);
  if (format === "COORDINATES") {
    const ordinates = ordinateFields(settings, "input", context);
    const dimensions = ordinates.map(([letter]) => letter).join("") as Dimensions;
    return (fields) => {
      const positions = ordinates.map(([, name]) => requireField(fields, name));
      for (const position of positions) requireType(fields[position], ["Number", "Integer", "BigNumber"]);
      const numberOf = (value: Value): number | null =>
        value === null || typeof value === "number" ? value : Number(String(readable(value)));
      return { reads: positions, read: (values) => pointOf(values.map(numberOf), dimensions) };
    };
  }
  const { type, read } = DECODERS[format](settings);
  const name = resolvedText(settings, "input_field", context);
  return (fields) => {
    const position = requireField(fields, name);
    requireType(fields[position], [type]);
    return { reads: [position], read: ([value]) => (value === null ? null : read(readable(value))) };
  };
}

function targetOf(settings: XmlElement, context: ConfigureContext): Target {
  const format = choiceOf(settings, "output_format", [...keysOf(ENCODERS), "COORDINATES"]);
  if (format === "COORDINATES") {
    const ordinates = ordinateFields(settings, "output", context);
    const letters = ordinates.map(([letter]) => letter);
    return {
      fields: ordinates.map(([, name]) => newField(name, "Number", context.environment)),
      write: (shape) => ordinatesOf(shape, letters),
    };
  }
  const { type, write } = ENCODERS[format](settings);
  return {
    fields: [newField(resolvedText(settings, "output_field", context), type)],
    write: (shape) => [write(shape)],
  };
}

function sridRuleOf(settings: XmlElement, context: ConfigureContext): (own: number) => number {
  const mode = choiceOf(settings, "srid_mode", ["KEEP", "SET_IF_MISSING", "REPLACE", "CLEAR"]);
  if (mode === "KEEP" || mode === "CLEAR") return (own) => (mode === "KEEP" ? own : 0);
  const text = resolvedText(settings, "srid_value", context);
  const srid = /^\d+$/.test(text) ? Number(text) : 0;
  if (srid < 1 || srid >= 2 ** 31)
    throw new InspectorError(`Its srid_value is "${text}", which is no positive whole number.`);
  return (own) => (mode === "REPLACE" ? srid : own || srid);
}

export const geometryConverter = rowByRow({
  ids: ["GEOMETRY_CONVERTER_TRANSFORM"],
  label: "Geometry Converter",
  family: "geometry",
  nature: "pure",
  configure(settings, context) {
    const hasAny = (keys: string[], pattern: RegExp): boolean =>
      keys.some((key) => pattern.test(settings.text(key) ?? ""));
    if (
      hasAny(["input_format", "output_format"], /GEOJSON/i) &&
      hasAny(["geojson_input_context_field", "geojson_output_context_field"], /\S/)
    ) {
      throw new Refusal("Its GeoJSON context fields are not supported.");
    }
    const [source, target] = [sourceOf(settings, context), targetOf(settings, context)];
    const sridFor = sridRuleOf(settings, context);
    const mode = errorModeOf(settings, context);
    if (!context.handlesErrors)
      throw new InspectorError("It needs an enabled error hop in every error mode, as in Hop.");
    const overwrites = settings.flag("overwrite_existing_fields");
    return (row) => {
      row.hasIndependentRows = true;
      const { reads, read } = source(row.input);
      withErrorMode(row, { results: target.fields, overwrites, mode }, reads, (values) => {
        const shape = read(values);
        return shape && target.write({ ...shape, srid: sridFor(shape.srid) });
      });
    };
  },
});
