import { Malformed } from "./grammar";

/** Hex WKB starts with its byte order and a type, perhaps after PostgreSQL's `\x` or a `0x`. */
const HEX_START = /^\s*(?:\\x|0x|(?=0[01][\da-f]{2}))/i;

const DIGITS = "0123456789ABCDEF";
const DIGIT_VALUES = Int8Array.from({ length: 128 }, (_, code) =>
  DIGITS.indexOf(String.fromCharCode(code).toUpperCase()),
);
const DIGIT_PAIRS = Array.from({ length: 256 }, (_, byte) => DIGITS[byte >> 4] + DIGITS[byte & 15]);

export function startsAsHex(text: string): boolean {
  return HEX_START.test(text);
}

/** Throws `Malformed`. */
export function fromHex(text: string): Uint8Array {
  const start = HEX_START.exec(text)?.[0].length ?? 0;
  const end = text.trimEnd().length;
  const bytes = new Uint8Array((end - start) >> 1);
  for (let i = 0; i < bytes.length; i++) {
    bytes[i] = (digitAt(text, start + 2 * i) << 4) | digitAt(text, start + 2 * i + 1);
  }
  if ((end - start) % 2 === 1) {
    throw new Malformed(`Malformed hex WKB at character ${end}: the number of digits is odd.`);
  }
  return bytes;
}

function digitAt(text: string, position: number): number {
  const digit = DIGIT_VALUES[text.charCodeAt(position)];
  if (digit >= 0) return digit;
  const found = JSON.stringify(text[position]);
  throw new Malformed(`Malformed hex WKB at character ${position + 1}: ${found} is no hex digit.`);
}

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => DIGIT_PAIRS[byte]).join("");
}
