// JSON.parse would round long numbers and reorder numeric names.
import { InspectorError, succeeds } from "../errors";

export type JsonTree<N> = null | boolean | string | N | JsonTree<N>[] | Map<string, JsonTree<N>>;

export interface JsonDocument<N> {
  readonly root: JsonTree<N>;
  /** Whether text follows the first value. Hop does not look at it. */
  readonly hasRest: boolean;
  /** The first value or name that lacks its quotes. */
  readonly bareText?: string;
}

export const JSON_STRING = /"[^"\\]*(?:\\[^][^"\\]*)*"/y;
export const ESCAPES: Readonly<Record<string, string>> = { t: "\t", n: "\n", r: "\r", f: "\f", b: "\b" };
const NUMBER = /^(-?\d+\.?\d*|-\.\d+)([eE][+-]?\d+)?$|^NaN$/;
const STRICT_WORD = /(true|false|null)(?![\p{L}\d_])|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?(?![\d.eE])/uy;
const STRICT_NAME = /[\p{L}\p{Sc}\d_@#*+-]+/uy;
/** Text without quotes, by what may end it. */
const BARE = { "": /[^]*/y, ":": /[^:]*/y, "}": /[^,}]*/y, "]": /[^,\]]*/y };
// eslint-disable-next-line no-control-regex -- Hop drops control characters in text.
const PLAIN_TEXT = { '"': /[^"\\\0-\x1f\x7f]*/y, "'": /[^'\\\0-\x1f\x7f]*/y };

const WHOLE_WORDS = new Map([
  ["null", null],
  ["true", true],
  ["false", false],
]);
const CUT_OFF = new Error("The text ends, and more is to come.");

/** The whole of a text; see `JsonReader`. */
export function readJson<N>(
  text: string,
  isLenient: boolean,
  numberOf: (text: string) => N,
  onValue?: () => void,
): JsonDocument<N> {
  const reader = new JsonReader(text, isLenient, numberOf, onValue);
  const root = isLenient || reader.peek() ? reader.readValue("", 0) : null;
  return { root, hasRest: reader.peek() !== "", bareText: reader.bareText };
}

/**
 * Hop takes names without quotes in a JSON field. JSON Input `isLenient`: single quotes, texts without quotes and
 * spare commas pass too. `onValue` hears of each value.
 */
export class JsonReader<N> {
  bareText?: string;
  /** Whether more text may be appended. Only for a lenient one. */
  isPartial = false;
  private position = 0;
  private droppedLines = 0;

  constructor(
    private text: string,
    private readonly isLenient: boolean,
    private readonly numberOf: (text: string) => N,
    private readonly onValue?: () => void,
  ) {}

  get unreadLength(): number {
    return this.text.length - this.position;
  }

  append(text: string): void {
    this.droppedLines = this.line() - 1;
    // Unlike +, this makes one flat text, which is quicker to read.
    this.text = [this.text.slice(this.position), text].join("");
    this.position = 0;
  }

  /** Undefined, with nothing read, if more text could change the result. */
  attempt<T>(read: () => T): { value: T } | undefined {
    const { position, bareText } = this;
    try {
      const value = read();
      if (!this.isCutOff) return { value };
    } catch (error) {
      if (!this.isCutOff) throw error;
    }
    [this.position, this.bareText] = [position, bareText];
    return undefined;
  }

  peek(): string {
    const { text, isLenient } = this;
    let { position } = this;
    while (position < text.length && text.charCodeAt(position) <= 0x20) {
      if (!isLenient && !" \t\r\n".includes(text[position])) break;
      position++;
    }
    return text.charAt((this.position = position));
  }

  skip(character: string): boolean {
    return this.peek() === character && ++this.position > 0;
  }

  /** With its colon. */
  readName(): string {
    let name = this.readQuoted();
    if (name === undefined) {
      if (":[]{".includes(this.peek())) this.fail();
      name = this.isLenient ? this.take(BARE[":"]).trim() : this.take(STRICT_NAME) || this.fail();
      this.bareText ??= name;
    }
    return this.skip(":") ? name : this.fail();
  }

  endMember(): void {
    const next = this.peek();
    if (next !== "," && next !== "}") this.fail();
  }

  readValue(closing: keyof typeof BARE, depth: number): JsonTree<N> {
    this.onValue?.();
    const first = this.peek();
    if (first !== "[" && first !== "{") return this.readQuoted() ?? this.readWord(closing);
    const deepest = this.isLenient ? 400 : 1000;
    if (depth >= deepest) this.fail(`it is nested more than ${deepest} deep`);
    this.position++;
    if (first === "[") {
      const items: JsonTree<N>[] = [];
      while (this.hasItem("]", items.length)) items.push(this.readValue("]", depth + 1));
      return items;
    }
    const members = new Map<string, JsonTree<N>>();
    for (; this.hasItem("}", members.size); this.endMember())
      members.set(this.readName(), this.readValue("}", depth + 1));
    return members;
  }

  private get isCutOff(): boolean {
    return this.isPartial && this.unreadLength <= 0;
  }

  /** Passes the comma before the next item, or the end of them all. */
  private hasItem(closing: string, count: number): boolean {
    if (this.isLenient) while (this.skip(",")) continue;
    if (this.skip(closing)) return false;
    return this.isLenient || count === 0 || this.skip(",") || this.fail();
  }

  private line(): number {
    const { text, position } = this;
    let line = this.droppedLines + 1;
    for (let at = text.indexOf("\n"); at >= 0 && at < position; at = text.indexOf("\n", at + 1)) line++;
    return line;
  }

  private fail(problem?: string): never {
    const { text, position } = this;
    if (this.isCutOff) throw CUT_OFF;
    if (!this.isLenient)
      throw new InspectorError(problem ?? `it is not valid JSON at position ${position + 1}`);
    problem ??= position < text.length ? `"${text[position]}" is not expected` : "the text ends";
    throw new InspectorError(`It is not valid JSON: ${problem} in line ${this.line()}.`);
  }

  private take(form: RegExp): string {
    const { text, position } = this;
    form.lastIndex = position;
    return form.test(text) ? text.slice(position, (this.position = form.lastIndex)) : "";
  }

  /** Undefined if no quote is next. */
  private readQuoted(): string | undefined {
    const quote = this.peek();
    if (quote !== '"' && (quote !== "'" || !this.isLenient)) return undefined;
    if (this.isLenient) return this.readLenientText(quote);
    const start = this.position;
    try {
      return JSON.parse(this.take(JSON_STRING)) as string;
    } catch {
      this.position = start;
      return this.fail();
    }
  }

  private readLenientText(quote: '"' | "'"): string {
    const { text } = this;
    const plain = PLAIN_TEXT[quote];
    this.position++;
    for (let result = this.take(plain); ; result += this.take(plain)) {
      const character = text[this.position++] ?? this.fail();
      if (character === quote) return result;
      if (character !== "\\") continue;
      const code = text[this.position++] ?? this.fail();
      if (code === "u" || code === "x") {
        const digits = text.slice(this.position, (this.position += code === "u" ? 4 : 2));
        result += /^[\da-f]+$/i.test(digits)
          ? String.fromCharCode(parseInt(digits, 16))
          : this.fail("an escape is broken");
      } else result += ESCAPES[code] ?? ("\\/'\"".includes(code) ? code : "");
    }
  }

  private readWord(closing: keyof typeof BARE): JsonTree<N> {
    const first = this.peek();
    if (first ? ":}]".includes(first) : closing) this.fail();
    let word = this.isLenient ? this.take(BARE[closing]) : this.take(STRICT_WORD) || this.fail();
    if (word.charCodeAt(word.length - 1) <= 0x20) word = word.replace(/[\t\n\r ]+$/, "");
    const known = first > "9" ? WHOLE_WORDS.get(word) : undefined;
    if (known !== undefined) return known;
    if (!closing && /[^ \t\r\n]/.test(this.text.charAt(this.position))) this.fail();
    if (NUMBER.test(word)) return this.numberOf(word);
    this.bareText ??= word;
    // Hop has by then begun to read it as a number.
    return word.replace(/^((?:-\d*|\d+)\.?\d*)e/, "$1E");
  }
}

export function isJson(text: string): boolean {
  return succeeds(() => JSON.parse(text));
}
