import { BigDecimal } from "../big-decimal";
import { wholeToLong } from "../java-numbers";
import type { NumberMask } from "./number-mask";

/** Up to here, the digits and their power of ten are exact doubles, so one division rounds correctly. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS + 1 }, (_, exponent) => Number(`1e${exponent}`));

/** Readers of text such as -12.5. Each gives undefined for any other text, which the general parser takes. */
export interface PlainNumberReaders {
  Integer(text: string): bigint | undefined;
  Number(text: string): number | undefined;
  BigNumber(text: string): BigDecimal | undefined;
}

/** Undefined if the mask gives such text another meaning. */
export function plainNumberReaders(mask: NumberMask): PlainNumberReaders | undefined {
  const { positive, negative, symbols } = mask;
  const isPlain = !positive.prefix && !positive.suffix && negative.prefix === "-" && !negative.suffix;
  if (!isPlain || mask.shift || !/^[.,]$/.test(symbols.decimal)) return undefined;
  const pointCode = symbols.decimal.charCodeAt(0);
  let count = 0;
  let scale = 0;

  /** The signed digits without the point, or NaN. Sets `count` and `scale`. */
  function read(text: string): number {
    const first = text.charCodeAt(0) === 0x2d ? 1 : 0;
    let value = 0;
    let point = -1;
    for (let index = first; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code >= 0x30 && code <= 0x39) value = value * 10 + (code - 0x30);
      else if (code === pointCode && point < 0) point = index;
      else return NaN;
    }
    count = text.length - first - (point < 0 ? 0 : 1);
    scale = point < 0 ? 0 : text.length - 1 - point;
    return count === 0 ? NaN : first ? -value : value;
  }

  const unscaled = (text: string, value: number): bigint =>
    count <= EXACT_DIGITS ? wholeToLong(value) : BigInt(text.replace(symbols.decimal, ""));

  return {
    Integer(text) {
      const value = read(text);
      return Number.isNaN(value) || scale > 0 || count > 18 ? undefined : unscaled(text, value);
    },
    Number(text) {
      const value = read(text);
      if (Number.isNaN(value)) return undefined;
      return count <= EXACT_DIGITS ? value / POWERS_OF_TEN[scale] : Number(text.replace(",", "."));
    },
    BigNumber(text) {
      const value = read(text);
      return Number.isNaN(value) ? undefined : new BigDecimal(unscaled(text, value), scale);
    },
  };
}
