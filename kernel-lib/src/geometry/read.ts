import type { Geometry } from "./geometry";
import { grouped, LIMITS, Malformed } from "./grammar";
import { fromHex, startsAsHex } from "./hex";
import type { Shape } from "./shape";
import { readWkb } from "./wkb-reader";
import { readWkt } from "./wkt-reader";

export type Reading = { shape: Shape } | { error: string };

/** Reads WKT, EWKT, WKB, EWKB or hex. What is malformed, or past the `LIMITS`, gets a diagnostic. */
export function readGeometry(value: Geometry | string | Uint8Array): Reading {
  const { source, srid } = sourceOf(value);
  if (source.length > LIMITS.sourceLength) {
    const unit = typeof source === "string" ? "characters" : "bytes";
    return { error: `The geometry is longer than the limit of ${grouped(LIMITS.sourceLength)} ${unit}.` };
  }
  try {
    const shape = readSource(source);
    if (srid > 0) shape.srid = srid;
    return { shape };
  } catch (error) {
    if (error instanceof Malformed) return { error: error.diagnostic };
    throw error;
  }
}

export function sourceOf(value: Geometry | string | Uint8Array): Pick<Geometry, "source" | "srid"> {
  return typeof value === "string" || ArrayBuffer.isView(value) ? { source: value, srid: 0 } : value;
}

function readSource(source: string | Uint8Array): Shape {
  if (typeof source !== "string") return readWkb(source);
  return startsAsHex(source) ? readWkb(fromHex(source)) : readWkt(source);
}
