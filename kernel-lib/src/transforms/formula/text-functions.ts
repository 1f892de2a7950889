import { InspectorError, Refusal } from "../../errors";
import { trimControls } from "../../values/text";
import {
  asBoolean,
  asInteger,
  asNumber,
  asText,
  BAD_VALUE,
  type Cell,
  CellError,
  DATE_OR_TIME,
  LONGEST_CELL,
  numberIn,
  orError,
  raise,
  toInt,
} from "./cells";
import { type Functions, MOST_ARGUMENTS, of, ofExpressions } from "./expression";
import { itself } from "./operators";

const atLeast = (lowest: number, value: number): number => (value < lowest ? raise(BAD_VALUE) : value);

function find(wanted: string, text: string, start = 1): number {
  return atLeast(1, text.indexOf(wanted, atLeast(1, start) - 1) + 1);
}

function substitute(text: string, old: string, replacement: string, occurrence?: number): string {
  if (occurrence !== undefined) atLeast(1, occurrence);
  let count = 0;
  if (old === "") return text;
  return text.replaceAll(old, () => (occurrence === undefined || ++count === occurrence ? replacement : old));
}

function repeat(text: string, times: number): string {
  const count = toInt(times);
  if (count < 0) throw new InspectorError(`Hop's REPT fails on a count of ${count}.`);
  return count * text.length > LONGEST_CELL ? raise(BAD_VALUE) : text.repeat(count);
}

/** Unlike arithmetic, VALUE reads a dollar sign, thousands and percent. */
function valueOf(cell: Cell): number {
  if (cell === null) return 0;
  const text = asText(cell);
  const match =
    /^ *(?:\$ *)?([+-]?) *(?:\$ *)?(\d+(?:,\d{3,})*(?:\.\d*)?(?:e[+-]?\d+)?|\.\d+) *(%?) *$/i.exec(text);
  if (match) return numberIn(match[1] + match[2].replaceAll(",", ""))! / (match[3] ? 100 : 1);
  if (!DATE_OR_TIME.test(text) && !/^[ $+-]*[\d.,]+(e[+-]?\d+)?[ %]*$/i.test(text)) throw BAD_VALUE;
  if (/^\d+(,\d\d?|\.\d+,\d+)$/.test(text)) throw BAD_VALUE;
  throw new Refusal(`VALUE is not supported for a text such as "${text}".`);
}

const concatenation = ofExpressions([1, MOST_ARGUMENTS], (args, cells) =>
  args.map((arg) => asText(arg.value(cells))).join(""),
);

export const TEXT_FUNCTIONS: Functions = {
  CONCATENATE: concatenation,
  CONCAT: concatenation,
  TEXTJOIN: ofExpressions([3, MOST_ARGUMENTS], (args, cells) => {
    const [separator, skipsEmpty] = [
      asText(args[0].value(cells)),
      asBoolean(
        args[1].value(cells) ??
          raise(new InspectorError("Hop's TEXTJOIN fails on a null as its second argument.")),
      ),
    ];
    const parts = args.slice(2).map((arg) => arg.value(cells));
    return parts
      .map(asText)
      .filter((part) => part !== "" || !skipsEmpty)
      .join(separator);
  }),
  LEN: of([asText], (text) => text.length),
  LOWER: of([asText], (text) => text.toLowerCase()),
  UPPER: of([asText], (text) => text.toUpperCase()),
  PROPER: of([asText], (text) =>
    text.replace(/[^]/g, (letter, at: number) =>
      /\p{L}/u.test(text[at - 1] ?? "") ? letter.toLowerCase() : letter.toUpperCase(),
    ),
  ),
  TRIM: of([asText], (text) => trimControls(text).replace(/ +/g, " ")),
  CLEAN: of([asText], (text) => text.replace(/[^ -\uffff]/g, "")),
  EXACT: of([asText, asText], (a, b) => a === b),
  LEFT: of([asText, asInteger], (text, count = 1) => text.slice(0, atLeast(0, count)), 1),
  RIGHT: of([asText, asInteger], (text, count = 1) => text.substring(text.length - atLeast(0, count)), 1),
  MID: of([asText, asInteger, asInteger], (text, start, count) =>
    text.slice(atLeast(1, start) - 1).slice(0, atLeast(0, count)),
  ),
  REPLACE: of(
    [asText, asInteger, asInteger, asText],
    (text, start, count, replacement) =>
      text.slice(0, atLeast(1, start) - 1) + replacement + text.slice(start - 1 + atLeast(0, count)),
  ),
  SUBSTITUTE: of([asText, asText, asText, asInteger], substitute, 1),
  FIND: of([asText, asText, asInteger], find, 1),
  SEARCH: of(
    [asText, asText, asInteger],
    (wanted, text, start) => find(wanted.toUpperCase(), text.toUpperCase(), start),
    1,
  ),
  REPT: ofExpressions([2, 2], ([text, times], cells) => {
    const repeated = asText(text.value(cells));
    const count = orError(() => times.value(cells));
    if (count instanceof CellError)
      throw new InspectorError(`Hop's REPT fails on a count of ${count.message}.`);
    return repeat(repeated, asNumber(count));
  }),
  CHAR: of([asInteger], (code) => (code > 255 ? raise(BAD_VALUE) : String.fromCharCode(atLeast(0, code)))),
  // POI gives the number as a text.
  CODE: of([asText], (text) => (text ? String(text.charCodeAt(0)) : raise(BAD_VALUE))),
  T: of([itself], (cell) => (typeof cell === "string" ? cell : "")),
  VALUE: of([valueOf], (value) => value),
};
