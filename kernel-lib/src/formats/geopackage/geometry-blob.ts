import { InspectorError } from "../../errors";
import type { Extent, Shape } from "../../geometry/shape";
import { toWkb } from "../../geometry/write";

const HEADER_BYTES = 8;
/** By the envelope code in the header's flags. */
const ENVELOPE_BYTES = [0, 32, 48, 48, 64];
const LITTLE_ENDIAN = 0b1;
const XY_ENVELOPE = 0b10;
const EMPTY = 0b1_0000;
const EXTENDED_TYPE = 0b10_0000;

/** The WKB within a GeoPackage's geometry value, which must be in its layer's coordinate system. */
export function wkbOf(blob: Uint8Array, layerSrsId: number): Uint8Array {
  const [g, p, version, flags] = [blob[0], blob[1], blob[2], blob[3]];
  if (blob.length < HEADER_BYTES || g !== 0x47 || p !== 0x50 || version !== 0) {
    throw new InspectorError("The value does not start with a GeoPackage geometry header.");
  }
  const envelope = ENVELOPE_BYTES[(flags >> 1) & 0b111];
  if (envelope === undefined || flags >= EXTENDED_TYPE) {
    throw new InspectorError(`The geometry header has flags that are not standard: ${flags.toString(2)}.`);
  }
  const start = HEADER_BYTES + envelope;
  if (blob.length <= start) throw new InspectorError("The geometry ends within its header.");
  const srsId = new DataView(blob.buffer, blob.byteOffset).getInt32(4, Boolean(flags & LITTLE_ENDIAN));
  if (srsId !== layerSrsId) {
    throw new InspectorError(`The geometry has the SRID ${srsId}, but its layer has ${layerSrsId}.`);
  }
  return new Uint8Array(blob.buffer, blob.byteOffset + start, blob.length - start);
}

/** `extent` is null for an empty shape. */
export function blobOf(shape: Shape, extent: Extent | null, srsId: number): Uint8Array {
  const envelope = extent && shape.root.type !== "Point" ? [extent[0], extent[2], extent[1], extent[3]] : [];
  const header = Buffer.allocUnsafe(HEADER_BYTES + 8 * envelope.length);
  header.set([0x47, 0x50, 0, LITTLE_ENDIAN | (envelope.length > 0 ? XY_ENVELOPE : 0) | (extent ? 0 : EMPTY)]);
  header.writeInt32LE(srsId, 4);
  envelope.forEach((side, index) => header.writeDoubleLE(side, HEADER_BYTES + 8 * index));
  return Buffer.concat([header, toWkb(shape)]);
}
