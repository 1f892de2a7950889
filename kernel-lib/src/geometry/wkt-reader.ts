import { isVertexType, Malformed, MEMBERS, PART_TYPES, PartReader, type PartType } from "./grammar";
import type { CompositePart, Dimensions, Part, Shape, VertexPart } from "./shape";

const [SPACE, OPEN, CLOSE, PLUS, COMMA, MINUS, DOT, ZERO, NINE] = Array.from(" ()+,-.09", (c) =>
  c.charCodeAt(0),
);

export const SRID_PREFIX = /\s*SRID\s*=\s*(-?\d+)\s*;/iy;
const WORD = /[a-z]{1,30}/iy;
const DIMENSION_TAG = /ZM|Z|M/iy;
const EMPTY = /EMPTY/iy;
const EXPONENT = /e[+-]?\d+/iy;
const NOT_FINITE = /NaN|[+-]?Inf(?:inity)?/iy;
const TOKEN = /[\w.+-]{1,20}|[^]/uy;

const MAX_SRID = 2 ** 31 - 1;
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const UNTAGGED_DIMENSIONS: readonly (Dimensions | undefined)[] = [undefined, undefined, "XY", "XYZ", "XYZM"];

/** Each type's name, also with its dimensions attached, as in PostGIS's POINTM. JTS writes LINEARRING. */
const TYPE_WORDS = new Map<string, { type: PartType; tag: string }>([
  ...PART_TYPES.flatMap((type) =>
    ["", "Z", "M", "ZM"].map((tag) => [type.toUpperCase() + tag, { type, tag }] as const),
  ),
  ["LINEARRING", { type: "LineString", tag: "" }],
]);

/** Reads WKT or EWKT, or throws `Malformed`. */
export function readWkt(text: string): Shape {
  return new WktReader(text).read();
}

class WktReader extends PartReader {
  /** Set by the first tag or vertex. */
  private dimensions: Dimensions | undefined;

  constructor(private readonly text: string) {
    super();
  }

  read(): Shape {
    const srid = this.srid();
    const root = this.named(1);
    this.peek();
    if (this.position < this.text.length) this.expected("the end of the text");
    return { srid, dimensions: this.dimensions ?? "XY", root };
  }

  protected fail(problem: string, place = this.position): never {
    throw new Malformed(`Malformed WKT at character ${place + 1}: ${problem}.`);
  }

  private srid(): number {
    SRID_PREFIX.lastIndex = 0;
    const prefix = SRID_PREFIX.exec(this.text);
    if (!prefix) return 0;
    const srid = Number(prefix[1]);
    if (srid > MAX_SRID) this.fail(`the SRID is larger than ${MAX_SRID}`);
    this.position = prefix[0].length;
    return Math.max(srid, 0);
  }

  private named(depth: number): Part {
    this.peek();
    const start = this.position;
    const word = this.take(WORD)?.toUpperCase() ?? "";
    const name = TYPE_WORDS.get(word);
    if (!name) {
      this.position = start;
      if (word === "SRID" && depth === 1) this.fail('expected one prefix of the form "SRID=2056;"');
      this.expected("a geometry type such as POINT or POLYGON");
    }
    const tag = name.tag || (this.peek() !== OPEN && this.take(DIMENSION_TAG)?.toUpperCase());
    if (tag) {
      const dimensions = `XY${tag}` as Dimensions;
      this.dimensions ??= dimensions;
      if (this.dimensions !== dimensions) this.fail(`${dimensions} is mixed with ${this.dimensions}`, start);
    }
    return this.body(name.type, depth);
  }

  private body(type: PartType, depth: number): Part {
    this.countPart(depth);
    if (this.peek() !== OPEN) {
      if (!this.take(EMPTY)) this.expected('"(" or EMPTY');
      return isVertexType(type) ? { type, coordinates: [] } : { type, parts: [] };
    }
    const start = this.position++;
    const part = isVertexType(type) ? this.vertexList(type, start) : this.memberList(type, depth);
    this.position++;
    return part;
  }

  private vertexList(type: VertexPart["type"], start: number): Part {
    const coordinates: number[] = [];
    do this.vertex(coordinates);
    while (type !== "Point" && this.continues());
    if (this.peek() !== CLOSE) this.expected('")"');
    return this.vertexPart(type, coordinates, this.stride, start);
  }

  private memberList(type: CompositePart["type"], depth: number): Part {
    const parent: CompositePart = { type, parts: [] };
    do {
      this.peek();
      const start = this.position;
      const member = this.member(type, depth + 1);
      this.addMember(parent, member, this.stride, start);
    } while (this.continues());
    return parent;
  }

  private member(parent: CompositePart["type"], depth: number): Part {
    const { unnamed, allowed } = MEMBERS[parent];
    if (!unnamed) return this.named(depth);
    if (this.peek() === OPEN || this.sees(EMPTY)) return this.body(unnamed, depth);
    if (allowed.length > 1) return this.named(depth);
    if (unnamed !== "Point") this.expected('"(" or EMPTY');
    // The points of a MULTIPOINT are often written without their own brackets.
    const start = this.position;
    const coordinates: number[] = [];
    this.countPart(depth);
    this.vertex(coordinates);
    return this.vertexPart("Point", coordinates, this.stride, start);
  }

  /** Steps over a comma, or stops before a closing bracket. */
  private continues(): boolean {
    const next = this.peek();
    if (next === CLOSE) return false;
    if (next !== COMMA) this.expected('"," or ")"');
    this.position++;
    return true;
  }

  private vertex(coordinates: number[]): void {
    this.countVertices(1);
    this.peek();
    const start = this.position;
    let count = 0;
    for (;;) {
      coordinates.push(this.number());
      const end = this.position;
      const next = this.peek();
      if (next === COMMA || next === CLOSE || Number.isNaN(next)) break;
      if (this.position === end) this.expected('a space, "," or ")"');
      if (++count === 4) this.expected('"," or ")"');
    }
    this.dimensions ??= UNTAGGED_DIMENSIONS[count + 1];
    if (count + 1 !== this.stride) {
      const needed = `${this.dimensions ?? "XY"} needs ${this.stride}`;
      this.fail(`a vertex has ${count === 0 ? "1 number" : `${count + 1} numbers`} where ${needed}`, start);
    }
  }

  private number(): number {
    const { text, position: start } = this;
    let position = start;
    let code = text.charCodeAt(position);
    const sign = code === MINUS ? -1 : 1;
    if (code === MINUS || code === PLUS) code = text.charCodeAt(++position);
    let mantissa = 0;
    let digits = 0;
    let digitsBeforeDot = -1;
    for (; ; code = text.charCodeAt(++position)) {
      if (code >= ZERO && code <= NINE) {
        mantissa = mantissa * 10 + (code - ZERO);
        digits++;
      } else if (code === DOT && digitsBeforeDot < 0) digitsBeforeDot = digits;
      else break;
    }
    if (digits === 0) return this.notFinite();
    this.position = position;
    const hasExponent = code > NINE && this.take(EXPONENT) !== undefined;
    const decimals = digitsBeforeDot < 0 ? 0 : digits - digitsBeforeDot;
    // Dividing two exact doubles rounds correctly, and needs no substring.
    if (!hasExponent && mantissa <= Number.MAX_SAFE_INTEGER && decimals < POWERS_OF_TEN.length) {
      return (sign * mantissa) / POWERS_OF_TEN[decimals];
    }
    return Number(text.slice(start, this.position));
  }

  private notFinite(): number {
    const word = this.take(NOT_FINITE) ?? this.expected("a number");
    if (/^n/i.test(word)) return NaN;
    return word[0] === "-" ? -Infinity : Infinity;
  }

  private get stride(): number {
    return this.dimensions?.length ?? 2;
  }

  /** Skips white space and gives the next character's code, or NaN at the end. */
  private peek(): number {
    let code = this.text.charCodeAt(this.position);
    while (code === SPACE || (code >= 9 && code <= 13)) code = this.text.charCodeAt(++this.position);
    return code;
  }

  private sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.position;
    return pattern.test(this.text);
  }

  private take(pattern: RegExp): string | undefined {
    if (!this.sees(pattern)) return undefined;
    const start = this.position;
    this.position = pattern.lastIndex;
    return this.text.slice(start, this.position);
  }

  private expected(what: string): never {
    const place = this.position;
    const token = this.take(TOKEN);
    this.fail(`expected ${what} but ${token ? `found ${JSON.stringify(token)}` : "the text ends"}`, place);
  }
}
