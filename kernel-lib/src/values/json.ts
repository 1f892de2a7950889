// JSON as Hop's Jackson reads and writes it. JSON.parse would round long integers and reorder numeric keys.
import { InspectorError } from "../errors";
import { BigDecimal } from "./big-decimal";
import { doubleText } from "./java-numbers";
import { compareNaturally } from "./text";

class JsonNumber {
  constructor(readonly text: string) {}
}

type Json = null | boolean | string | JsonNumber | Json[] | Map<string, Json>;

const DEEPEST_NESTING = 1000;
const BLANKS = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?(?![\d.eE])/y;
const KEYWORD = /(?:true|false|null)(?![\p{L}\d_])/uy;
const BARE_NAME = /[\p{L}\p{Sc}\d_@#*+-]+/uy;

/** Takes names without quotes, and ignores what follows the first value. */
function readJson(text: string): Json {
  let position = 0;

  function fail(): never {
    throw new InspectorError(`it is not valid JSON at position ${position + 1}`);
  }
  function take(form: RegExp): string | undefined {
    form.lastIndex = position;
    const found = form.exec(text)?.[0];
    position += found?.length ?? 0;
    return found;
  }
  function skip(character: string): boolean {
    take(BLANKS);
    if (text[position] !== character) return false;
    position++;
    return true;
  }
  function readString(): string {
    const start = position - 1;
    while (position < text.length && text[position] !== '"') position += text[position] === "\\" ? 2 : 1;
    try {
      return JSON.parse(text.slice(start, ++position)) as string;
    } catch {
      position = start;
      return fail();
    }
  }
  function readItems<T>(close: string, readItem: () => T): T[] {
    const items: T[] = [];
    if (skip(close)) return items;
    do items.push(readItem());
    while (skip(","));
    return skip(close) ? items : fail();
  }
  function readMember(depth: number): [string, Json] {
    const name = skip('"') ? readString() : (take(BARE_NAME) ?? fail());
    return skip(":") ? [name, readValue(depth)] : fail();
  }
  function readValue(depth: number): Json {
    if (depth > DEEPEST_NESTING) throw new InspectorError(`it is nested more than ${DEEPEST_NESTING} deep`);
    if (skip('"')) return readString();
    if (skip("[")) return readItems("]", () => readValue(depth + 1));
    if (skip("{")) return new Map(readItems("}", () => readMember(depth + 1)));
    const keyword = take(KEYWORD);
    if (keyword) return keyword === "null" ? null : keyword === "true";
    const number = take(NUMBER) ?? fail();
    return depth > 0 || position === text.length || take(BLANKS) ? new JsonNumber(number) : fail();
  }

  take(BLANKS);
  return position === text.length ? null : readValue(0);
}

function quoted(text: string): string {
  return JSON.stringify(text).replace(/\\(?:u(....)|.)/g, (escape, hex?: string) => {
    if (!hex) return escape;
    return hex.startsWith("d") ? String.fromCharCode(parseInt(hex, 16)) : `\\u${hex.toUpperCase()}`;
  });
}

function compact(json: Json, numberText: (text: string) => string, sortsNames = false): string {
  const write = (item: Json): string => compact(item, numberText, sortsNames);
  if (json instanceof JsonNumber) return numberText(json.text);
  if (Array.isArray(json)) return `[${json.map(write).join(",")}]`;
  if (!(json instanceof Map)) return typeof json === "string" ? quoted(json) : String(json);
  const members = sortsNames ? sortedMembers(json) : [...json];
  return `{${members.map(([name, item]) => `${quoted(name)}:${write(item)}`).join(",")}}`;
}

function sortedMembers(object: Map<string, Json>): [string, Json][] {
  return [...object].sort(([a], [b]) => compareNaturally(a, b));
}

export function jsonOfDouble(value: number): string {
  return Number.isFinite(value) ? doubleText(value) : `"${value}"`;
}

/** The value of a JSON field: compact, with whole numbers exact and other numbers as doubles. */
export function parseJson(text: string): string {
  return compact(readJson(text), (number) =>
    /[.eE]/.test(number) ? jsonOfDouble(Number(number)) : number.replace(/^-0/, "0"),
  );
}

/** How Hop writes a JSON field as text. */
export function prettyJson(text: string): string {
  function write(json: Json, indent: string): string {
    if (Array.isArray(json))
      return json.length ? `[ ${json.map((item) => write(item, indent)).join(", ")} ]` : "[ ]";
    if (!(json instanceof Map)) return compact(json, String);
    const inner = `${indent}  `;
    const members = [...json].map(([name, item]) => `\n${inner}${quoted(name)} : ${write(item, inner)}`);
    return members.length ? `{${members.join(",")}\n${indent}}` : "{ }";
  }
  return write(readJson(text), "");
}

/** The same for texts that `compareJson` finds equal. */
export function jsonKey(text: string): string {
  return compact(readJson(text), (number) => BigDecimal.parse(number).stripTrailingZeros().toString(), true);
}

export function compareJson(a: string, b: string): number {
  return a === b ? 0 : compareTrees(readJson(a), readJson(b));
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
