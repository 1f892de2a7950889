import { isUtf8 } from "node:buffer";
import type { RunContext } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import { byteOrderMark } from "../../../formats/charset";
import type { Json } from "../../../formats/json/json-tree";
import { fileChunks } from "../../../formats/text/text-stream";
import { localCopy, readWholeFile, statusOf } from "../../../formats/vfs/files";
import type { XmlElement } from "../../../pipeline/xml";
import { ConversionError } from "../../../values/convert";
import type { Field, ValueEnvironment } from "../../../values/field";
import { hopDoes } from "../../../values/releases";
import type { Row, Value } from "../../../values/value";
import { isRejectable } from "../../faults";
import { Doubts } from "../files/doubts";
import { fileFacts, type FileFacts } from "../files/file-facts";
import { statsOf } from "../files/file-list";
import type { SourceColumns } from "../files/source-columns";
import { checkCounts, type JsonColumn } from "./json-columns";
import { selectInChunks, selectInText, type Selection } from "./json-selection";

export interface JsonPlan {
  readonly settings: XmlElement;
  readonly columns: readonly JsonColumn[];
  readonly source: SourceColumns;
  readonly inputFields: readonly Field[];
  /** The position of the field that holds the JSON or names its file, or -1. */
  readonly sourceIndex: number;
  readonly removesSource: boolean;
  readonly isTyped: boolean;
  readonly handlesErrors: boolean;
  readonly keepsNullRows: boolean;
  readonly environment: ValueEnvironment;
}

/** A larger file is streamed, which takes a second reading. */
export const SMALL_FILE_BYTES = 8 * 1024 * 1024;
const NOT_UTF_8 = "It is not in UTF-8, which is all that Hop reads.";

export class JsonRows {
  /** The incoming row that the next rows start with. */
  row?: Row;
  private facts?: FileFacts;
  private count = 0;
  private previous?: readonly Value[];
  private endsWithSkippedFile = false;
  private readonly doubts: Doubts;
  private readonly limit: number;
  private readonly ignoresEmpty: boolean;
  private readonly ignoresMissing: boolean;

  constructor(
    private readonly plan: JsonPlan,
    private readonly running: RunContext,
  ) {
    this.doubts = new Doubts(running.note);
    this.limit = plan.settings.integer("limit", 0);
    this.ignoresEmpty = plan.settings.flag("IsIgnoreEmptyFile");
    this.ignoresMissing = plan.settings.flag("ignoreMissingPath");
  }

  get isFull(): boolean {
    return this.limit > 0 && this.count >= this.limit;
  }

  async readFile(path: string): Promise<void> {
    this.endsWithSkippedFile = false;
    if (!(await statsOf(path))) {
      this.reject(path ? `${path} does not exist.` : "The file name in the row is empty.");
      return this.readText(null, path);
    }
    if (await this.streamFile(path)) return;
    const bytes = await readWholeFile(path);
    if (bytes.length === 0) {
      if (!this.ignoresEmpty) throw new InspectorError(`${path} is empty, and "Ignore empty file" is off.`);
      this.endsWithSkippedFile = true;
      return;
    }
    this.facts = await fileFacts(path);
    const mark = byteOrderMark(bytes);
    const misfit = mark
      ? `It starts with a byte-order mark (${mark.encoding}), so Hop takes all of it for one text. Save it as UTF-8 without one.`
      : !isUtf8(bytes) || bytes.subarray(0, 2).includes(0)
        ? NOT_UTF_8
        : undefined;
    if (misfit) this.running.note(`${path}: ${misfit}`);
    return this.readText(bytes.toString(), path, misfit);
  }

  async finish(): Promise<void> {
    if (!this.endsWithSkippedFile || this.isFull || !hopDoes(this.plan.environment, "rowForEmptyJson"))
      return;
    this.row = undefined;
    await this.emit([], 0, 1, "");
  }

  async readText(text: string | null, place: string, misfit?: string): Promise<void> {
    if (!text && this.ignoresEmpty && !this.plan.isTyped) return this.emit([], 0, 1, place);
    let selection: Selection;
    try {
      selection = this.checked(selectInText(this.plan.columns, text ?? "{}"));
    } catch (error) {
      return this.rejectDocument(error, place, misfit);
    }
    return this.emitAll(selection, place, misfit);
  }

  /** False if the file is to be read whole. */
  private async streamFile(path: string): Promise<boolean> {
    const file = await localCopy(path);
    if (((await statusOf(file))?.size ?? 0) <= SMALL_FILE_BYTES) return false;
    const { signal, note } = this.running;
    async function* chunks(): AsyncGenerator<Buffer> {
      for await (const bytes of fileChunks(file)) {
        signal.throwIfAborted();
        yield bytes;
      }
    }
    this.facts = await fileFacts(path);
    let selection;
    try {
      selection = await selectInChunks(this.plan.columns, chunks);
      if (!selection) return false;
      if (!selection.isUtf8) note(`${path}: ${NOT_UTF_8}`);
      this.checked(selection);
    } catch (error) {
      signal.throwIfAborted();
      this.rejectDocument(error, path);
      return true;
    }
    await this.emitAll(selection, path, selection.isUtf8 ? undefined : NOT_UTF_8);
    return true;
  }

  private checked(selection: Selection): Selection {
    const { columns, isTyped } = this.plan;
    const { isNull, counts, hasValues } = selection;
    if (isNull && !isTyped) throw new InspectorError("It holds only null.");
    checkCounts(
      columns,
      counts,
      (column) => !this.ignoresMissing && (isTyped ? counts[column] === 0 : !hasValues[column]),
    );
    return selection;
  }

  private rejectDocument(error: unknown, place: string, misfit?: string): void {
    if (!isRejectable(error)) throw error;
    this.reject(`${place}: ${error.message}${misfit ? ` ${misfit}` : ""}`);
  }

  private async emitAll(selection: Selection, place: string, misfit?: string): Promise<void> {
    const { hasRest, bareText, counts, hasValues, batches } = selection;
    if (hasRest)
      this.doubt(
        "rest",
        `${place} has more after its first value, as JSON Lines have. Hop reads only the first.`,
      );
    if (bareText && !misfit)
      this.doubt(
        "bare",
        `${place} is not strict JSON: Hop takes ${JSON.stringify(bareText.slice(0, 60))} for text.`,
      );
    for (const [index, { path, hint }] of this.plan.columns.entries()) {
      if (this.facts && !misfit && !hint && !hasValues[index])
        this.doubt(path.text, `${place}: the path "${path.text}" finds no value.`);
    }
    const total = Math.max(0, ...counts);
    // Where no path finds anything, there is one row of nulls.
    if (total === 0) return this.emit([], 0, 1, place);
    let done = 0;
    for await (const selected of batches) {
      const count = Math.max(...selected.map(({ length }) => length));
      if (count > 0) await this.emit(selected, done, total, place);
      done += count;
      if (this.isFull) return;
    }
  }

  reject(description: string): void {
    const { handlesErrors, settings } = this.plan;
    if (!handlesErrors) throw new InspectorError(description);
    const field = (this.row && settings.text("valueField")) ?? null;
    this.running.output.reject(this.row ?? [], { description, field, code: "JsonInput001" });
    this.forgetLoneRow();
  }

  private doubt(kind: string, sentence: string): void {
    this.doubts.once(kind, () => sentence);
  }

  /** The rows after the first `done` of the document's `total`. */
  private async emit(selected: readonly Json[][], done: number, total: number, place: string): Promise<void> {
    const { columns, inputFields, sourceIndex, removesSource, source, keepsNullRows, isTyped } = this.plan;
    const { output } = this.running;
    const count = Math.max(1, ...selected.map(({ length }) => length));
    for (let index = 0; index < count && !this.isFull; index++) {
      const found = columns.map((_, column) => selected[column]?.[index] ?? null);
      if (total > 1 && !keepsNullRows && !isTyped && found.every((json) => json === null)) continue;
      try {
        const values = columns.map(({ convert, repeats, field }, column) => {
          const isNullNode = isTyped && selected[column]?.[index] === null;
          const json =
            isNullNode && hopDoes(this.plan.environment, "jsonNullAsText") ? "null" : found[column];
          const { environment } = this.plan;
          const mayBeEmpty =
            json === null && environment.emptyStringDiffersFromNull && field.type === "String";
          if (mayBeEmpty && !hopDoes(environment, "jsonNullAsEmpty"))
            return (repeats && this.previous?.[column]) || null;
          if (typeof json === "string") this.doubts.checkNumber(json, field, () => place);
          return convert(json) ?? (repeats ? this.previous?.[column] : null) ?? null;
        });
        this.previous = values;
        const passed = this.row ?? inputFields.map(() => null);
        const row = [...(removesSource ? passed.toSpliced(sourceIndex, 1) : passed), ...values];
        this.running.count("Input");
        output.put(source.append(row, this.facts, ++this.count));
        this.forgetLoneRow();
      } catch (error) {
        if (!(error instanceof ConversionError)) throw error;
        this.reject(`${place}, item ${done + index + 1}: ${error.message}`);
      }
      if (output.full) await output.flush();
    }
  }

  /** With files from the settings, only the first row keeps the values of the row that came in. */
  private forgetLoneRow(): void {
    if (this.plan.sourceIndex < 0) this.row = undefined;
  }
}
