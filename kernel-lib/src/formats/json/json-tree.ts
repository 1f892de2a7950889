import { BigDecimal } from "../../values/big-decimal";
import { doubleText } from "../../values/java-numbers";
import { type JsonDocument, type JsonTree, readJson } from "../../values/json-reader";

export type JsonNumber = bigint | number | BigDecimal;
export type Json = JsonTree<JsonNumber>;

/** Whole numbers are bigints, and a decimal of more than 18 characters keeps all its digits. */
export function numberOf(text: string): JsonNumber {
  if (!/[.eEN]/.test(text)) return BigInt(text);
  return text.length > 18 ? BigDecimal.parse(text) : Number(text);
}

/** As JSON Input reads it. */
export function readJsonDocument(text: string, onValue?: () => void): JsonDocument<JsonNumber> {
  return readJson(text, true, numberOf, onValue);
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

// eslint-disable-next-line no-control-regex -- These are what it escapes.
const NEEDS_ESCAPE = /["\\/\0-\x1f\x7f-\x9f\u2000-\u20ff]/g;

/** As Hop's JSON libraries quote text: they also escape slashes and some punctuation. */
export function quotedForWeb(text: string): string {
  const escaped = text.replace(NEEDS_ESCAPE, (character) => {
    if (character === "/") return "\\/";
    if (/["\\\b\f\n\r\t]/.test(character)) return JSON.stringify(character).slice(1, -1);
    return `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  });
  return `"${escaped}"`;
}
