import { isAscii, isUtf8 } from "node:buffer";
import type { Field } from "../../values/field";
import { byteOrderMark, type Charset, charsetNamed } from "../charset";

/** What a transform's settings expect of a delimited file. */
export interface Expectation {
  readonly charset: Charset;
  readonly separator: string;
  readonly enclosure: string;
  readonly header: boolean;
  readonly fields: readonly Field[];
}

const USUAL_SEPARATORS = [",", ";", "\t", "|"];
const LINES_TO_JUDGE = 50;

/** The values of one line, as Hop splits a header: it takes what follows an enclosed value for the separator. */
export function splitLine(line: string, separator: string, enclosure: string): string[] {
  const values: string[] = [];
  for (let start = 0; start <= line.length;) {
    let end = start;
    while (enclosure && line.startsWith(enclosure, end)) {
      const closing = line.indexOf(enclosure, end + enclosure.length);
      end = closing < 0 ? line.length : closing + enclosure.length;
    }
    const margin = end - start >= 2 * enclosure.length ? enclosure.length : 0;
    if (end === start) end = line.includes(separator, start) ? line.indexOf(separator, start) : line.length;
    values.push(line.slice(start + margin, end - margin));
    start = end + separator.length;
  }
  return values;
}

export function firstLines(head: Buffer, charset: Charset): string[] {
  return charset.decode(head, byteOrderMark(head)?.size).split(/\r\n?|\n/, LINES_TO_JUDGE);
}

/** The likeliest way in which a file does not fit its settings, judged by its first bytes. Changes no row. */
export function findMisfit(head: Buffer, expected: Expectation): string | undefined {
  if (head.length === 0) return undefined;
  const lines = firstLines(head, expected.charset);
  const split = (separator: string): string[][] =>
    lines.map((line) => splitLine(line, separator, expected.enclosure));
  const records = split(expected.separator);
  return (
    encodingMisfit(head, expected.charset) ??
    separatorMisfit(split, expected) ??
    headerMisfit(records, expected) ??
    decimalMisfit(records.slice(expected.header ? 1 : 0), expected.fields)
  );
}

function encodingMisfit(head: Buffer, charset: Charset): string | undefined {
  if (head.toString("latin1", 0, 4) === "PK\x03\x04") return "It is a zip archive or a workbook, not text.";
  if (head[0] === 0x1f && head[1] === 0x8b) return "It is compressed with gzip.";
  const seems = (encoding: string): string =>
    `It seems to be in ${encoding}, but the encoding is set to ${charset.name}.`;
  const marked = byteOrderMark(head)?.encoding;
  if (marked) {
    const body = head.subarray(byteOrderMark(head)?.size);
    return charsetNamed(marked).decode(body) === charset.decode(body) ? undefined : seems(marked);
  }
  if (!charset.extendsAscii) return head.includes(0) ? undefined : seems("UTF-8 or a one-byte encoding");
  if (head[0] === 0 || head[1] === 0) return seems(head[0] === 0 ? "UTF-16BE" : "UTF-16LE");
  // The head may end inside a character.
  const wholeLines = head.subarray(0, head.lastIndexOf(0x0a) + 1 || head.length);
  if (isAscii(wholeLines) || isUtf8(wholeLines) === (charset.name === "UTF-8")) return undefined;
  return seems(charset.name === "UTF-8" ? "another encoding, such as windows-1252" : "UTF-8");
}

function separatorMisfit(
  split: (separator: string) => string[][],
  expected: Expectation,
): string | undefined {
  const columns = expected.fields.length;
  const fitting = (separator: string): number =>
    split(separator).filter((values) => values.length > 1 && values.length >= columns).length;
  const present = fitting(expected.separator);
  if (columns === 1) return undefined;
  const [best] = USUAL_SEPARATORS.toSorted((a, b) => fitting(b) - fitting(a));
  if (fitting(best) <= present || split(best)[0].length < split(expected.separator)[0].length)
    return undefined;
  return `Its values seem to be separated by ${shown(best)}, but the delimiter is set to ${shown(expected.separator)}.`;
}

function shown(separator: string): string {
  return separator === "\t" ? "a tab" : `"${separator}"`;
}

function headerMisfit(records: readonly string[][], { header, fields }: Expectation): string | undefined {
  const comparable = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
  const names = fields.map(({ name }) => comparable(name));
  const namesFields = (values: readonly string[]): boolean =>
    names.every((name, column) => comparable(values[column] ?? "") === name);
  const headerLine = records.findIndex(namesFields);
  if (headerLine > 0) return `Its header seems to be in line ${headerLine + 1}, and Hop reads it as a row.`;
  if (!header)
    return headerLine === 0 ? 'It starts with a header, but "Header row present" is off.' : undefined;
  if (headerLine === 0) return undefined;

  const [first] = records;
  const fullLine = records.findIndex((values) => values.filter(Boolean).length >= fields.length);
  if (first.filter(Boolean).length <= 1 && fullLine > 0) {
    return `It seems to have a title above the header in line ${fullLine + 1}, and Hop skips only the first line.`;
  }
  const column = names.findIndex((name, index) => comparable(first[index] ?? "") !== name);
  const found = first[column] === undefined ? "has no name for" : `has "${first[column].slice(0, 60)}" in`;
  return `Its header ${found} column ${column + 1}, which Hop reads, by position, as "${fields[column].name}".`;
}

function decimalMisfit(records: readonly string[][], fields: readonly Field[]): string | undefined {
  for (const [column, { name, type, groupingSymbol = ",", decimalSymbol = "." }] of fields.entries()) {
    if ((type !== "Number" && type !== "BigNumber") || groupingSymbol === decimalSymbol) continue;
    const odd = records.find(
      (values) => /^\s*[+-]?[\d.,' ]*([.,])(\d\d?|\d{4,})\s*$/.exec(values[column])?.[1] === groupingSymbol,
    );
    if (odd) {
      return `"${odd[column]}" seems to have "${groupingSymbol}" as its decimal symbol, but in the field "${name}" that groups digits.`;
    }
  }
  return undefined;
}
