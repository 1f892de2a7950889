import { InspectorError } from "../errors";
import { grouped, LIMITS } from "./grammar";
import { hasCurveType, type Part, type Shape } from "./shape";

/** How far a chord may stray from its arc when the geo plugins compute with a curve. */
const CHORD_TOLERANCE = 0.001;

const TURN = 2 * Math.PI;

const LINEAR_TYPES = {
  CircularString: "LineString",
  CompoundCurve: "LineString",
  CurvePolygon: "Polygon",
  MultiCurve: "MultiLineString",
  MultiSurface: "MultiPolygon",
} as const;

export function linearType<T extends string>(type: T): T | (typeof LINEAR_TYPES)[keyof typeof LINEAR_TYPES] {
  return LINEAR_TYPES[type as keyof typeof LINEAR_TYPES] ?? type;
}

/** The same nesting, with each curve as the line that `chordsOf` gives for it. */
export function linearPart(part: Part, chordsOf: (curve: Part) => number[]): Part {
  if (part.type === "CircularString" || part.type === "CompoundCurve")
    return { type: "LineString", coordinates: chordsOf(part) };
  if (!("parts" in part)) return part;
  return {
    type: linearType(part.type),
    parts: part.parts.map((member) => linearPart(member, chordsOf)),
  } as Part;
}

type Vertex = readonly number[];

/**
 * Curves as the chords that Hop's Geometry type gives: an arc keeps its three vertices, and each half of it is
 * cut into equal steps, along which Z and M change evenly.
 */
export function linearized(shape: Shape, tolerance = CHORD_TOLERANCE): Shape {
  if (!hasCurveType(shape.root)) return shape;
  const stride = shape.dimensions.length;
  let budget: number = LIMITS.vertices;

  function between(from: Vertex, to: Vertex, circle: Circle, start: number, sweep: number): Vertex[] {
    const [x, y, radius] = circle;
    const widest = Math.min(TURN / 4, 4 * Math.asin(Math.sqrt(Math.min(1, tolerance / (2 * radius)))));
    const steps = Math.max(1, Math.ceil(Math.abs(sweep) / widest));
    if (!((budget -= steps) >= 0)) {
      throw new InspectorError(
        `Chords within ${tolerance} of the curve need more vertices than the limit of ${grouped(LIMITS.vertices)}.`,
      );
    }
    return Array.from({ length: steps - 1 }, (_, index) => {
      const share = (index + 1) / steps;
      const angle = start + sweep * share;
      const rest = from.slice(2).map((value, i) => value + (to[i + 2] - value) * share);
      return [x + radius * Math.cos(angle), y + radius * Math.sin(angle), ...rest];
    });
  }

  function arc(start: Vertex, middle: Vertex, end: Vertex): Vertex[] {
    // Neighbours run along a shared arc in opposite directions, and must get the same chords.
    if ((start[0] - end[0] || start[1] - end[1]) > 0) return arc(end, middle, start).reverse();
    const isWhole = start[0] === end[0] && start[1] === end[1];
    const circle = isWhole ? circleAcross(start, middle) : circleThrough(start, middle, end);
    if (!(circle[2] > 0 && circle[2] < Infinity)) return [start, middle, end];
    const [first, second, third] = [start, middle, end].map(([x, y]) =>
      Math.atan2(y - circle[1], x - circle[0]),
    );
    const isAnticlockwise = turned(second - first) <= turned(third - first);
    const whole = isWhole ? TURN : turned(third - first) - (isAnticlockwise ? 0 : TURN);
    const half = isWhole ? TURN / 2 : isAnticlockwise ? turned(second - first) : -turned(first - second);
    return [start].concat(
      between(start, middle, circle, first, half),
      [middle],
      between(middle, end, circle, first + half, whole - half),
      [end],
    );
  }

  function path(curve: Part): number[] {
    if ("parts" in curve) return curve.parts.flatMap((section, i) => path(section).slice(i > 0 ? stride : 0));
    if (curve.type !== "CircularString") return curve.coordinates;
    const vertex = (index: number): Vertex => curve.coordinates.slice(index * stride, (index + 1) * stride);
    const chords = [...vertex(0)];
    for (let i = 2; i * stride < curve.coordinates.length; i += 2) {
      for (const next of arc(vertex(i - 2), vertex(i - 1), vertex(i)).slice(1)) chords.push(...next);
    }
    return chords;
  }

  return { ...shape, root: linearPart(shape.root, path) };
}

type Circle = [x: number, y: number, radius: number];

function circleAcross(a: Vertex, b: Vertex): Circle {
  return [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, Math.hypot(a[0] - b[0], a[1] - b[1]) / 2];
}

/** Of three points on a line, the radius is not finite. */
function circleThrough([x, y]: Vertex, middle: Vertex, end: Vertex): Circle {
  const [middleX, middleY, endX, endY] = [middle[0] - x, middle[1] - y, end[0] - x, end[1] - y];
  const [middleSquare, endSquare] = [middleX * middleX + middleY * middleY, endX * endX + endY * endY];
  const divisor = 2 * (middleX * endY - middleY * endX);
  const east = (middleSquare * endY - endSquare * middleY) / divisor;
  const north = (endSquare * middleX - middleSquare * endX) / divisor;
  return [x + east, y + north, Math.hypot(east, north)];
}

/** From 0 up to a full turn. */
function turned(angle: number): number {
  return (angle % TURN) + (angle % TURN < 0 ? TURN : 0);
}
