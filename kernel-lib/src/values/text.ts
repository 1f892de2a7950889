import type { TrimType } from "./field";

/** Java's whitespace, which leaves out the no-break spaces. */
export function isSpace(code: number): boolean {
  if (code <= 0x20) return code >= 0x1c || (code >= 0x09 && code <= 0x0d);
  return (
    code >= 0x1680 &&
    /[\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000]/.test(String.fromCharCode(code))
  );
}

export function trimText(text: string, trim: TrimType | undefined, trims = isSpace): string {
  if (trim === undefined || trim === "none") return text;
  let start = 0;
  let end = text.length;
  if (trim !== "right") while (start < end && trims(text.charCodeAt(start))) start++;
  if (trim !== "left") while (end > start && trims(text.charCodeAt(end - 1))) end--;
  return text.slice(start, end);
}

/** Java's String.trim, which also drops control characters. */
export function trimControls(text: string): string {
  return trimText(text, "both", (code) => code <= 0x20);
}

export function isBlank(text: string): boolean {
  for (let index = 0; index < text.length; index++) if (!isSpace(text.charCodeAt(index))) return false;
  return true;
}

/** Pads with spaces, or cuts. */
export function fitToLength(text: string, length: number): string {
  return text.padEnd(length).slice(0, length);
}

/** Every other text is false in Hop. */
export function isTrueText(text: string): boolean {
  return text.length <= 4 && /^(y|yes|true|1)$/.test(foldCase(text));
}

/** Folds case one character at a time, as Java does when it ignores case: ß stays ß. */
export function foldCase(text: string): string {
  // In Latin-1 only the micro sign folds to something else than its lower case.
  return /[\u00b5\u0100-\uffff]/.test(text) ? Array.from(text, foldCharacter).join("") : text.toLowerCase();
}

function foldCharacter(character: string): string {
  if (character === "İ") return "i";
  const upper = character.toUpperCase();
  return (upper.length === character.length ? upper : character).toLowerCase();
}

/** Java's String.compareToIgnoreCase, as a sign. */
export function compareIgnoringCase(left: string, right: string): number {
  return compareFolded(foldCase(left), foldCase(right));
}

const SURROGATE = /[\ud800-\udfff]/;

/** By code points. */
export function compareFolded(a: string, b: string): number {
  if (!SURROGATE.test(a) && !SURROGATE.test(b)) return compareNaturally(a, b);
  if (a === b) return 0;
  let index = 0;
  while (a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return (a.codePointAt(index) ?? -1) < (b.codePointAt(index) ?? -1) ? -1 : 1;
}

/** The natural order of primitives; for strings that is Java's, by UTF-16 units. */
export function compareNaturally<T extends string | number | bigint | boolean>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The value of a decimal digit of any script, or -1. */
export function digitValue(code: number): number {
  if (code >= 0x30 && code <= 0x39) return code - 0x30;
  if (!(code >= 0x660) || !isUnicodeDigit(code)) return -1;
  let zero = code;
  while (isUnicodeDigit(zero - 1)) zero--;
  return (code - zero) % 10;
}

function isUnicodeDigit(code: number): boolean {
  return /\p{Nd}/u.test(String.fromCharCode(code));
}

/** A pattern that matches just this text. Node has RegExp.escape only from version 24. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** V8 copies shorter slices of a string. A longer one keeps the whole string in memory. */
export const COPIED_SLICE = 13;

export const isSameName = (a = "", b = ""): boolean => a.toLowerCase() === b.toLowerCase();
