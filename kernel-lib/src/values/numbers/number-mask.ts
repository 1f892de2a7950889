import { InspectorError } from "../../errors";
import type { Field, RoundingType, ValueEnvironment } from "../field";
import { javaLocale, type NumberSymbols } from "../locale";

export interface Affixes {
  readonly prefix: string;
  readonly suffix: string;
}

interface Layout {
  readonly minWholeDigits: number;
  /** Counts only in scientific notation. */
  readonly maxWholeDigits: number;
  readonly minDecimals: number;
  readonly maxDecimals: number;
  /** 0 without grouping. */
  readonly groupSize: number;
  readonly alwaysShowsPoint: boolean;
  /** 0 without scientific notation. */
  readonly exponentDigits: number;
}

/** A compiled DecimalFormat pattern, with the symbols that it is used with. */
export interface NumberMask extends Layout {
  readonly positive: Affixes;
  readonly negative: Affixes;
  /** 2 for percent, 3 for per mille. */
  readonly shift: number;
  readonly symbols: NumberSymbols;
  readonly rounding: RoundingType;
}

interface Subpattern extends Affixes {
  /** The affixes with their special characters unexpanded, to tell whether two subpatterns differ. */
  readonly signature: string;
  readonly digits: string;
  readonly shift: number;
  readonly hasCurrency: boolean;
  readonly end: number;
}

/** What Java uses when Hop gives it no pattern. */
const PLAIN_PATTERN = "#,##0.###";

export function compileNumberMask(pattern: string, field: Field, env: ValueEnvironment): NumberMask {
  const own = javaLocale(env.locale).symbols;
  const symbols = {
    ...own,
    decimal: field.decimalSymbol?.[0] ?? own.decimal,
    grouping: field.groupingSymbol?.[0] ?? own.grouping,
    currency: field.currencySymbol || own.currency,
  };
  const positive = readSubpattern(pattern || PLAIN_PATTERN, 0, symbols);
  const second = positive.end < pattern.length ? readSubpattern(pattern, positive.end, symbols) : undefined;
  const negative =
    second && second.signature !== positive.signature
      ? second
      : { prefix: symbols.minus + positive.prefix, suffix: positive.suffix };
  // Amounts of money take the locale's separators, whatever the field says.
  if (positive.hasCurrency || second?.hasCurrency) {
    symbols.decimal = own.currencyDecimal;
    symbols.grouping = own.currencyGrouping;
  }
  const rounding = field.rounding ?? "half_even";
  return { ...readLayout(positive.digits), positive, negative, shift: positive.shift, symbols, rounding };
}

function invalid(cause: string): InspectorError {
  return new InspectorError(`the mask ${cause}`);
}

function readSubpattern(pattern: string, start: number, symbols: NumberSymbols): Subpattern {
  const isPositive = start === 0;
  const special: Partial<Record<string, string>> = {
    "-": symbols.minus,
    "%": symbols.percent,
    "‰": symbols.perMille,
    "¤": symbols.currency,
    "¤¤": symbols.currencyCode,
  };
  const digitRun = isPositive ? /[#0,.]+(?:E0*)?/y : /[#0,.][#0,.E]*/y;
  const affixes = { prefix: "", suffix: "" };
  let side: keyof Affixes = "prefix";
  let [signature, digits, shift, hasCurrency, quoted] = ["", "", 0, false, false];
  let position = start;
  while (position < pattern.length) {
    digitRun.lastIndex = position;
    const run = quoted ? undefined : digitRun.exec(pattern)?.[0];
    const pair = pattern.slice(position, position + 2);
    const token = run ?? (pair === "''" || (pair === "¤¤" && !quoted) ? pair : pair[0]);
    position += token.length;
    if (run) {
      if (side === "prefix") signature += "\0";
      if (isPositive && run.endsWith("E")) throw invalid("has an exponent without digits");
      digits += run;
      side = "suffix";
    } else if (token === "'") {
      quoted = !quoted;
    } else if (token === ";" && !quoted) {
      if (!digits || !isPositive) throw invalid('has a ";" out of place');
      break;
    } else {
      const symbol = quoted ? undefined : special[token];
      if (symbol !== undefined && (token === "%" || token === "‰")) {
        if (shift) throw invalid("has more than one percent or per mille sign");
        shift = token === "%" ? 2 : 3;
      }
      hasCurrency ||= symbol !== undefined && token[0] === "¤";
      affixes[side] += symbol ?? token[0];
      signature += symbol === undefined ? token : `'${token}`;
    }
  }
  if (quoted) throw invalid("has a quote that is not closed");
  if (!digits) signature += "\0";
  return { ...affixes, signature, digits, shift, hasCurrency, end: position };
}

function readLayout(run: string): Layout {
  const exponents = run.match(/E0*/g) ?? [];
  const exponentDigits = (exponents[0]?.length ?? 1) - 1;
  const [wholeRun, decimalRun = "", ...others] = run.replace(/E0*/g, "").split(".");
  const hasPoint = run.includes(".");
  let whole = wholeRun.replaceAll(",", "");
  let decimals = decimalRun.replaceAll(",", "");
  // Without any 0, the digit next to the point counts as one.
  if (hasPoint && !(whole + decimals).includes("0")) {
    if (whole) whole = `${whole.slice(0, -1)}0`;
    else decimals = decimals.replace("#", "0");
  }
  const groupSize = wholeRun.includes(",") ? wholeRun.length - 1 - wholeRun.lastIndexOf(",") : 0;
  const isMalformed =
    others.length > 0 ||
    !/^#*0*$/.test(whole) ||
    !/^0*#*$/.test(decimals) ||
    wholeRun.endsWith(",") ||
    decimalRun.includes(",") ||
    exponents.length > 1 ||
    (exponents.length === 1 && !/^[^E]*[#0].*E/.test(run));
  if (isMalformed) throw invalid("is not a valid number mask");
  return {
    minWholeDigits: whole.replaceAll("#", "").length,
    maxWholeDigits: whole.length,
    minDecimals: decimals.replaceAll("#", "").length,
    maxDecimals: decimals.length,
    groupSize,
    alwaysShowsPoint: hasPoint && (!whole || !decimals),
    exponentDigits,
  };
}
