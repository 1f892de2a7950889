import { UsageError } from "../errors";
import { Unconverted, type Value } from "../values/value";
import type { Filter } from "./view";

/**
 * What the filter operator `is` tests. Any value may be "null or empty", "filled", "unconverted" or of
 * "length 5". All other traits are those of `geometryTraits`.
 */
export function lengthOfTrait(trait: string): number | undefined {
  const digits = /^length (\d{1,10})$/.exec(trait)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** A geometry that the layer's map has no place for. Only a whole layer can tell. */
export const UNPLACED = "unplaced";

export function isUnplacedTest({ operator, value }: Filter): boolean {
  return operator === "is" && value === UNPLACED;
}

export function isGeometryTrait(trait: string): boolean {
  return !["null or empty", "filled", "unconverted"].includes(trait) && lengthOfTrait(trait) === undefined;
}

export function isTrait(trait: string): boolean {
  const types =
    "(Multi)?(Point|LineString|Polygon)|GeometryCollection|CircularString|CompoundCurve|CurvePolygon|MultiCurve|MultiSurface";
  const known = new RegExp(
    `^(${types}|XYZ?M?|SRID \\d+|no SRID|empty|${UNPLACED}|valid|(invalid|malformed)(: .+)?)$`,
  );
  return !isGeometryTrait(trait) || known.test(trait);
}

/** `geometryTraits`. It needs jsts, which the browser loads only for a filter on such a trait. */
export type TraitsOf = (value: Value) => { traits: string[] };

export function hasTrait(value: Value, trait: string, traitsOf?: TraitsOf): boolean {
  if (trait === "null or empty" || trait === "filled")
    return (value === null || value === "") === (trait !== "filled");
  if (trait === "unconverted") return value instanceof Unconverted;
  if (!isGeometryTrait(trait)) return typeof value === "string" && value.length === lengthOfTrait(trait);
  if (trait === UNPLACED) throw new UsageError(`Only the rows of a layer can be tested for "${UNPLACED}".`);
  if (!traitsOf) throw new Error(`Testing for "${trait}" needs geometryTraits.`);
  return traitsOf(value).traits.includes(trait);
}

/** What `hasTrait` needs for these filters. */
export async function loadTraits(filters: readonly Filter[]): Promise<TraitsOf | undefined> {
  const isNeeded = filters.some(({ operator, value = "" }) => operator === "is" && isGeometryTrait(value));
  return isNeeded ? (await import("./geometry-traits.js")).geometryTraits : undefined;
}
