// What String operations, the Calculator and scripts do to text.

/** Only these languages have case rules of their own in Java. */
const hasOwnCase = (locale: string): boolean => /^(tr|az|lt)\b/.test(locale);

export function upperCase(text: string, locale: string): string {
  return hasOwnCase(locale) ? text.toLocaleUpperCase(locale) : text.toUpperCase();
}

export function lowerCase(text: string, locale: string): string {
  return hasOwnCase(locale) ? text.toLocaleLowerCase(locale) : text.toLowerCase();
}

export function capitalizeWords(text: string, locale: string): string {
  return lowerCase(text, locale).replace(/(?<=^|[ _,:;-])./gu, titleCase);
}

/** Digraphs have a title form, and Georgian has capitals that never start a word. */
function titleCase(letter: string): string {
  if ("ǆǉǌǳ".includes(letter)) return String.fromCharCode(letter.charCodeAt(0) - 1);
  const upper = letter.toUpperCase();
  return upper.length === letter.length && !/\p{Script=Georgian}/u.test(letter) ? upper : letter;
}

/** Hop looks at UTF-16 units, and so misses the digits that take two. */
const DIGITS = /(?=[\0-\uffff])\p{Nd}/gu;

export function onlyDigits(text: string): string | null {
  return text ? (text.match(DIGITS) ?? []).join("") : null;
}

export function withoutDigits(text: string): string | null {
  return text ? text.replace(DIGITS, "") : null;
}

export function withoutLineBreaks(text: string): string {
  return text.replace(/[\r\n]/g, "");
}

/** The filler is cut at the far end from the text. */
export function pad(text: string, side: "left" | "right", filler: string, length: number): string {
  const missing = length - text.length;
  if (missing <= 0 || !filler) return text;
  if (side === "right") return text.padEnd(length, filler);
  return filler.repeat(Math.ceil(missing / filler.length)).slice(-missing) + text;
}
