import { type Allocate, allocateOwn } from "../columns/arena";
import { type Column, ValueColumn } from "../columns/column";
import { PackedColumn } from "../columns/packed-column";
import { isAscii, type Spans, SpanWriter } from "../columns/spans";
import { LazyColumn, TextColumn } from "../columns/text-column";
import { valueText } from "../values/cell-text";
import { DecimalReader } from "../values/numbers/plain-number";
import { converted, type ConvertedValue, LazyValue, type Value } from "../values/value";

/**
 * Hop can write a lazily read value as it stood in its file, so a replay needs that text too. Each lazy field
 * has a column for it: null if it is the value's plain spelling, otherwise one of these marks.
 */
const [TEXT_FOLLOWS, HAS_NONE] = ["=", "-"];

type SourceCell = string | null;

export function sourceCells(column: Column, allocate: Allocate = allocateOwn): Spans | SourceCell[] {
  if (!(column instanceof LazyColumn)) return column.values.map(sourceCell);
  const { bytes, starts, ends } = column.source;
  const isPlain = plainTest(column);
  const [hasNone, textFollows] = Buffer.from(HAS_NONE + TEXT_FOLLOWS);
  const writer = new SpanWriter(column.length, column.source.contentSize + column.length, allocate);
  for (let place = 0; place < column.length; place++) {
    const start = starts[place];
    const end = ends[place];
    if (start >= 0 && (isPlain(place, start, end) ?? sourceCell(column.at(place)) === null)) {
      writer.skipRow();
      continue;
    }
    writer.push(start < 0 ? hasNone : textFollows);
    if (isAscii(bytes, start, end)) writer.appendSpan(column.source, place);
    else {
      // Each byte is stored as the character of that code.
      for (let at = start; at < end; at++) {
        if (bytes[at] >= 0x80) writer.push(0xc0 | (bytes[at] >> 6));
        writer.push(bytes[at] < 0x80 ? bytes[at] : bytes[at] & 0xbf);
      }
    }
    writer.endRow();
  }
  return writer.spans;
}

/** Whether a cell's bytes are its value's plain spelling, where that shows without making the value. */
function plainTest({
  source: { bytes },
  converted: column,
}: LazyColumn): (place: number, start: number, end: number) => boolean | undefined {
  if (column instanceof TextColumn) {
    const { spans } = column;
    // A text is the same bytes, unless it was trimmed or came in another encoding.
    return (place, start, end) =>
      spans.bytes === bytes && spans.starts[place] === start && spans.ends[place] === end
        ? isAscii(bytes, start, end)
        : undefined;
  }
  if (!(column instanceof PackedColumn)) return () => undefined;
  const { numbers, type } = column;
  const reader = new DecimalReader("Number", ".");
  return (place, start, end) => {
    const number = numbers[place];
    if (Number.isNaN(number)) return start === end;
    if (type === "Boolean") return end - start < 4 ? false : undefined;
    if (type !== "Integer" && type !== "Number") return false;
    if (end - start > 15 || Math.abs(number) < 1e-6) return undefined;
    if (reader.read(bytes, start, end) !== number) return false;
    const first = number < 0 ? start + 1 : start;
    const hasWholePart = bytes[first] === 0x30 ? bytes[first + 1] === 0x2e : bytes[first] !== 0x2e;
    return hasWholePart && bytes[end - 1] !== 0x2e && (reader.extra === 0 || bytes[end - 1] !== 0x30);
  };
}

function sourceCell(value: Value): SourceCell {
  if (!(value instanceof LazyValue)) return HAS_NONE;
  return value.bytes === plainSpelling(value.value) ? null : TEXT_FOLLOWS + value.bytes;
}

export function withSources({ values }: Column, sources: Spans): Column {
  return new ValueColumn(
    sources.texts("utf8").map((cell, place) => withSource(converted(values[place]), cell)),
  );
}

function withSource(value: ConvertedValue, cell: SourceCell): Value {
  if (cell === HAS_NONE && value === null) return null;
  // A cache of version 1 may lack the text of a value.
  return new LazyValue(value, cell?.slice(1) || (plainSpelling(value) ?? valueText(value, "UTC") ?? ""));
}

function plainSpelling(value: Value): string | undefined {
  if (value === null) return "";
  return typeof value === "object" ? undefined : String(value);
}
