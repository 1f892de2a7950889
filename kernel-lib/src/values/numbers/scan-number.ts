import type { NumberSymbols } from "../locale";
import { digitValue } from "../text";
import type { NumberMask } from "./number-mask";

/** A number as DecimalFormat finds it at the start of a text: `digits` × 10^-`scale`, or `special`. */
export interface ScannedNumber {
  readonly negative: boolean;
  readonly digits: string;
  readonly scale: number;
  /** NaN or Infinity, without its sign. */
  readonly special?: number;
  readonly end: number;
}

export type ScanRules = Pick<NumberMask, "positive" | "negative" | "groupSize" | "symbols">;

/** An exponent past this overflows every type, and still prints without an exponent of its own. */
const LARGEST_EXPONENT = 1e12;

export function scanNumber(
  text: string,
  start: number,
  rules: ScanRules,
  wholeOnly = false,
): ScannedNumber | null {
  const { positive, negative, symbols } = rules;
  if (text.startsWith(symbols.notANumber, start)) {
    return { negative: false, digits: "", scale: 0, special: NaN, end: start + symbols.notANumber.length };
  }
  // Of two affixes that fit, the longer wins.
  const fit = (affix: string, at: number): number => (text.startsWith(affix, at) ? affix.length : -1);
  const positivePrefix = fit(positive.prefix, start);
  const negativePrefix = fit(negative.prefix, start);
  const prefix = Math.max(positivePrefix, negativePrefix);
  const body = prefix < 0 ? null : scanBody(text, start + prefix, rules, wholeOnly);
  if (!body) return null;
  const positiveSuffix = positivePrefix === prefix ? fit(positive.suffix, body.end) : -1;
  const negativeSuffix = negativePrefix === prefix ? fit(negative.suffix, body.end) : -1;
  if (positiveSuffix === negativeSuffix) return null;
  const end = body.end + Math.max(positiveSuffix, negativeSuffix);
  return {
    negative: negativeSuffix > positiveSuffix,
    digits: body.digits,
    scale: body.scale,
    special: body.special,
    end,
  };
}

function scanBody(
  text: string,
  start: number,
  rules: ScanRules,
  wholeOnly: boolean,
): Omit<ScannedNumber, "negative"> | null {
  const { symbols } = rules;
  if (text.startsWith(symbols.infinity, start)) {
    return { digits: "", scale: 0, special: Infinity, end: start + symbols.infinity.length };
  }
  let digits = "";
  let scale = 0;
  let sawPoint = false;
  // A grouping symbol counts only if a digit follows it.
  let looseGrouping = -1;
  let end = start;
  for (; end < text.length; end++) {
    const digit = digitValue(text.charCodeAt(end));
    if (digit >= 0) {
      digits += digit;
      if (sawPoint) scale++;
      looseGrouping = -1;
    } else if (text[end] === symbols.decimal) {
      if (sawPoint || wholeOnly) break;
      sawPoint = true;
    } else if (text[end] === symbols.grouping && rules.groupSize > 0 && !sawPoint) {
      looseGrouping = end;
    } else {
      const exponent = scanExponent(text, end, symbols);
      scale -= exponent.value;
      end = exponent.end;
      break;
    }
  }
  return digits ? { digits, scale, end: looseGrouping >= 0 ? looseGrouping : end } : null;
}

/** Java takes neither a small e nor a plus sign here. */
function scanExponent(text: string, start: number, symbols: NumberSymbols): { value: number; end: number } {
  if (!text.startsWith(symbols.exponent, start)) return { value: 0, end: start };
  let first = start + symbols.exponent.length;
  const negative = text.startsWith(symbols.minus, first);
  if (negative) first += symbols.minus.length;
  let value = 0;
  let end = first;
  for (; digitValue(text.charCodeAt(end)) >= 0; end++) {
    value = Math.min(value * 10 + digitValue(text.charCodeAt(end)), LARGEST_EXPONENT);
  }
  return { value: negative ? -value : value, end: end > first ? end : start };
}
