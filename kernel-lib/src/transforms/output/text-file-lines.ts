import type { Batch } from "../../columns/batch";
import type { Column } from "../../columns/column";
import { PackedColumn } from "../../columns/packed-column";
import type { Spans, SpanWriter } from "../../columns/spans";
import { LazyColumn, TextColumn } from "../../columns/text-column";
import { InspectorError, unlessFaulty } from "../../errors";
import { type Charset, charsetNamed } from "../../formats/charset";
import { type ByteText, encodeText, LineFormat } from "../../formats/delimited/line-format";
import { isReformatted, reformatter } from "../../formats/stored-text";
import { countText } from "../../protocol/labels";
import { nullTest } from "../../values/compare";
import { textFormatter } from "../../values/convert";
import { type Field, isNumericType, type ValueEnvironment } from "../../values/field";
import { javaLocale } from "../../values/locale";
import { PLAIN_BYTES, type PlainWriter } from "../../values/plain-writers";
import { fitToLength, trimText } from "../../values/text";
import { plainWriter } from "../../values/to-text";
import { converted, LazyValue, usable, type Value } from "../../values/value";
import { javaText } from "../fields/value-text";
import type { Column as ListedColumn, TextFileOptions } from "./text-file-options";

export interface PlacedColumn extends Omit<ListedColumn, "format"> {
  readonly index: number;
  /** The field as it comes in, and with the column's format. */
  readonly input: Field;
  readonly field: Field;
}

/** `source` holds the bytes that a lazily read value had in its file. */
type ValueWriter = (value: Value, source: ByteText | undefined) => ByteText;

type QuickWriter = (place: number, line: SpanWriter) => boolean;

/** Telling what lazy conversion changes takes each value's format, which it is there to spare. */
const COMPARED_LINES = 10_000;
/** A database gives an unlimited text a length beyond this. */
const LONGEST_PADDING = 500_000_000;

/** The bytes of Text File Output's lines. */
export class TextFileLines {
  readonly header: ByteText;
  readonly ending: ByteText;
  private readonly charset: Charset;
  private readonly format: LineFormat;
  private readonly writers: readonly ValueWriter[];
  private readonly rereaders: readonly ((cell: Value) => Value)[];
  private readonly plainWriters: readonly (PlainWriter | undefined)[];
  private lineCount = 0;

  constructor(
    private readonly columns: readonly PlacedColumn[],
    private readonly options: TextFileOptions,
    private readonly environment: ValueEnvironment,
    private readonly note: (text: string) => void,
  ) {
    this.charset = charsetNamed(options.encoding);
    this.format = new LineFormat({ ...options, charset: this.charset });
    this.header = this.format.line(columns.map((column) => this.heading(column)));
    this.ending = options.endingLine.trim() ? encodeText(options.endingLine, this.charset) : "";
    this.writers = columns.map((column) => this.cellWriter(column));
    this.plainWriters = columns.map(({ field }) =>
      charsetNamed(field.encoding).extendsAscii ? plainWriter(field, environment) : undefined,
    );
    this.rereaders = columns.map(({ input, field }) => reformatter(input, field, environment));
  }

  /** Gives what writes the line of one of the batch's rows. */
  enter(batch: Batch): (place: number, line: SpanWriter) => void {
    const { separator, lineEnd } = this.format;
    const columns = this.columns.map(({ index }) => batch.column(index));
    const quick = columns.map((column, position) => this.quickWriter(column, position));
    return (place, line) => {
      const compares = this.lineCount++ < COMPARED_LINES;
      const start = line.size;
      try {
        for (let position = 0; position < columns.length; position++) {
          if (position > 0) line.appendLatin1(separator);
          const isCompared = compares && columns[position] instanceof LazyColumn;
          if (!isCompared && quick[position]?.(place, line)) continue;
          const cell = quick[position] ? columns[position].at(place) : columns[position].values[place];
          line.appendLatin1(
            cell instanceof LazyValue
              ? this.lazyText(cell, position, compares)
              : this.writers[position](usable(cell, this.columns[position].input), undefined),
          );
        }
      } catch (error) {
        line.size = start;
        throw error;
      }
      line.appendLatin1(lineEnd);
    };
  }

  /** For the cells that need no JavaScript value. It gives false for any other. */
  private quickWriter(column: Column, position: number): QuickWriter | undefined {
    if (column instanceof LazyColumn) return this.quickLazyWriter(column, position);
    const { field } = this.columns[position];
    const { fastDump, enclosesAllText } = this.options;
    const write = this.plainWriters[position];
    if (write && !fastDump && column instanceof PackedColumn && column.type === field.type) {
      const { numbers, extras } = column;
      return (place, line) => {
        if (Number.isNaN(numbers[place])) return false;
        line.reserve(PLAIN_BYTES);
        const end = write(numbers[place], extras ? extras[place] : 0, line.bytes, line.size);
        if (end >= 0) line.size = end;
        return end >= 0;
      };
    }
    const isAsItIs = field.type === "String" && !field.trim && !enclosesAllText;
    if (!isAsItIs || fastDump || this.charset.name !== "UTF-8" || !(column instanceof TextColumn))
      return undefined;
    const copy = this.copier(column.spans);
    if (field.length === undefined) return copy;
    const isPlain = !field.lazy && !/ /.test(this.format.separator + this.format.enclosure);
    return isPlain && field.length <= LONGEST_PADDING ? padding(copy, column.spans, field.length) : undefined;
  }

  private quickLazyWriter(column: LazyColumn, position: number): QuickWriter | undefined {
    const placed = this.columns[position];
    const { input, field, nullText } = placed;
    const { fastDump, enclosesAllText } = this.options;
    if (nullText !== undefined || isReformatted(input, field)) return undefined;
    if (field.type !== "String")
      return fastDump || keepsSourceFormat(placed, this.environment)
        ? this.copier(column.source)
        : this.quickWriter(column.converted, position);
    if (fastDump || keepsSourceText(field)) return enclosesAllText ? undefined : this.copier(column.source);
    return charsetNamed(field.encoding).name === "UTF-8"
      ? this.quickWriter(column.converted, position)
      : undefined;
  }

  /** For bytes that need no enclosure. */
  private copier(spans: Spans): QuickWriter {
    const [separator, enclosure] = [this.format.separator, this.format.enclosure].map((text) =>
      text.charCodeAt(0),
    );
    return (place, line) => {
      const { bytes, starts, ends } = spans;
      for (let at = starts[place]; at < ends[place]; at++)
        if (bytes[at] === separator || bytes[at] === enclosure) return false;
      if (starts[place] < ends[place]) line.appendSpan(spans, place);
      return starts[place] < ends[place];
    };
  }

  private lazyText(cell: LazyValue, position: number, compares: boolean): ByteText {
    const write = this.writers[position];
    const bytes = write(converted(this.rereaders[position](cell)), cell.bytes);
    if (compares && bytes !== unlessFaulty(() => write(cell.value, undefined)))
      this.environment.onLazyEffect?.(
        this.columns[position].input,
        "writes it as it was read, not by its format",
      );
    return bytes;
  }

  private heading({ name, field }: PlacedColumn): ByteText {
    const { enclosesAllText, enclosesWhereNeeded } = this.options;
    const encloses =
      (enclosesAllText && field.type === "String") ||
      (enclosesWhereNeeded && this.format.needsEnclosure(encodeText(name, charsetNamed("UTF-8"))));
    const bytes = encodeText(name, this.charset);
    return encloses ? this.format.encloseAsIs(bytes) : bytes;
  }

  private cellWriter(column: PlacedColumn): ValueWriter {
    const { field, nullText } = column;
    const { format, options } = this;
    const isText = field.type === "String";
    const write = options.fastDump
      ? this.dumper(column)
      : isText
        ? this.textWriter(column)
        : this.valueWriter(column);
    const isNull = nullTest(field, this.environment);
    const nullBytes = nullText === undefined ? undefined : encodeText(nullText, this.charset);
    const alwaysEncloses = options.enclosesAllText && !options.padded;
    return (value, source) => {
      const bytes = nullBytes !== undefined && isNull(value) ? nullBytes : write(value, source);
      const encloses =
        isText && bytes && (alwaysEncloses || (options.enclosesWhereNeeded && format.needsEnclosure(bytes)));
      return encloses ? format.enclose(bytes) : bytes;
    };
  }

  private dumper({ field }: PlacedColumn): ValueWriter {
    const textOf = javaText(field, this.environment);
    return (value, source) => source ?? binaryText(value) ?? encodeText(textOf(value) ?? "", this.charset);
  }

  /** Text with a length is always cut or padded to it, whatever "Right pad fields" says. */
  private textWriter({ input, field }: PlacedColumn): ValueWriter {
    const { name, length, trim, padded } = field;
    const fieldCharset = charsetNamed(field.encoding);
    const space = encodeText(" ", this.charset);
    const noteCut = (): void =>
      this.note(`Text in "${name}" is longer than the field's length of ${length}, and is cut in the file.`);
    const copiesSource = keepsSourceText(field);
    // Hop takes untrimmed lazy text to be in the output's encoding already.
    const rereadsSource = !trim && !input.trim;
    return (value, source) => {
      if (source !== undefined && copiesSource) return source;
      if (value === null && !(padded && length)) return "";
      const read =
        source !== undefined && rereadsSource
          ? fieldCharset.decode(Buffer.from(source, "latin1"))
          : String(value ?? "");
      // Null and lazy text are padded before they are trimmed and encoded, other text afterwards.
      const padsFirst = padded && length && (value === null || field.lazy);
      const text = trimText(padsFirst ? fitToLength(trimText(read, trim), length) : read, trim);
      if (padsFirst && trimText(read, trim).length > length) noteCut();
      if (length === undefined) return encodeText(text, this.charset);
      if (length > LONGEST_PADDING) {
        throw new InspectorError(
          `Hop pads "${name}" to its length of ${countText(length)} characters, and runs out of memory. List the fields, without a length.`,
        );
      }
      if (text.length <= length) return encodeText(text, this.charset) + space.repeat(length - text.length);
      noteCut();
      return encodeText(text.slice(0, length), fieldCharset);
    };
  }

  /** Without a list of fields, Hop writes these in their field's encoding, not in the file's. */
  private valueWriter(column: PlacedColumn): ValueWriter {
    const { field } = column;
    const format = textFormatter({ ...field, padded: undefined }, this.environment);
    const charset = charsetNamed(field.encoding);
    const copiesSource = keepsSourceFormat(column, this.environment);
    const lazyBlank =
      field.padded && isNumericType(field.type) && field.type !== "BigNumber"
        ? " ".repeat(field.length ?? 0)
        : "";
    return (value, source) => {
      if (source !== undefined && copiesSource) return source;
      if (value === null) return source === undefined ? "" : encodeText(lazyBlank, charset);
      return binaryText(value) ?? encodeText(format(value) ?? "", charset);
    };
  }
}

function binaryText(value: Value): ByteText | undefined {
  return ArrayBuffer.isView(value) ? Buffer.from(value).toString("latin1") : undefined;
}

/** Leaves a text that has to be cut to the general way. */
function padding(copy: QuickWriter, { bytes, starts, ends }: Spans, length: number): QuickWriter {
  return (place, line) => {
    let missing = length;
    // Java counts two for a character of four bytes.
    for (let at = starts[place]; at < ends[place]; at++)
      if ((bytes[at] & 0xc0) !== 0x80) missing -= bytes[at] >= 0xf0 ? 2 : 1;
    if (missing < 0 || !copy(place, line)) return false;
    line.reserve(missing);
    while (missing-- > 0) line.bytes[line.size++] = 0x20;
    return true;
  };
}

function keepsSourceText({ trim, length, encoding }: Field): boolean {
  return !trim && length === undefined && !encoding;
}

/** Whether Hop finds the format unchanged since the file was read, and so copies the text from there. */
function keepsSourceFormat(
  { input, field: output, lacksGrouping }: PlacedColumn,
  { locale }: ValueEnvironment,
): boolean {
  if (output.trim || (input.trim && (input.encoding !== output.encoding || !hasFormat(output)))) return false;
  if (!hasFormat(output)) return true;
  if ((output.mask ?? "") !== input.storageMask) return false;
  if (!isNumericType(output.type)) return true;
  const { decimal, currency } = javaLocale(locale).symbols;
  // Hop looks at the new currency and rounding only if the encoding stays the same.
  const { currencySymbol = currency, rounding = "half_even" } =
    input.encoding === output.encoding ? output : input;
  return (
    output.type !== "Integer" &&
    !lacksGrouping &&
    currencySymbol === currency &&
    Boolean(output.mask) &&
    output.length === undefined &&
    output.precision === undefined &&
    output.groupingSymbol === input.groupingSymbol &&
    (output.decimalSymbol ?? decimal) === (input.decimalSymbol ?? decimal) &&
    rounding === "half_even"
  );
}

function hasFormat({ type }: Field): boolean {
  return isNumericType(type) || type === "Date" || type === "Timestamp";
}
