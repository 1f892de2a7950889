import { Batch } from "../../../columns/batch";
import { repeated } from "../../../columns/column";
import type { RunContext } from "../../../engine/transform";
import { inContext, InspectorError } from "../../../errors";
import { byteOrderMark, charsetNamed } from "../../../formats/charset";
import { findMisfit } from "../../../formats/delimited/misfits";
import { LineSplitter } from "../../../formats/text/line-splitter";
import { chunkDecoder, type ChunkDecoder, fileChunks } from "../../../formats/text/text-stream";
import type { ValueEnvironment } from "../../../values/field";
import type { Row, Value } from "../../../values/value";
import { isRejectable } from "../../faults";
import { Doubts } from "../files/doubts";
import { fileFacts, type FileFacts } from "../files/file-facts";
import { LineConverter } from "./line-converter";
import { LineSelection, type NumberedLine } from "./line-selection";
import { PlainLines } from "./plain-lines";
import type { TextFileOptions } from "./text-file-options";

interface OpenFile {
  readonly facts: FileFacts;
  readonly passed: Row;
  /** The lines converted so far, whether they failed or not. */
  lines: number;
  isAtLimit: boolean;
  misfit?: string;
}

export class TextFileRows {
  private readonly converter: LineConverter;
  private readonly plainLines?: PlainLines;
  private readonly selection: LineSelection;
  private readonly repeated: readonly number[];
  private file!: OpenFile;
  private lineNumber = 0;
  private written = 0;
  private previous?: Row;
  private readonly place = (): string => `${this.file.facts.name}, line ${this.lineNumber}`;

  constructor(
    private readonly options: TextFileOptions,
    environment: ValueEnvironment,
    private readonly running: RunContext,
    private readonly numberStep: number,
  ) {
    const doubts = new Doubts(running.note);
    this.converter = new LineConverter(options, environment, doubts);
    if (!running.placeRow) this.plainLines = PlainLines.for(options, this.converter, environment, doubts);
    this.selection = new LineSelection(options.layout, (line) => this.emit(line));
    this.repeated = options.columns.flatMap(({ repeats }, column) => (repeats ? [column] : []));
  }

  /** Gives the cause if the file is bad from its start, and the settings say to skip it. */
  async read(path: string, passed: Row): Promise<string | undefined> {
    let file: OpenFile | undefined;
    try {
      this.file = file = { facts: await fileFacts(path), passed, lines: 0, isAtLimit: false };
      await this.readLines(path, file);
      this.running.count("Updated");
      return undefined;
    } catch (error) {
      if (!isRejectable(error)) throw error;
      if (this.options.skipsBadFiles && !file?.lines) return error.message;
      throw file?.misfit
        ? new InspectorError(`${error.message} The file may not fit the settings. ${file.misfit}`)
        : error;
    }
  }

  private async readLines(path: string, file: OpenFile): Promise<void> {
    const { options, running, selection } = this;
    const splitter: LineSplitter = new LineSplitter(options.lines, (text) => {
      if (file.isAtLimit) return;
      running.count("Input");
      selection.accept({ text, number: splitter.lineNumber });
    });
    const placed = (action: () => void): void => {
      try {
        this.lineNumber = 0;
        action();
      } catch (error) {
        if (!(error instanceof InspectorError)) throw error;
        // What lies beyond the last wanted line does not count.
        if (file.isAtLimit || selection.isStopped) return;
        throw inContext(`${path}, line ${this.lineNumber || splitter.lineNumber}`, error);
      }
    };
    selection.startFile();
    let decoder: ChunkDecoder | undefined;
    const split = (bytes: Buffer): void => placed(() => splitter.write(decoder?.write(bytes) ?? ""));
    const plain = file.facts.size > 0n ? await this.plainLines?.open(path) : undefined;
    if (plain) {
      await using reader = plain.reader;
      this.judge(plain.head, undefined, file);
      decoder = chunkDecoder(options.charset.name);
      for await (const records of reader.records()) {
        let done = 0;
        const splitUpTo = (end: number): void => split(records.bytesOf(done, (done = end)));
        for (const { start, rows } of this.plainLines?.runsOf(records) ?? []) {
          const end = start + rows.length;
          splitUpTo(start);
          while (done < end && !(splitter.isBetweenLines && selection.isPastHeader)) splitUpTo(done + 1);
          this.emitAll(rows.slice(done - start));
          splitter.lineNumber += end - done;
          done = end;
        }
        splitUpTo(records.length);
        await running.output.flush();
      }
    } else {
      for await (const chunk of fileChunks(path, options.compression, running.note)) {
        const mark = !decoder && options.readsMarks ? byteOrderMark(chunk) : undefined;
        if (!decoder) this.judge(chunk, mark?.encoding, file);
        decoder ??= chunkDecoder(mark?.encoding ?? options.charset.name);
        split(chunk.subarray(mark?.size));
        if (file.isAtLimit) return;
        if (selection.isStopped) break;
        await running.output.flush();
      }
    }
    placed(() => {
      splitter.write(decoder?.end() ?? "");
      splitter.end();
      if (!file.isAtLimit) selection.endFile();
    });
  }

  private judge(head: Buffer, markedEncoding: string | undefined, file: OpenFile): void {
    const { syntax, layout, columns, charset, lines } = this.options;
    const { header = 0, pageLines, wraps, filters } = layout;
    if (lines.lineEnds === "mixed" && head.includes(0x0d) && !head.includes(0x0a)) {
      file.misfit =
        'Its lines end in carriage returns alone, which only the format "Unix" takes for line ends.';
    } else if (syntax && header <= 1 && !pageLines && wraps === 0 && filters.length === 0) {
      file.misfit = findMisfit(head, {
        charset: markedEncoding ? charsetNamed(markedEncoding) : charset,
        separator: syntax.separator,
        enclosure: syntax.enclosure ?? "",
        header: layout.header !== undefined,
        fields: columns.map(({ field }) => field),
      });
    }
    if (file.misfit) this.running.note(`${file.facts.name} may not fit the settings. ${file.misfit}`);
  }

  private rowNumber(lines: number, written: number): number {
    return this.options.numbersByFile ? lines : written * this.numberStep + 1;
  }

  private emitAll(values: Batch): void {
    const { file, options, written } = this;
    const [{ length }, { lines }] = [values, file];
    const added = Batch.ofRows(
      Array.from({ length: options.source.fields.length && length }, (_, place) =>
        options.source.append([], file.facts, this.rowNumber(lines + place + 1, written + place)),
      ),
    );
    const passed = file.passed.map((value) => () => repeated(value, length));
    this.running.count("Input", length);
    this.running.output.putBatch(
      Batch.ofColumns(length, [...passed, ...values.lendAll(), ...added.lendAll()]),
    );
    file.lines += length;
    this.written += length;
  }

  private emit({ text, number }: NumberedLine): void {
    const { file, options, previous } = this;
    const row: Value[] = [...file.passed];
    file.lines++;
    this.lineNumber = number;
    if (this.converter.convert(text, row, this.place)) {
      options.source.append(row, file.facts, this.rowNumber(file.lines, this.written));
      // Hop counts these positions from the row's start, fields passed through or not.
      if (previous) for (const column of this.repeated) row[column] ??= previous[column];
      this.running.placeRow?.(file.facts.name, number);
      this.running.output.put((this.previous = row));
      this.written++;
      // Hop looks at the limit after a row, so each further file still gives one.
      file.isAtLimit = options.limit > 0 && this.selection.counted >= options.limit;
    }
    this.lineNumber = 0;
  }
}
