// The quick way through Text File Input: runs of plain lines become columns, straight from the file's bytes.
// All other lines take the way of `LineConverter`, to which a test holds this one.
import { totalOf } from "../../../collections";
import { Batch } from "../../../columns/batch";
import { repeated } from "../../../columns/column";
import { byteOrderMark } from "../../../formats/charset";
import { ColumnReader } from "../../../formats/delimited/column-reader";
import type { Converting } from "../../../formats/delimited/read-ahead";
import { readHead, RecordReader } from "../../../formats/delimited/record-reader";
import type { Dialect } from "../../../formats/delimited/record-scanner";
import type { Records } from "../../../formats/delimited/records";
import { isUri } from "../../../pipeline/uris";
import type { ValueEnvironment } from "../../../values/field";
import type { Doubts } from "../files/doubts";
import { type LineConverter, SURPLUS } from "./line-converter";
import type { TextFileOptions } from "./text-file-options";

/** In these, a byte below 128 is always that character. */
const BYTEWISE_CHARSETS = /^(utf-8|(us-)?ascii|iso.?8859|latin|(windows-|cp)125)/i;
/** Fewer lines between two others are not worth a batch. */
const SHORTEST_RUN = 32;

export class PlainLines {
  private readonly converting: Converting;
  private readonly readers: readonly ColumnReader[];

  private constructor(
    private readonly options: TextFileOptions,
    private readonly dialect: Dialect,
    { parsers }: LineConverter,
    environment: ValueEnvironment,
    private readonly doubts: Doubts,
  ) {
    const conversions = options.columns.map(({ field, nullIf, ifNull }) => {
      const to = { ...field, currencySymbol: undefined };
      return nullIf || ifNull ? undefined : { from: { ...to, type: "String", padded: false } as const, to };
    });
    this.converting = { conversions, environment };
    this.readers = options.columns.map(({ field }, column) => {
      const [convert, conversion] = [parsers[column], conversions[column]];
      const emptyIsNull = conversion !== undefined && convert("") === null;
      return new ColumnReader(
        field,
        column,
        { convert, conversion, emptyIsNull, blankIsEmpty: true },
        environment,
      );
    });
  }

  /** Undefined for settings under which a row depends on more than its line, or a line is not cut by single bytes. */
  static for(
    options: TextFileOptions,
    converter: LineConverter,
    environment: ValueEnvironment,
    doubts: Doubts,
  ): PlainLines | undefined {
    const { syntax, layout, columns, lines } = options;
    if (!syntax || syntax.bareIsNull || options.compression !== "none" || options.limit > 0) return undefined;
    if (layout.footer !== undefined || layout.pageLines || layout.wraps > 0 || layout.filters.length > 0)
      return undefined;
    if (columns.length === 0 || columns.some(({ repeats }) => repeats)) return undefined;
    const { separator, enclosure = "", escape = "" } = syntax;
    const marks = separator + enclosure + (escape === enclosure && !lines.enclosure ? "" : escape);
    const areDistinct = separator.length === 1 && new Set(marks).size === marks.length;
    if (!areDistinct || !/^[\t -~]+$/.test(marks) || !BYTEWISE_CHARSETS.test(options.charset.name))
      return undefined;
    const dialect: Dialect = {
      ...{ separator: Buffer.from(separator), enclosure: Buffer.from(enclosure) },
      ...{ lineBreaks: "byte", columns: columns.length },
      plainLines: { lineEnds: lines.lineEnds, escape: Buffer.from(escape).at(0) },
    };
    return new PlainLines(options, dialect, converter, environment, doubts);
  }

  /** Undefined if the file is not on this machine, or its mark names another encoding. */
  async open(path: string): Promise<{ head: Buffer; reader: RecordReader } | undefined> {
    if (isUri(path)) return undefined;
    const { charset, readsMarks } = this.options;
    const { head, size } = await readHead(path);
    const mark = readsMarks ? byteOrderMark(head) : undefined;
    if (mark && mark.encoding !== charset.name) return undefined;
    const part = { path, size, offset: mark?.size ?? 0, bytes: Infinity };
    return { head, reader: await RecordReader.open(part, this.dialect, charset, this.converting) };
  }

  /** The runs of plain lines, each with its rows, which have the error fields too. */
  runsOf(records: Records): { start: number; rows: Batch }[] {
    const { length, oddities } = records;
    const isOther = new Uint8Array(length);
    for (const [place, { count }] of oddities)
      isOther[place] = Number(count === 0 || !this.doubts.has(SURPLUS));
    const plainCount = totalOf(runsIn(isOther), "length");
    if (2 * plainCount < length - SHORTEST_RUN || records.isMisread) return [];
    const batch = Batch.ofColumns(length, [
      ...this.readers.map((reader) => reader.read(records, (_, place) => ((isOther[place] = 1), null))),
      ...this.options.errorColumns.map(({ kind }) => repeated(kind === "count" ? 0n : "", length)),
    ]);
    for (const [column, { field }] of this.options.columns.entries()) {
      const [isDoubtful, { bytes, starts, ends }] = [this.doubts.watcher(field), records.spans(column)];
      for (let place = 0; isDoubtful && place < length; place++)
        if (isDoubtful(bytes, starts[place], ends[place])) isOther[place] = 1;
    }
    return runsIn(isOther).map(({ start, length }) => ({ start, rows: batch.slice(start, start + length) }));
  }
}

function runsIn(isOther: Uint8Array): { start: number; length: number }[] {
  const runs = [];
  for (let start = 0, end; start < isOther.length; start = end + 1) {
    end = isOther.indexOf(1, start);
    if (end < 0) end = isOther.length;
    if (end - start >= SHORTEST_RUN || end === isOther.length) runs.push({ start, length: end - start });
  }
  return runs;
}
