import { Geometry } from "../../../kernel-lib/src/geometry/geometry";
import { isEmpty, type Shape } from "../../../kernel-lib/src/geometry/shape";
import { readCell } from "../../../kernel-lib/src/protocol/placement";
import type { ValueType } from "../../../kernel-lib/src/values/field";
import { Unconverted } from "../../../kernel-lib/src/values/value";
import { decodeValue, type WireValue } from "../../../kernel-lib/src/values/wire";

type Source = Geometry | string | Uint8Array;

export type CellGeometry =
  | { state: "null" }
  | { state: "malformed"; source: Source; error: string }
  | { state: "empty" | "drawable"; source: Source; shape: Shape };

/** What a value of a geometry field holds. */
export function cellGeometry(wire: WireValue, type: ValueType): CellGeometry {
  const value = decodeValue(wire, type);
  const reading = readCell(value);
  if (reading === null) return { state: "null" };
  if (value instanceof Unconverted) return { state: "malformed", source: value.text, error: value.reason };
  const source = value instanceof Geometry || value instanceof Uint8Array ? value : String(value);
  if ("error" in reading) return { state: "malformed", source, error: reading.error };
  return { state: isEmpty(reading.shape) ? "empty" : "drawable", source, shape: reading.shape };
}
