import { BigDecimal } from "../../values/big-decimal";
import type { Field } from "../../values/field";
import { portableText } from "../../values/json-row";
import { Timestamp } from "../../values/timestamp";
import { type Row, Unconverted, type Value } from "../../values/value";
import { fitsDouble } from "../exact-numbers";
import type { Feature, FeatureLayer } from "./feature-layer";
import type { FeatureTable } from "./feature-table";
import { type Companion, type GeometryAbilities, GeometryFit } from "./geometry-fit";
import { dimensionsWith } from "./reshape";
import { uniqueNames } from "./unique-names";

export interface LayerAbilities extends GeometryAbilities {
  /** Whether numbers have any number of digits, rather than being doubles. */
  readonly decimals: boolean;
  readonly nanoseconds: boolean;
  readonly nan: boolean;
}

/** Looks at all rows and fits them into a format with one geometry column. What would change becomes text. */
export async function plainLayer(
  table: FeatureTable,
  name: string,
  abilities: LayerAbilities,
  notes: string[],
): Promise<FeatureLayer> {
  const { fields } = table;
  const main = table.geometryFields.at(0);
  const fit = main === undefined ? undefined : new GeometryFit(fields[main].name, main, abilities);
  const misfits: (string | undefined)[] = [];
  for await (const rows of table.batches()) {
    for (const row of rows) {
      fit?.add(row);
      row.forEach((value, position) => (misfits[position] ??= misfitOf(value, abilities)));
    }
  }

  const own = fields.flatMap(({ name, type }, position): Companion[] => {
    if (position === main) return [];
    const cause = type === "Geometry" ? "has one geometry column" : misfits[position];
    if (!cause) return [{ field: { name, type }, value: (row) => row[position] }];
    notes.push(`"${name}" is written as text, since ${abilities.format} ${cause}.`);
    const value = (row: Row): Value => (row[position] === null ? null : portableText(row[position]));
    return [{ field: { name, type: "String" }, value }];
  });
  const columns = [...own, ...(fit?.companions(notes) ?? [])];
  const given = [
    ...columns.map(({ field }) => field.name),
    main === undefined ? "geometry" : fields[main].name,
  ];
  const names = uniqueNames(given, notes);

  async function* features(): AsyncGenerator<Feature[]> {
    for await (const rows of table.batches()) {
      yield rows.map((row) => ({
        values: columns.map(({ value }) => value(row)),
        shape: fit?.shape(row) ?? null,
      }));
    }
  }
  const types = [...(fit?.survey.types ?? [])];
  return {
    name,
    attributes: columns.map(({ field }, index): Field => ({ ...field, name: names[index] })),
    geometryName: names[columns.length],
    type: types.length === 1 ? types[0] : "Geometry",
    dimensions: dimensionsWith(fit?.survey.has("Z") ?? false, fit?.survey.has("M") ?? false),
    mixesDimensions: (fit?.survey.dimensions.size ?? 0) > 1,
    srid: fit?.srid ?? 0,
    features: features(),
  };
}

/** Completes "since the format …". */
function misfitOf(value: Value, { decimals, nanoseconds, nan }: LayerAbilities): string | undefined {
  if (typeof value === "number")
    return nan || Number.isFinite(value) ? undefined : "has no NaN and no infinity";
  if (typeof value !== "object" || value === null) return undefined;
  if (value instanceof Unconverted) return "cannot hold the values that were not converted";
  if (value instanceof BigDecimal)
    return decimals || fitsDouble(value) ? undefined : "would round its digits";
  if (value instanceof Timestamp && !nanoseconds && value.nanoOfSecond % 1_000_000 !== 0)
    return "has only milliseconds";
  const isInstant = value instanceof Timestamp || "getTime" in value;
  return isInstant && !/^\d/.test(portableText(value)) ? "has only the years 0 to 9999" : undefined;
}
