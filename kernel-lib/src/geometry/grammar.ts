import type { CompositePart, Part, VertexPart } from "./shape";

export type PartType = Part["type"];

/** Limits for one geometry, well above what real data has. */
export const LIMITS = {
  depth: 64,
  vertices: 10_000_000,
  parts: 1_000_000,
  /** Bytes or characters. */
  sourceLength: 400_000_000,
} as const;

/** In the order of their WKB codes, from 1. */
export const PART_TYPES: readonly PartType[] = [
  "Point",
  "LineString",
  "Polygon",
  "MultiPoint",
  "MultiLineString",
  "MultiPolygon",
  "GeometryCollection",
  "CircularString",
  "CompoundCurve",
  "CurvePolygon",
  "MultiCurve",
  "MultiSurface",
];

/** The flags of PostGIS's extended WKB, in the type code. */
export const EWKB_Z = 0x80000000;
export const EWKB_M = 0x40000000;
export const EWKB_SRID = 0x20000000;

/** By the thousands of an ISO type code, which are also Z + 2 M. */
export const WKB_DIMENSIONS = ["XY", "XYZ", "XYM", "XYZM"] as const;

interface Members {
  /** The type that WKT writes without its name. */
  readonly unnamed?: PartType;
  readonly allowed: readonly PartType[];
}

const CURVES: Members = { unnamed: "LineString", allowed: ["LineString", "CircularString", "CompoundCurve"] };

export const MEMBERS: Record<CompositePart["type"], Members> = {
  Polygon: { unnamed: "LineString", allowed: ["LineString"] },
  MultiPoint: { unnamed: "Point", allowed: ["Point"] },
  MultiLineString: { unnamed: "LineString", allowed: ["LineString"] },
  MultiPolygon: { unnamed: "Polygon", allowed: ["Polygon"] },
  GeometryCollection: { allowed: PART_TYPES },
  CompoundCurve: { unnamed: "LineString", allowed: ["LineString", "CircularString"] },
  CurvePolygon: CURVES,
  MultiCurve: CURVES,
  MultiSurface: { unnamed: "Polygon", allowed: ["Polygon", "CurvePolygon"] },
};

export function isVertexType(type: PartType): type is VertexPart["type"] {
  return type === "Point" || type === "LineString" || type === "CircularString";
}

/** Ends a reading. It is no Error, because a column of bad values would pay for a stack trace on each. */
export class Malformed {
  constructor(readonly diagnostic: string) {}
}

/** The rules that hold for a geometry in any notation. A place is an offset into the source. */
export abstract class PartReader {
  protected position = 0;
  private vertices = 0;
  private parts = 0;

  protected abstract fail(problem: string, place?: number): never;

  protected countPart(depth: number): void {
    if (depth > LIMITS.depth) this.fail(`the nesting is deeper than the limit of ${LIMITS.depth} levels`);
    if (++this.parts > LIMITS.parts)
      this.fail(`there are more parts than the limit of ${grouped(LIMITS.parts)}`);
  }

  protected countVertices(count: number): void {
    this.vertices += count;
    if (this.vertices > LIMITS.vertices) {
      this.fail(`there are more vertices than the limit of ${grouped(LIMITS.vertices)}`);
    }
  }

  protected vertexPart(type: VertexPart["type"], coordinates: number[], stride: number, place: number): Part {
    const count = coordinates.length / stride;
    if (type === "Point" && Number.isNaN(coordinates[0]) && Number.isNaN(coordinates[1])) {
      return { type, coordinates: [] };
    }
    if (type === "LineString" && count === 1) this.fail("a line or ring has only one vertex", place);
    if (type === "CircularString" && count > 0 && (count < 3 || count % 2 === 0)) {
      this.fail(`a CircularString needs an odd number of vertices, at least 3, but has ${count}`, place);
    }
    // Z and M may be NaN, which stands for a missing value.
    for (let i = 0; i < coordinates.length; i += stride) {
      if (!Number.isFinite(coordinates[i]) || !Number.isFinite(coordinates[i + 1])) {
        this.fail(`vertex ${i / stride + 1} (${vertexText(coordinates, i)}) is not a finite position`, place);
      }
    }
    return { type, coordinates };
  }

  protected addMember(parent: CompositePart, member: Part, stride: number, place: number): void {
    if (!MEMBERS[parent.type].allowed.includes(member.type)) {
      this.fail(`a ${parent.type} cannot hold a ${member.type}`, place);
    }
    if (parent.type === "Polygon" || parent.type === "CurvePolygon")
      this.checkRing(parent, member, stride, place);
    if (parent.type === "CompoundCurve") this.checkSection(parent, member, stride, place);
    parent.parts.push(member);
  }

  private checkRing(polygon: CompositePart, ring: Part, stride: number, place: number): void {
    const first = sectionAt(ring, 0);
    if (first.length === 0) return;
    if (polygon.parts.length > 0 && sectionAt(polygon.parts[0], 0).length === 0) {
      this.fail("a polygon has a hole but an empty outer ring", place);
    }
    const last = sectionAt(ring, -1);
    if (!meets(last, first, stride)) {
      const [start, end] = [vertexText(first, 0), vertexText(last, last.length - stride)];
      this.fail(`the ring is not closed: it starts at (${start}) and ends at (${end})`, place);
    }
  }

  private checkSection(curve: CompositePart, section: Part, stride: number, place: number): void {
    const next = sectionAt(section, 0);
    if (next.length === 0) this.fail("a CompoundCurve has an empty section", place);
    const previous = sectionAt(curve, -1);
    if (previous.length > 0 && !meets(previous, next, stride)) {
      const [end, start] = [vertexText(previous, previous.length - stride), vertexText(next, 0)];
      this.fail(`a CompoundCurve has a gap between (${end}) and (${start})`, place);
    }
  }
}

export function grouped(count: number): string {
  return count.toLocaleString("en-US");
}

/** The coordinates of a curve's first or last section. */
function sectionAt(curve: Part, index: 0 | -1): readonly number[] {
  const section = "parts" in curve ? curve.parts.at(index) : curve;
  return section && "coordinates" in section ? section.coordinates : [];
}

function meets(before: readonly number[], after: readonly number[], stride: number): boolean {
  return before[before.length - stride] === after[0] && before[before.length - stride + 1] === after[1];
}

function vertexText(coordinates: readonly number[], offset: number): string {
  return `${coordinates[offset]} ${coordinates[offset + 1]}`;
}
