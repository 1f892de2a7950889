import { InspectorError } from "../../../errors";
import { withoutOrdinate } from "../../../formats/features/reshape";
import type { Shape } from "../../../geometry/shape";
import { toWkb } from "../../../geometry/write";
import { allocate, type Api, fromGeos, type Pointer } from "./geos-shapes";
import { collectionOf, membersOf } from "./parts";

export type Overlay = "Intersection" | "Difference" | "SymDifference" | "Union";
export type Relation = "Intersects" | "Contains" | "Within" | "Touches" | "Crosses" | "Overlaps";

/** The styles are the numbers that JTS and GEOS share. */
export interface BufferStyle {
  readonly segments: number;
  readonly cap: number;
  readonly join: number;
  readonly isSingleSided: boolean;
}

const ROUND: BufferStyle = { segments: 8, cap: 1, join: 1, isSingleSided: false };
/** The default of both. */
const MITRE_LIMIT = 5;
const FAILED = 2;
const REPAIR_BY_STRUCTURE = 1;

let loading: Promise<Geos> | undefined;
let lastError = "";

export function loadGeos(): Promise<Geos> {
  return (loading ??= import("geos-wasm").then(
    async ({ default: init }) =>
      new Geos(await init({ errorHandler: (message) => (lastError = message), noticeHandler: () => {} })),
  ));
}

/** A geometry that GEOS holds with an index of its own, for many tests. */
export interface Prepared {
  has(relation: Relation, other: Pointer): boolean;
  isWithinDistance(other: Pointer, distance: number): boolean;
  release(): void;
}

/** The algorithms that JTS has gained or changed since jsts was made of it. Results have the SRID of the first argument, and no M. */
export class Geos {
  /** Room for what a call returns beside its result. */
  private readonly slots: Pointer;

  constructor(private readonly api: Api) {
    this.slots = api.Module._malloc(16);
  }

  /** Without a `scale` in full precision, otherwise on a grid of 1 / scale. */
  overlay(kind: Overlay, first: Shape, second: Shape, scale?: number): Shape {
    return this.apply(first, (a) =>
      this.with(second, (b) => this.api[`GEOS${kind}Prec`](a, b, scale ? 1 / scale : 0)),
    );
  }

  union(shapes: readonly Shape[], scale?: number): Shape {
    return this.apply(collectionOf(shapes), (all) => this.api.GEOSUnaryUnionPrec(all, scale ? 1 / scale : 0));
  }

  /** On both sides, whatever the style says. */
  buffer(shape: Shape, distance: number, style = ROUND): Shape {
    const { segments, cap, join } = style;
    return this.apply(withoutOrdinate(shape, "Z"), (own) =>
      this.api.GEOSBufferWithStyle(own, distance, segments, cap, join, MITRE_LIMIT),
    );
  }

  densify(shape: Shape, longestSegment: number): Shape {
    return this.apply(shape, (own) => this.api.GEOSDensify(own, longestSegment));
  }

  simplify(shape: Shape, tolerance: number, keepsTopology: boolean): Shape {
    const method = keepsTopology ? "GEOSTopologyPreserveSimplify" : "GEOSSimplify";
    return this.apply(shape, (own) => this.api[method](own, tolerance));
  }

  reducePrecision(shape: Shape, scale: number): Shape {
    return this.apply(shape, (own) => this.api.GEOSGeom_setPrecision(own, 1 / scale, 0));
  }

  concaveHull(shape: Shape, longestEdge: number): Shape {
    return this.apply(shape, (own) => this.api.GEOSConcaveHullByLength(own, longestEdge, 0));
  }

  repair(shape: Shape): Shape {
    const settings = this.api.GEOSMakeValidParams_create();
    try {
      this.api.GEOSMakeValidParams_setMethod(settings, REPAIR_BY_STRUCTURE);
      this.api.GEOSMakeValidParams_setKeepCollapsed(settings, 0);
      return this.apply(shape, (own) => this.api.GEOSMakeValidWithParams(own, settings));
    } finally {
      this.api.GEOSMakeValidParams_destroy(settings);
    }
  }

  /** The first fault that makes it invalid, in GEOS's words. */
  fault(shape: Shape): { reason: string; x: number; y: number } | null {
    const { api, slots } = this;
    if (this.with(shape, (own) => holds(api.GEOSisValidDetail(own, 0, slots, slots + 8)))) return null;
    const [text, place] = [this.slot(0), this.slot(8)];
    const reason = api.Module.UTF8ToString(text);
    api.GEOSFree(text);
    const { root } = this.take(place, 0);
    const [x, y] = "coordinates" in root ? root.coordinates : [];
    return { reason, x, y };
  }

  /** For each polygon, its edges that overlap a neighbour or border a narrow gap. */
  coverageFaults(polygons: readonly Shape[], gapWidth: number): Shape[] {
    const edges = this.apply(collectionOf(polygons), (all) => {
      holds(this.api.GEOSCoverageIsValid(all, gapWidth, this.slots));
      return this.slot(0);
    });
    return membersOf(edges);
  }

  simplifyCoverage(polygons: readonly Shape[], tolerance: number, keepsOutline: boolean): Shape[] {
    return membersOf(
      this.apply(collectionOf(polygons), (all) =>
        this.api.GEOSCoverageSimplifyVW(all, tolerance, Number(keepsOutline)),
      ),
    );
  }

  coverageUnion(polygons: readonly Shape[]): Shape {
    return this.apply(collectionOf(polygons), (all) => this.api.GEOSCoverageUnion(all));
  }

  prepare(shape: Shape): Prepared {
    const { api } = this;
    const own = this.send(shape);
    const prepared = checked(api.GEOSPrepare(own));
    return {
      has: (relation, other) => holds(api[`GEOSPrepared${relation}`](prepared, other)),
      isWithinDistance: (other, distance) => holds(api.GEOSPreparedDistanceWithin(prepared, other, distance)),
      release() {
        api.GEOSPreparedGeom_destroy(prepared);
        api.GEOSGeom_destroy(own);
      },
    };
  }

  with<T>(shape: Shape, use: (own: Pointer) => T): T {
    const own = this.send(shape);
    try {
      return use(own);
    } finally {
      this.api.GEOSGeom_destroy(own);
    }
  }

  private apply(shape: Shape, operate: (own: Pointer) => Pointer): Shape {
    return this.with(shape, (own) => this.take(checked(operate(own)), shape.srid));
  }

  private send(shape: Shape): Pointer {
    const { Module } = this.api;
    const bytes = toWkb(withoutOrdinate(shape, "M"));
    const place = allocate(this.api, bytes.length);
    try {
      Module.HEAPU8.set(bytes, place);
      return checked(this.api.GEOSGeomFromWKB_buf(place, bytes.length));
    } finally {
      Module._free(place);
    }
  }

  private take(geometry: Pointer, srid: number): Shape {
    try {
      return fromGeos(this.api, geometry, srid);
    } finally {
      this.api.GEOSGeom_destroy(geometry);
    }
  }

  private slot(offset: number): number {
    return this.api.Module.getValue(this.slots + offset, "i32") >>> 0;
  }
}

function checked(pointer: Pointer): Pointer {
  if (pointer) return pointer;
  throw new InspectorError(`The geometry operation failed: ${lastError}`);
}

function holds(answer: number): boolean {
  checked(Number(answer !== FAILED));
  return answer === 1;
}
