import { Refusal } from "../../errors";
import { BigDecimal } from "../../values/big-decimal";
import { compareIgnoringCase, trimControls } from "../../values/text";

/** What a formula works with. Null is a blank cell. */
export type Cell = number | string | boolean | null;

/** An error value such as #N/A. It is thrown, and becomes null unless a function tests for it. */
export class CellError extends Error {
  constructor(
    name: string,
    readonly number: number,
  ) {
    super(name);
  }
}

export const CELL_ERRORS = ["#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"].map(
  (name, index) => new CellError(name, index + 1),
);
export const DIVISION_BY_ZERO = CELL_ERRORS[1];
export const BAD_VALUE = CELL_ERRORS[2];
export const BAD_NUMBER = CELL_ERRORS[5];
export const NOT_AVAILABLE = CELL_ERRORS[6];

export function raise(error: Error): never {
  throw error;
}

export function orError<T>(compute: () => T): T | CellError {
  try {
    return compute();
  } catch (error) {
    if (error instanceof CellError) return error;
    throw error;
  }
}

export const finite = (value: number): number => (Number.isFinite(value) ? value : raise(BAD_NUMBER));

export const LONGEST_CELL = 32_767;
const NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
export const DATE_OR_TIME =
  /^(\d{4} )?\d+(:\d|\/\d|[ -](jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)(?![a-z]))/i;

export function numberIn(text: string): number | undefined {
  const trimmed = trimControls(text);
  return NUMBER.test(trimmed) ? Number(trimmed) : undefined;
}

export function asNumber(cell: Cell): number {
  if (typeof cell !== "string") return Number(cell);
  if (DATE_OR_TIME.test(cell))
    throw new Refusal(`Calculating with a date or time in text, such as "${cell}", is not supported.`);
  return numberIn(cell) ?? raise(BAD_VALUE);
}

/** Java's cast to int. */
export const toInt = (value: number): number => Math.min(Math.max(value, -(2 ** 31)), 2 ** 31 - 1) | 0;
export const asInteger = (cell: Cell): number => toInt(Math.floor(asNumber(cell)));

export function asBoolean(cell: Cell): boolean {
  if (typeof cell !== "string") return Boolean(cell);
  return /^true$/i.test(cell) || (!/^false$/i.test(cell) && raise(BAD_VALUE));
}

export function asText(cell: Cell): string {
  if (typeof cell === "number") return numberText(cell);
  return typeof cell === "boolean" ? (cell ? "TRUE" : "FALSE") : (cell ?? "");
}

const DIGITS = 15;
const LONGEST_PLAIN = 20;

/** As a spreadsheet shows it: 15 digits, with an exponent if it would be long without. */
function numberText(value: number): string {
  if (Number.isInteger(value) && Math.abs(value) < 1e15) return Object.is(value, -0) ? "-0" : String(value);
  const [mantissa, power] = value.toExponential(DIGITS - 1).split("e");
  const exponent = Number(power);
  const shown = BigDecimal.parse(mantissa)
    .round(Math.abs(exponent) > 98 ? DIGITS - 1 : DIGITS)
    .stripTrailingZeros();
  const length = exponent < 0 ? 1 - exponent + shown.precision : exponent + 1;
  if (length <= LONGEST_PLAIN) {
    const scale = shown.scale - exponent;
    return new BigDecimal(shown.unscaled, scale).setScale(Math.max(scale, 0)).toString();
  }
  return `${shown.toString()}E${power[0]}${power.slice(1).padStart(2, "0")}`;
}

/** The digits that a spreadsheet shows, which POI multiplies, divides and rounds. */
export const shownDigits = (value: number): BigDecimal =>
  BigDecimal.shortOf(value) ?? BigDecimal.parse(numberText(finite(value)));

const RANKS: Record<string, number> = { number: 0, string: 1, boolean: 2 };
const blankLike = (cell: Cell): Cell =>
  typeof cell === "string" ? "" : typeof cell === "number" ? 0 : false;

/** Numbers come before texts, and those before booleans. Case and digits past the 15th do not count. */
export function compareCells(left: Cell, right: Cell): number {
  const [a, b] = [left ?? blankLike(right), right ?? blankLike(left)];
  if (typeof a !== typeof b) return RANKS[typeof a] - RANKS[typeof b];
  if (typeof a === "string") return compareIgnoringCase(a, b as string);
  const [x, y] = [Number(a), Number(b)];
  if (x === y) return Number(Object.is(y, -0)) - Number(Object.is(x, -0));
  const isClose = Math.abs(x - y) < Math.abs(x) * 1e-13;
  return isClose && x.toExponential(DIGITS - 1) === y.toExponential(DIGITS - 1) ? 0 : x - y;
}
