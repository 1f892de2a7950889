import { Geometry } from "../geometry/geometry";
import { readGeometry } from "../geometry/read";
import { isEmpty, type Shape } from "../geometry/shape";
import { invalidReason } from "../geometry/validity";
import type { Value } from "../values/value";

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
