import { readGeometry } from "./read";

const TEXT_START =
  /^\s*(?:SRID\s*=|POINT|LINE|POLYGON|MULTI|GEOMETRYC|CIRCULAR|COMPOUND|CURVE|(?:\\x|0x)?0[01][\da-f]{16})/i;

/** Whether a value announces itself as WKT, EWKT, WKB or hex WKB, and is well formed. */
export function looksLikeGeometry(value: string | Uint8Array): boolean {
  const announced = typeof value === "string" ? TEXT_START.test(value) : value[0] <= 1;
  return announced && "shape" in readGeometry(value);
}
