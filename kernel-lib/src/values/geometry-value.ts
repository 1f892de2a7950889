import { InspectorError } from "../errors";
import { Geometry } from "../geometry/geometry";
import { readGeometry } from "../geometry/read";
import { isEmpty, type Shape } from "../geometry/shape";
import { toEwkt, toWkb } from "../geometry/write";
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

export function textOfGeometry(geometry: Geometry): string {
  return toEwkt(shapeOf(geometry));
}

export function bytesOfGeometry(geometry: Geometry): Uint8Array {
  return toWkb(shapeOf(geometry), { withSrid: true, bigEndian: true });
}
