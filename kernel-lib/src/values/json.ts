// JSON as Hop's Jackson reads and writes it.
import { Refusal } from "../errors";
import { BigDecimal } from "./big-decimal";
import { doubleText } from "./java-numbers";
import { type JsonTree, readJson } from "./json-reader";
import { compareNaturally } from "./text";

class JsonNumber {
  constructor(readonly text: string) {}
}

type Json = JsonTree<JsonNumber>;

const treeOf = (text: string): Json => readJson(text, false, (number) => new JsonNumber(number)).root;

export function jsonOfText(text: string): string {
  return JSON.stringify(text).replace(/\\(?:u(....)|.)/g, (escape, hex?: string) => {
    if (!hex) return escape;
    return hex.startsWith("d") ? String.fromCharCode(parseInt(hex, 16)) : `\\u${hex.toUpperCase()}`;
  });
}

function compact(json: Json, numberText: (text: string) => string, sortsNames = false): string {
  const write = (item: Json): string => compact(item, numberText, sortsNames);
  if (json instanceof JsonNumber) return numberText(json.text);
  if (Array.isArray(json)) return `[${json.map(write).join(",")}]`;
  if (!(json instanceof Map)) return typeof json === "string" ? jsonOfText(json) : String(json);
  const members = sortsNames ? sortedMembers(json) : [...json];
  return `{${members.map(([name, item]) => `${jsonOfText(name)}:${write(item)}`).join(",")}}`;
}

function sortedMembers(object: Map<string, Json>): [string, Json][] {
  return [...object].sort(([a], [b]) => compareNaturally(a, b));
}

export function jsonOfDouble(value: number): string {
  return Number.isFinite(value) ? doubleText(value) : `"${value}"`;
}

/** The value of a JSON field: compact, with whole numbers exact and other numbers as doubles. */
export function parseJson(text: string): string {
  if (!/[^ \t\r\n]/.test(text))
    throw new Refusal(
      "Blank text as JSON is not supported: Hop shows it as null, but compares it as another value.",
    );
  return compact(treeOf(text), (number) =>
    /[.eE]/.test(number) ? jsonOfDouble(Number(number)) : number.replace(/^-0/, "0"),
  );
}

/** An object's members, each as JSON. Undefined for any other value. */
export function jsonMembers(text: string): [string, string][] | undefined {
  const json = treeOf(text);
  return json instanceof Map ? [...json].map(([name, item]) => [name, compact(item, String)]) : undefined;
}

/** How Hop writes a JSON field as text. */
export function prettyJson(text: string): string {
  function write(json: Json, indent: string): string {
    if (Array.isArray(json))
      return json.length ? `[ ${json.map((item) => write(item, indent)).join(", ")} ]` : "[ ]";
    if (!(json instanceof Map)) return compact(json, String);
    const inner = `${indent}  `;
    const members = [...json].map(([name, item]) => `\n${inner}${jsonOfText(name)} : ${write(item, inner)}`);
    return members.length ? `{${members.join(",")}\n${indent}}` : "{ }";
  }
  return write(treeOf(text), "");
}

/** The same for texts that `compareJson` finds equal. */
export function jsonKey(text: string): string {
  return compact(treeOf(text), (number) => BigDecimal.parse(number).stripTrailingZeros().toString(), true);
}

export function compareJson(a: string, b: string): number {
  if (/"(-?Infinity|NaN)"/.test(a + b))
    throw new Refusal("Comparing JSON with an infinite number is not supported.");
  return a === b ? 0 : compareTrees(treeOf(a), treeOf(b));
}

function rankOf(json: Json): number {
  if (json === null) return 0;
  if (typeof json !== "object") return typeof json === "string" ? 1 : 3;
  return json instanceof JsonNumber ? 2 : Array.isArray(json) ? 4 : 5;
}

/** By kind, then by size, then item by item. */
function compareTrees(a: Json, b: Json): number {
  if (a instanceof Map && b instanceof Map) return compareTrees(sortedMembers(a), sortedMembers(b));
  if (a instanceof JsonNumber && b instanceof JsonNumber)
    return BigDecimal.parse(a.text).compare(BigDecimal.parse(b.text));
  if (Array.isArray(a) && Array.isArray(b)) {
    let order = Math.sign(a.length - b.length);
    for (let index = 0; order === 0 && index < a.length; index++) order = compareTrees(a[index], b[index]);
    return order;
  }
  return Math.sign(rankOf(a) - rankOf(b)) || compareNaturally(String(a), String(b));
}
