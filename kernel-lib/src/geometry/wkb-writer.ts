import { EWKB_M, EWKB_SRID, EWKB_Z, PART_TYPES, WKB_DIMENSIONS } from "./grammar";
import type { Part, Shape } from "./shape";

export interface WkbOptions {
  /** PostGIS's EWKB, with the SRID if it is known, instead of ISO WKB. */
  withSrid?: boolean;
  bigEndian?: boolean;
}

const HEADER_BYTES = 5;

/** Small results share a buffer, as Node's Buffers do: one for each would take longer to make than to fill. */
const POOL_BYTES = 16 * 1024;
let pool = new DataView(new ArrayBuffer(0));
let pooled = 0;

function roomFor(size: number): { view: DataView; start: number } {
  if (size > POOL_BYTES / 8) return { view: new DataView(new ArrayBuffer(size)), start: 0 };
  if (pooled + size > pool.byteLength) [pool, pooled] = [new DataView(new ArrayBuffer(POOL_BYTES)), 0];
  pooled += size;
  return { view: pool, start: pooled - size };
}

export function toWkb(shape: Shape, { withSrid = false, bigEndian = false }: WkbOptions = {}): Uint8Array {
  const stride = shape.dimensions.length;
  const srid = withSrid ? shape.srid : 0;
  const zm = WKB_DIMENSIONS.indexOf(shape.dimensions);
  const dimensionCode = withSrid ? (zm & 1 ? EWKB_Z : 0) + (zm & 2 ? EWKB_M : 0) : zm * 1000;
  const size = HEADER_BYTES + (srid > 0 ? 4 : 0) + bodyLength(shape.root, stride);
  const { view, start } = roomFor(size);
  let offset = start;

  function writeInteger(value: number): void {
    view.setUint32(offset, value, !bigEndian);
    offset += 4;
  }

  function writeHeader(part: Part, ownSrid: number): void {
    view.setUint8(offset++, bigEndian ? 0 : 1);
    writeInteger(PART_TYPES.indexOf(part.type) + 1 + dimensionCode + (ownSrid > 0 ? EWKB_SRID : 0));
    if (ownSrid > 0) writeInteger(ownSrid);
  }

  function writeBody(part: Part): void {
    if ("parts" in part) {
      writeInteger(part.parts.length);
      for (const member of part.parts) {
        if (part.type !== "Polygon") writeHeader(member, 0);
        writeBody(member);
      }
      return;
    }
    const isPoint = part.type === "Point";
    if (!isPoint) writeInteger(part.coordinates.length / stride);
    // An empty point is written as NaNs.
    const { coordinates } = part;
    const [first, count] = [offset, isPoint ? stride : coordinates.length];
    if (coordinates.length === 0) writeDoubles(view, first, new Array<number>(count).fill(NaN), bigEndian);
    else writeDoubles(view, first, coordinates, bigEndian);
    offset += 8 * count;
  }

  writeHeader(shape.root, srid);
  writeBody(shape.root);
  return new Uint8Array(view.buffer, start, size);
}

function bodyLength(part: Part, stride: number): number {
  if (part.type === "Point") return 8 * stride;
  if ("coordinates" in part) return 4 + 8 * part.coordinates.length;
  const header = part.type === "Polygon" ? 0 : HEADER_BYTES;
  return part.parts.reduce((length, member) => length + header + bodyLength(member, stride), 4);
}

function writeDoubles(view: DataView, offset: number, values: readonly number[], bigEndian: boolean): void {
  if (bigEndian) for (let i = 0; i < values.length; i++) view.setFloat64(offset + 8 * i, values[i]);
  else for (let i = 0; i < values.length; i++) view.setFloat64(offset + 8 * i, values[i], true);
}
