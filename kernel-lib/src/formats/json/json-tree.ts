import { InspectorError } from "../../errors";
import { BigDecimal } from "../../values/big-decimal";
import { doubleText } from "../../values/java-numbers";

/** Whole numbers are bigints, and a decimal of more than 18 characters keeps all its digits. */
export type Json = null | boolean | string | bigint | number | BigDecimal | Json[] | Map<string, Json>;

export interface JsonDocument {
  readonly root: Json;
  /** Whether text follows the first value. Hop does not look at it. */
  readonly hasRest: boolean;
  /** The first value or name that lacks its quotes. */
  readonly bareText?: string;
}

const DEEPEST_NESTING = 400;
const NUMBER = /^-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$/;
const KEYWORDS = new Map<string, Json>([
  ["null", null],
  ["true", true],
  ["false", false],
  ["NaN", NaN],
]);
export const ESCAPES: Readonly<Record<string, string>> = { t: "\t", n: "\n", r: "\r", f: "\f", b: "\b" };
const BARE = { root: /[^]*/y, name: /[^:]*/y, member: /[^,}]*/y, item: /[^,\]]*/y };
/* eslint-disable no-control-regex -- Hop drops control characters in text. */
const PLAIN_TEXT = { '"': /[^"\\\0-\x1f\x7f]*/y, "'": /[^'\\\0-\x1f\x7f]*/y };
const NEEDS_ESCAPE = /["\\/\0-\x1f\x7f-\x9f\u2000-\u20ff]/g;
/* eslint-enable no-control-regex */

/**
 * Reads JSON as leniently as JSON Input does: single quotes, no quotes and spare commas pass.
 * JSON.parse would also round long numbers and reorder numeric names. `onValue` hears of each one.
 */
export function readJsonDocument(text: string, onValue?: () => void): JsonDocument {
  let position = 0;
  let bareText: string | undefined;

  function fail(
    problem = position < text.length ? `"${text[position]}" is not expected` : "the text ends",
  ): never {
    let line = 1;
    for (let at = text.indexOf("\n"); at >= 0 && at < position; at = text.indexOf("\n", at + 1)) line++;
    throw new InspectorError(`It is not valid JSON: ${problem} in line ${line}.`);
  }
  function take(form: RegExp): string {
    form.lastIndex = position;
    form.test(text);
    return text.slice(position, (position = form.lastIndex));
  }
  function peek(): string {
    while (text.charCodeAt(position) <= 0x20) position++;
    return text[position] ?? "";
  }
  function readQuoted(quote: '"' | "'"): string {
    position++;
    for (let result = take(PLAIN_TEXT[quote]); ; result += take(PLAIN_TEXT[quote])) {
      const character = text[position++] ?? fail();
      if (character === quote) return result;
      if (character !== "\\") continue;
      const code = text[position++] ?? fail();
      if (code === "u" || code === "x") {
        const digits = text.slice(position, (position += code === "u" ? 4 : 2));
        result += /^[\da-f]+$/i.test(digits)
          ? String.fromCharCode(parseInt(digits, 16))
          : fail("an escape is broken");
      } else result += ESCAPES[code] ?? ("\\/'\"".includes(code) ? code : "");
    }
  }
  function readBare(form: RegExp): Json {
    const word = take(form).replace(/[\t\n\r ]+$/, "");
    if (NUMBER.test(word) && word[0] !== ".") {
      if (!/[.eE]/.test(word)) return BigInt(word);
      return word.length > 18 ? BigDecimal.parse(word) : Number(word);
    }
    const keyword = KEYWORDS.get(word);
    if (keyword !== undefined) return keyword;
    bareText ??= word;
    // Hop has by then begun to read it as a number.
    return word.replace(/^((?:-\d*|\d+)\.?\d*)e/, "$1E");
  }
  function readArray(depth: number): Json[] {
    const items: Json[] = [];
    for (position++; peek() !== "]";) {
      if (text[position] === ",") position++;
      else items.push(readValue(BARE.item, depth));
    }
    position++;
    return items;
  }
  function readObject(depth: number): Map<string, Json> {
    const members = new Map<string, Json>();
    for (position++; peek() !== "}";) {
      const first = text[position] ?? fail();
      if (first === ",") {
        position++;
        continue;
      }
      if (":[]{".includes(first)) fail();
      const isQuoted = first === '"' || first === "'";
      const name = isQuoted ? readQuoted(first) : take(BARE.name).trim();
      if (!isQuoted) bareText ??= name;
      if (peek() !== ":") fail();
      position++;
      members.set(name, readValue(BARE.member, depth));
      if (peek() !== "," && text[position] !== "}") fail();
    }
    position++;
    return members;
  }
  function readValue(bare: RegExp, depth: number): Json {
    onValue?.();
    const first = peek();
    if (first === '"' || first === "'") return readQuoted(first);
    if (first !== "[" && first !== "{")
      return (first ? ":}]".includes(first) : depth > 0) ? fail() : readBare(bare);
    if (depth >= DEEPEST_NESTING) fail(`it is nested more than ${DEEPEST_NESTING} deep`);
    return first === "[" ? readArray(depth + 1) : readObject(depth + 1);
  }

  const root = readValue(BARE.root, 0);
  return { root, hasRest: peek() !== "", bareText };
}

/** A value as the text that Hop converts. For a field of type JSON it escapes only what it must. */
export function jsonText(json: Json, escapesForWeb = true): string | null {
  if (json === null || typeof json === "string") return json;
  return typeof json === "number"
    ? doubleText(json)
    : written(json, escapesForWeb ? quotedForWeb : JSON.stringify);
}

function written(json: Json, quoted: (text: string) => string): string {
  if (typeof json === "string") return quoted(json);
  if (typeof json === "number") return Number.isFinite(json) ? doubleText(json) : "null";
  if (json instanceof BigDecimal) return json.toJavaString();
  if (Array.isArray(json)) return `[${json.map((item) => written(item, quoted)).join(",")}]`;
  if (!(json instanceof Map)) return String(json);
  return `{${Array.from(json, ([name, item]) => `${quoted(name)}:${written(item, quoted)}`).join(",")}}`;
}

/** As Hop's JSON libraries quote text: they also escape slashes and some punctuation. */
export function quotedForWeb(text: string): string {
  const escaped = text.replace(NEEDS_ESCAPE, (character) => {
    if (character === "/") return "\\/";
    if (/["\\\b\f\n\r\t]/.test(character)) return JSON.stringify(character).slice(1, -1);
    return `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  });
  return `"${escaped}"`;
}
