import ArrayList from "jsts/java/util/ArrayList.js";
import CGAlgorithmsDD from "jsts/org/locationtech/jts/algorithm/CGAlgorithmsDD.js";
import Centroid from "jsts/org/locationtech/jts/algorithm/Centroid.js";
import ConvexHull from "jsts/org/locationtech/jts/algorithm/ConvexHull.js";
import InteriorPoint from "jsts/org/locationtech/jts/algorithm/InteriorPoint.js";
import Intersection from "jsts/org/locationtech/jts/algorithm/Intersection.js";
import MinimumBoundingCircle from "jsts/org/locationtech/jts/algorithm/MinimumBoundingCircle.js";
import MinimumDiameter from "jsts/org/locationtech/jts/algorithm/MinimumDiameter.js";
import SimplePointInAreaLocator from "jsts/org/locationtech/jts/algorithm/locate/SimplePointInAreaLocator.js";
import Envelope from "jsts/org/locationtech/jts/geom/Envelope.js";
import STRtree from "jsts/org/locationtech/jts/index/strtree/STRtree.js";
import LengthIndexedLine from "jsts/org/locationtech/jts/linearref/LengthIndexedLine.js";
import BoundaryOp from "jsts/org/locationtech/jts/operation/BoundaryOp.js";
import IsSimpleOp from "jsts/org/locationtech/jts/operation/IsSimpleOp.js";
import BufferOp from "jsts/org/locationtech/jts/operation/buffer/BufferOp.js";
import BufferParameters from "jsts/org/locationtech/jts/operation/buffer/BufferParameters.js";
import DistanceOp from "jsts/org/locationtech/jts/operation/distance/DistanceOp.js";
import LineMerger from "jsts/org/locationtech/jts/operation/linemerge/LineMerger.js";
import OverlayOp from "jsts/org/locationtech/jts/operation/overlay/OverlayOp.js";
import GeometrySnapper from "jsts/org/locationtech/jts/operation/overlay/snap/GeometrySnapper.js";
import SnapIfNeededOverlayOp from "jsts/org/locationtech/jts/operation/overlay/snap/SnapIfNeededOverlayOp.js";
import Polygonizer from "jsts/org/locationtech/jts/operation/polygonize/Polygonizer.js";
import OverlapUnion from "jsts/org/locationtech/jts/operation/union/OverlapUnion.js";
import UnaryUnionOp from "jsts/org/locationtech/jts/operation/union/UnaryUnionOp.js";
import VWSimplifier from "jsts/org/locationtech/jts/simplify/VWSimplifier.js";
import { InspectorError } from "../../../errors";
import { extentOf, type Extent, type Shape } from "../../../geometry/shape";
import type { BufferStyle } from "./geos";
import { factory, fromJts, type JtsCoordinate, type JtsGeometry, toJts } from "./jts-shapes";
import { collectionOf, combined, isOfKind, membersOf } from "./parts";

// jsts follows JTS 1.17. These two give its unions and crossings the vertices of JTS 1.20, which Hop has.
OverlapUnion.union = SnapIfNeededOverlayOp.union;
Intersection.intersection = CGAlgorithmsDD.intersection;

const INTERIOR = 0;
/** A point this near to a line splits it. */
const ON_THE_LINE = 1e-6;

function operation<Rest extends unknown[]>(
  operate: (geometry: JtsGeometry, ...rest: Rest) => unknown,
): (shape: Shape, ...rest: Rest) => Shape {
  return (shape, ...rest) => fromJts(operate(toJts(shape), ...rest) as JtsGeometry, shape);
}

export const areaOf = (shape: Shape): number => toJts(shape).getArea();
export const lengthOf = (shape: Shape): number => toJts(shape).getLength();

export const centroid = operation((own) => factory.createPoint(Centroid.getCentroid(own)));
export const interiorPoint = operation((own) => factory.createPoint(InteriorPoint.getInteriorPoint(own)));
export const convexHull = operation((own) => new ConvexHull(own).getConvexHull());
export const envelope = operation((own) => own.getEnvelope());
export const boundingRectangle = operation((own) => new MinimumDiameter(own).getMinimumRectangle());
export const diameter = operation((own) => new MinimumDiameter(own).getDiameter());
export const snapToSelf = operation((own, by: number) => GeometrySnapper.snapToSelf(own, by, true));
export const snap = operation((own, to: Shape, by: number) => new GeometrySnapper(own).snapTo(toJts(to), by));
export const polygonize = operation((own) => factory.buildGeometry(polygonsOf(own)));
export const intersection = operation((own, other: Shape) => OverlayOp.intersection(own, toJts(other)));

export const boundary = operation((own) => {
  if (own.getGeometryType() === "GeometryCollection")
    throw new InspectorError("A GeometryCollection has no boundary.");
  return BoundaryOp.getBoundary(own);
});

/** GEOS makes other shapes of this kind of buffer than JTS. */
export const bufferOneSide = operation((own, distance: number, { segments, cap, join }: BufferStyle) => {
  const parameters = new BufferParameters(segments, cap, join, BufferParameters.DEFAULT_MITRE_LIMIT);
  parameters.setSingleSided(true);
  return new BufferOp(own, parameters).getResultGeometry(distance);
});

/** The result may be invalid. */
export const simplifyByArea = operation((own, tolerance: number) => {
  const simplifier = new VWSimplifier(own);
  simplifier.setDistanceTolerance(tolerance);
  simplifier.setEnsureValid(false);
  return simplifier.getResultGeometry();
});

export function boundingCircle(shape: Shape): { centre: Shape; radius: number } {
  const hull = toJts(convexHull(shape));
  // It calls a method that jsts's geometries lack.
  const circle = new MinimumBoundingCircle(Object.assign(hull, { convexHull: () => hull }));
  return { centre: fromJts(factory.createPoint(circle.getCentre()), shape), radius: circle.getRadius() };
}

export const mergeLines = operation((own) => {
  const merger = new LineMerger();
  merger.add(own);
  return factory.buildGeometry(merger.getMergedLineStrings());
});

export const pointAlong = operation((own, distance: number) => {
  if (own.getGeometryType() !== "LineString")
    throw new InspectorError(`Linear referencing needs a LineString, not a ${own.getGeometryType()}.`);
  return factory.createPoint(new LengthIndexedLine(own).extractPoint(distance));
});

export function union(shapes: readonly Shape[]): Shape {
  const all = collectionOf(shapes);
  const list = new ArrayList(undefined);
  for (const shape of shapes) list.add(toJts(shape));
  return fromJts(UnaryUnionOp.union(list), all);
}

export function nonSimplePlace(shape: Shape): JtsCoordinate | null {
  const test = new IsSimpleOp(toJts(shape));
  return test.isSimple() ? null : test.getNonSimpleLocation();
}

export function split(shape: Shape, blade: Shape): Shape {
  if (isOfKind(shape, "Polygon") && isOfKind(blade, "LineString")) {
    const whole = toJts(shape);
    const faces = polygonsOf(toJts(union([boundary(shape), blade]))).toArray();
    const isInside = (face: JtsGeometry): boolean =>
      SimplePointInAreaLocator.locate(InteriorPoint.getInteriorPoint(face), whole) === INTERIOR;
    return combined(faces.filter(isInside).map((face) => fromJts(face, shape)));
  }
  if (isOfKind(shape, "LineString") && isOfKind(blade, "LineString"))
    return fromJts(OverlayOp.difference(toJts(shape), toJts(blade)), shape);
  if (isOfKind(shape, "LineString") && isOfKind(blade, "Point"))
    return combined(membersOf(shape).flatMap((line) => splitAtPoints(line, toJts(blade).getCoordinates())));
  throw new InspectorError(
    `A ${blade.root.type} cannot split a ${shape.root.type}. Lines split polygons and lines, and points split lines.`,
  );
}

function splitAtPoints(shape: Shape, points: JtsCoordinate[]): Shape[] {
  const line = toJts(shape);
  const measured = new LengthIndexedLine(line);
  const places = points
    .filter((point) => DistanceOp.distance(factory.createPoint(point), line) <= ON_THE_LINE)
    .map((point): number => measured.project(point));
  const cuts = [...new Set([0, line.getLength(), ...places])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => fromJts(measured.extractLine(cuts[i], end), shape));
}

function polygonsOf(lines: JtsGeometry): { toArray(): JtsGeometry[] } {
  const polygonizer = new Polygonizer();
  polygonizer.add(lines);
  return polygonizer.getPolygons();
}

/** A node or a leaf of jsts's tree. */
interface Boundable<T> {
  getBounds(): Envelope;
  getItem(): T;
  getChildBoundables?(): { toArray(): Boundable<T>[] };
}

interface Branch<T> {
  readonly extents: Float64Array;
  readonly children: readonly (Branch<T> | { readonly item: T })[];
}

/** Finds items by their extents, in the order that JTS's tree does, which is the order of joined rows. */
export class SpatialIndex<T> {
  private readonly tree = new STRtree();
  /** The same tree in arrays, which is searched several times as fast. */
  private root?: Branch<T>;

  add(shape: Shape, item: T): void {
    const [minX, minY, maxX, maxY] = extentOf(shape) as Extent;
    this.tree.insert(new Envelope(minX, maxX, minY, maxY), item);
  }

  near(shape: Shape, distance = 0): T[] {
    const [minX, minY, maxX, maxY] = extentOf(shape) as Extent;
    const found: T[] = [];
    function search({ extents, children }: Branch<T>): void {
      for (let child = 0, at = 0; child < children.length; child++, at += 4) {
        if (extents[at] > maxX + distance || extents[at + 1] > maxY + distance) continue;
        if (extents[at + 2] < minX - distance || extents[at + 3] < minY - distance) continue;
        const node = children[child];
        if ("item" in node) found.push(node.item);
        else search(node);
      }
    }
    search((this.root ??= branchOf(this.tree.getRoot() as Boundable<T>)));
    return found;
  }
}

function branchOf<T>(node: Boundable<T>): Branch<T> {
  const children = node.getChildBoundables?.().toArray() ?? [];
  const extentOfChild = (child: Boundable<T>): number[] => {
    const bounds = child.getBounds();
    return [bounds.getMinX(), bounds.getMinY(), bounds.getMaxX(), bounds.getMaxY()];
  };
  return {
    extents: Float64Array.from(children.flatMap(extentOfChild)),
    children: children.map((child) =>
      child.getChildBoundables ? branchOf(child) : { item: child.getItem() },
    ),
  };
}
