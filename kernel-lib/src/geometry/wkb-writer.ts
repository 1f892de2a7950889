import { EWKB_M, EWKB_SRID, EWKB_Z, PART_TYPES, WKB_DIMENSIONS } from "./grammar";
import type { Part, Shape } from "./shape";

export interface WkbOptions {
  /** PostGIS's EWKB, with the SRID if it is known, instead of ISO WKB. */
  withSrid?: boolean;
  bigEndian?: boolean;
}

const HEADER_BYTES = 5;

export function toWkb(shape: Shape, { withSrid = false, bigEndian = false }: WkbOptions = {}): Uint8Array {
  const stride = shape.dimensions.length;
  const srid = withSrid ? shape.srid : 0;
  const zm = WKB_DIMENSIONS.indexOf(shape.dimensions);
  const dimensionCode = withSrid ? (zm & 1 ? EWKB_Z : 0) + (zm & 2 ? EWKB_M : 0) : zm * 1000;
  const bytes = new Uint8Array(HEADER_BYTES + (srid > 0 ? 4 : 0) + bodyLength(shape.root, stride));
  const view = new DataView(bytes.buffer);
  let offset = 0;

  function writeInteger(value: number): void {
    view.setUint32(offset, value, !bigEndian);
    offset += 4;
  }

  function writeHeader(part: Part, ownSrid: number): void {
    bytes[offset++] = bigEndian ? 0 : 1;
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
    for (let i = 0; i < (isPoint ? stride : part.coordinates.length); i++, offset += 8) {
      view.setFloat64(offset, part.coordinates[i] ?? NaN, !bigEndian);
    }
  }

  writeHeader(shape.root, srid);
  writeBody(shape.root);
  return bytes;
}

function bodyLength(part: Part, stride: number): number {
  if (part.type === "Point") return 8 * stride;
  if ("coordinates" in part) return 4 + 8 * part.coordinates.length;
  const header = part.type === "Polygon" ? 0 : HEADER_BYTES;
  return part.parts.reduce((length, member) => length + header + bodyLength(member, stride), 4);
}
