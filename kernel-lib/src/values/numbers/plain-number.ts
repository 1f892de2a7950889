import { EXACT_DIGITS, POWERS_OF_TEN } from "../big-decimal";
import type { PlainReader } from "../packing";
import type { NumberMask } from "./number-mask";

const MINUS = 0x2d;
const ZERO = 0x30;

export type NumericType = "Integer" | "Number" | "BigNumber";

/** A reader of text such as -1'234.5. Undefined if the mask gives that another meaning. */
export function plainNumberReader(type: NumericType, mask: NumberMask): PlainReader | undefined {
  const { positive, negative, symbols, groupSize } = mask;
  const isPlain = !positive.prefix && !positive.suffix && negative.prefix === "-" && !negative.suffix;
  if (!isPlain || mask.shift || !/^[.,]$/.test(symbols.decimal)) return undefined;
  const groups = groupSize > 0 && /^[.,' ]$/.test(symbols.grouping);
  return new DecimalReader(type, symbols.decimal, groups ? symbols.grouping : undefined);
}

export class DecimalReader implements PlainReader {
  /** The number of decimals. */
  extra = 0;
  private readonly pointCode: number;
  private readonly groupingCode: number;
  private readonly isInteger: boolean;
  private readonly isDouble: boolean;

  constructor(type: NumericType, point: string, grouping?: string) {
    this.pointCode = point.charCodeAt(0);
    this.groupingCode = grouping?.charCodeAt(0) ?? -1;
    this.isInteger = type === "Integer";
    this.isDouble = type === "Number";
  }

  read(bytes: Uint8Array, start: number, end: number): number {
    const first = bytes[start] === MINUS ? start + 1 : start;
    let value = 0;
    let count = 0;
    let point = -1;
    for (let at = first; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >= 0 && digit <= 9) {
        value = value * 10 + digit;
        count++;
      } else if (point >= 0) return NaN;
      else if (bytes[at] === this.pointCode) point = at;
      else if (bytes[at] !== this.groupingCode || at + 1 === end || !isDigit(bytes[at + 1])) return NaN;
    }
    const scale = point < 0 ? 0 : end - 1 - point;
    if (count === 0 || (this.isInteger && scale > 0)) return NaN;
    this.extra = scale;
    if (count > EXACT_DIGITS) {
      if (!this.isDouble) return value > Number.MAX_SAFE_INTEGER ? NaN : first > start ? -value : value;
      value = longDouble(bytes, first, end, scale);
    } else if (this.isDouble) value /= POWERS_OF_TEN[scale];
    // Only a double has a negative zero.
    return first === start ? value : this.isDouble ? -value : 0 - value;
  }
}

const isDigit = (code: number): boolean => code >= ZERO && code <= ZERO + 9;

function longDouble(bytes: Uint8Array, start: number, end: number, scale: number): number {
  if (end - start > 40) return NaN;
  const codes: number[] = [];
  for (let at = start; at < end; at++) if (isDigit(bytes[at])) codes.push(bytes[at]);
  return Number(`${String.fromCharCode(...codes)}e-${scale}`);
}
