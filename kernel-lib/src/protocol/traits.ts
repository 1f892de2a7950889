import { Geometry } from "../geometry/geometry";
import { readGeometry } from "../geometry/read";
import { isEmpty, type Shape } from "../geometry/shape";
import { invalidReason } from "../geometry/validity";
import { Unconverted, type Value } from "../values/value";

/**
 * What the filter operator `is` tests. Any value may be "null or empty", "filled", "unconverted" or of
 * "length 5". All other traits are those of `geometryTraits`.
 */
export function lengthOfTrait(trait: string): number | undefined {
  const digits = /^length (\d{1,10})$/.exec(trait)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function isGeometryTrait(trait: string): boolean {
  return !["null or empty", "filled", "unconverted"].includes(trait) && lengthOfTrait(trait) === undefined;
}

export function isTrait(trait: string): boolean {
  const types =
    "(Multi)?(Point|LineString|Polygon)|GeometryCollection|CircularString|CompoundCurve|CurvePolygon|MultiCurve|MultiSurface";
  const known = new RegExp(`^(${types}|XYZ?M?|SRID \\d+|no SRID|empty|valid|(invalid|malformed)(: .+)?)$`);
  return !isGeometryTrait(trait) || known.test(trait);
}

export function hasTrait(value: Value, trait: string): boolean {
  if (trait === "null or empty" || trait === "filled")
    return (value === null || value === "") === (trait !== "filled");
  if (trait === "unconverted") return value instanceof Unconverted;
  if (isGeometryTrait(trait)) return geometryTraits(value).traits.includes(trait);
  return typeof value === "string" && value.length === lengthOfTrait(trait);
}

/** Such as "Polygon", "XYZ", "SRID 2056", "invalid" and "invalid: Self-intersection". Null has none. */
export function geometryTraits(value: Value): { traits: string[]; shape?: Shape } {
  const holdsGeometry = typeof value === "string" || value instanceof Geometry || ArrayBuffer.isView(value);
  if (!holdsGeometry || value === "") return { traits: [] };
  const reading = readGeometry(value);
  if ("error" in reading) return { traits: ["malformed", `malformed: ${kindOfFault(reading.error)}`] };
  const { shape } = reading;
  const traits = [shape.root.type, shape.dimensions, shape.srid > 0 ? `SRID ${shape.srid}` : "no SRID"];
  if (isEmpty(shape)) return { traits: [...traits, "empty"], shape };
  const reason = shape.root.type.endsWith("Point") ? null : invalidReason(shape);
  return {
    traits: [...traits, ...(reason ? ["invalid", `invalid: ${reason.replace(/ at \(.*/, "")}`] : ["valid"])],
    shape,
  };
}

/** Without the place and the value's own words, so that like faults count together. */
function kindOfFault(diagnostic: string): string {
  return diagnostic
    .replace(/^Malformed [^:]*: |\.$/g, "")
    .replace(/(:|,? but| between) .*/s, "")
    .replace(/ \(.*\)/s, "")
    .replace(/".*"|(?<!of [\d,]*|least |than \d*)\b\d+/gs, "…");
}
