import { InspectorError } from "../../../errors";
import { isEmpty, type Shape } from "../../../geometry/shape";
import type { Value } from "../../../values/value";
import { valueUnlessEmpty } from "./fields";
import type { Libraries } from "./libraries";
import { combined, commonSrid, isOfKind, leavesOf, membersOf } from "./parts";

export function requirePolygon(shape: Shape | null): Shape {
  if (shape && isOfKind(shape, "Polygon")) return shape;
  throw new InspectorError(
    `A coverage needs polygons, but has ${shape ? `a ${shape.root.type}` : "a null or empty geometry"}.`,
  );
}

export function requireCoverage(shapes: Shape[]): Shape[] {
  shapes.reduce((srid, shape) => commonSrid(srid, requirePolygon(shape).srid), 0);
  return shapes;
}

/** For each polygon: whether it is valid, the edges at fault, and the kind of fault. */
export function validateCoverage(
  polygons: Shape[],
  gapWidth: number,
  forbidsHoles: boolean,
  libraries: Libraries,
): Value[][] {
  const faults = libraries.geos.coverageFaults(polygons, Math.max(0, gapWidth));
  let alongHoles: Shape[][] = [];
  try {
    if (forbidsHoles) alongHoles = edgesAlongHoles(polygons, libraries);
  } catch (error) {
    // An invalid coverage may have no union to find holes in.
    if (faults.every(isEmpty)) throw error;
  }
  return polygons.map(({ srid }, index) => {
    const [fault, holes] = [faults[index], alongHoles[index] ?? []];
    if (holes.length === 0)
      return [
        isEmpty(fault),
        valueUnlessEmpty({ ...fault, srid }),
        isEmpty(fault) ? null : "COVERAGE_INVALID",
      ];
    const edges = combined([...(isEmpty(fault) ? [] : membersOf(fault)), ...holes]);
    return [false, valueUnlessEmpty({ ...edges, srid }), isEmpty(fault) ? "FORBIDDEN_HOLE" : "MULTIPLE"];
  });
}

function edgesAlongHoles(polygons: Shape[], { jts, geos }: Libraries): Shape[][] {
  const holes = leavesOf(geos.coverageUnion(polygons)).flatMap((shape) =>
    "parts" in shape.root ? shape.root.parts.slice(1).map((root) => ({ ...shape, root })) : [],
  );
  const index = new jts.SpatialIndex<Shape>();
  for (const hole of holes) index.add(hole, hole);
  return polygons.map((polygon) => {
    const near = index.near(polygon);
    const shared = near.length > 0 ? leavesOf(jts.intersection(jts.boundary(polygon), combined(near))) : [];
    return shared.filter((edge) => edge.root.type === "LineString" && !isEmpty(edge));
  });
}

export function simplifyCoverage(
  polygons: Shape[],
  tolerance: number,
  keepsOutline: boolean,
  { geos }: Libraries,
): Value[][] {
  if (!geos.coverageFaults(polygons, 0).every(isEmpty))
    throw new InspectorError(
      "The polygons are no valid coverage. The operation coverage_validate shows where.",
    );
  return geos
    .simplifyCoverage(polygons, tolerance, keepsOutline)
    .map((shape, index) => [valueUnlessEmpty({ ...shape, srid: polygons[index].srid })]);
}
