import { chunksOf } from "../../../collections";
import { InspectorError } from "../../../errors";
import { asMulti, mapPaths, withoutOrdinate } from "../../../formats/features/reshape";
import { grouped, LIMITS } from "../../../geometry/grammar";
import { linearized } from "../../../geometry/linearize";
import { isEmpty, type Part, type Shape } from "../../../geometry/shape";
import type { BufferStyle, Overlay } from "./geos";
import type { Libraries } from "./libraries";
import { collectionOf, isOfKind, membersOf, verticesOf } from "./parts";

export interface Arguments extends Libraries {
  readonly distance: number;
  readonly second: Shape | null;
  readonly scale: number | undefined;
  readonly style: BufferStyle | undefined;
}

export type Need = "distance" | "second" | "overlay" | "scale" | "style" | "curves";

export interface Operation {
  readonly needs: readonly Need[];
  /** Several shapes become a row each. */
  apply(shape: Shape, given: Arguments): Shape | Shape[] | null;
}

const needing =
  (...needs: Need[]) =>
  (apply: Operation["apply"]): Operation => ({ needs, apply });
const plain = needing();
const measured = needing("distance");

/** The distance's sign does not count. */
const within = (apply: (shape: Shape, tolerance: number, libraries: Libraries) => Shape): Operation =>
  measured((shape, given) => apply(shape, Math.abs(given.distance), given));

const overlay = (kind: Overlay): Operation =>
  needing(
    "second",
    "overlay",
  )((shape, { geos, second, scale }) => second && geos.overlay(kind, shape, second, scale));

function required(second: Shape | null): Shape {
  if (second) return second;
  throw new InspectorError("The second geometry is null or empty.");
}

function keepingHoles(shape: Shape, keeps: (hole: Shape) => boolean): Shape {
  const pruned = (part: Part): Part => {
    if (!("parts" in part)) return part;
    if (part.type !== "Polygon") return { type: part.type, parts: part.parts.map(pruned) };
    const isKept = (ring: Part, index: number): boolean =>
      index === 0 || keeps({ ...shape, root: { type: "Polygon", parts: [ring] } });
    return { type: part.type, parts: part.parts.filter(isKept) };
  };
  return isOfKind(shape, "Polygon") ? { ...shape, root: pruned(shape.root) } : shape;
}

function densify(shape: Shape, longest: number, { jts, geos }: Libraries): Shape {
  if (longest > 0 && jts.lengthOf(shape) / longest <= LIMITS.vertices) return geos.densify(shape, longest);
  throw new InspectorError(
    `Segments of ${longest} need more vertices than the limit of ${grouped(LIMITS.vertices)}.`,
  );
}

function withValidAreas(shape: Shape, libraries: Libraries): Shape {
  if (shape.root.type === "GeometryCollection")
    return collectionOf(membersOf(shape).map((member) => withValidAreas(member, libraries)));
  return isOfKind(shape, "Polygon") && libraries.geos.fault(shape) ? libraries.geos.buffer(shape, 0) : shape;
}

export const OPERATIONS = {
  boundary: plain((shape, { jts }) => jts.boundary(shape)),
  buffer: measured((shape, { geos, distance }) => geos.buffer(shape, distance)),
  buffer_extended: needing(
    "distance",
    "style",
  )((shape, { jts, geos, distance, style }) =>
    style?.isSingleSided
      ? jts.bufferOneSide(shape, distance, style)
      : geos.buffer(shape, Math.abs(distance), style),
  ),
  centroid: plain((shape, { jts }) => jts.centroid(shape)),
  concave_hull: within((shape, longest, { geos }) => geos.concaveHull(shape, longest)),
  convex_hull: plain((shape, { jts }) => jts.convexHull(shape)),
  densify: within(densify),
  difference: overlay("Difference"),
  envelope: plain((shape, { jts }) => jts.envelope(shape)),
  explode: plain((shape) => membersOf(shape).filter((member) => !isEmpty(member))),
  extract_coordinates: plain((shape) => ({
    ...shape,
    root: {
      type: "MultiPoint",
      parts: verticesOf(shape).map((coordinates) => ({ type: "Point", coordinates })),
    },
  })),
  fix_geometry: plain((shape, { geos }) =>
    shape.root.type.startsWith("Multi") ? asMulti(geos.repair(shape)) : geos.repair(shape),
  ),
  interior_point: plain((shape, { jts }) => jts.interiorPoint(shape)),
  intersection: overlay("Intersection"),
  line_merge: plain((shape, { jts }) => jts.mergeLines(shape)),
  linear_referencing: measured((shape, { jts, distance }) => jts.pointAlong(shape, distance)),
  linearize_curves: needing(
    "distance",
    "curves",
  )((shape, { distance }) => {
    if (distance > 0) return linearized(shape, distance);
    throw new InspectorError(`The chords' deviation is ${distance}, but must be positive.`);
  }),
  mbc: plain((shape, { jts, geos }) => {
    const { centre, radius } = jts.boundingCircle(shape);
    return radius > 0 ? geos.buffer(centre, radius) : centre;
  }),
  minimum_bounding_rectangle: plain((shape, { jts }) => jts.boundingRectangle(shape)),
  minimum_diameter: plain((shape, { jts }) => jts.diameter(shape)),
  polygonize: plain((shape, { jts }) => jts.polygonize(shape)),
  reduce_precision: needing("scale")((shape, { geos, scale }) =>
    geos.reducePrecision(shape, scale as number),
  ),
  remove_all_holes: plain((shape) => keepingHoles(shape, () => false)),
  remove_small_holes: measured((shape, { jts, distance }) =>
    keepingHoles(shape, (hole) => jts.areaOf(hole) > distance),
  ),
  reverse: plain((shape) =>
    mapPaths(shape, (path) => chunksOf(path, shape.dimensions.length).reverse().flat()),
  ),
  simplify: within((shape, tolerance, { geos }) => geos.simplify(shape, tolerance, false)),
  simplify_topology: within((shape, tolerance, { geos }) => geos.simplify(shape, tolerance, true)),
  simplify_vw: within((shape, tolerance, libraries) =>
    withValidAreas(libraries.jts.simplifyByArea(shape, tolerance), libraries),
  ),
  snap: needing(
    "distance",
    "second",
  )((shape, { jts, second, distance }) => jts.snap(shape, required(second), Math.abs(distance))),
  snap_to_self: within((shape, tolerance, { jts }) => jts.snapToSelf(shape, tolerance)),
  split: needing("second")((shape, { jts, second }) => jts.split(shape, required(second))),
  sym_difference: overlay("SymDifference"),
  to_2d: plain((shape) => withoutOrdinate(shape, "Z")),
  to_multi: plain(asMulti),
  union: overlay("Union"),
};
