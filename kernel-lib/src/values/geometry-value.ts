import { InspectorError } from "../errors";
import { Geometry } from "../geometry/geometry";
import { readGeometry } from "../geometry/read";
import { isEmpty, type Shape } from "../geometry/shape";
import { geometryText, toHopText, toWkb } from "../geometry/write";
import { isBlank } from "./text";

function shapeOf(value: Geometry | string | Uint8Array): Shape {
  const reading = readGeometry(value);
  if ("error" in reading) throw new InspectorError(reading.error);
  return reading.shape;
}

/** Blank and EMPTY text become null. */
export function geometryOfText(text: string): Geometry | null {
  return isBlank(text) || (isEmpty(shapeOf(text)) && /EMPTY/i.test(text)) ? null : new Geometry(text);
}

export function geometryOfBytes(bytes: Uint8Array): Geometry | null {
  if (bytes.length === 0) return null;
  shapeOf(bytes);
  return new Geometry(bytes);
}

/** A malformed geometry, which Hop never holds, keeps the text that it came as. */
export function textOfGeometry(geometry: Geometry): string {
  const reading = readGeometry(geometry);
  return "error" in reading ? geometryText(geometry) : toHopText(reading.shape);
}

export function bytesOfGeometry(geometry: Geometry): Uint8Array {
  return toWkb(shapeOf(geometry), { withSrid: true, bigEndian: true });
}
