import { Batch, type ColumnSource } from "../../columns/batch";
import { type Column, repeated } from "../../columns/column";
import { PackedColumn } from "../../columns/packed-column";
import { LazyColumn } from "../../columns/text-column";
import type { RunContext } from "../../engine/transform";
import { inContext, InspectorError } from "../../errors";
import { ColumnReader } from "../../formats/delimited/column-reader";
import type { Converting } from "../../formats/delimited/read-ahead";
import type { Oddity, Records } from "../../formats/delimited/records";
import { storedConversion, storedTextReader } from "../../formats/stored-text";
import type { Field, ValueEnvironment } from "../../values/field";
import { ConversionError, converted, LazyValue, type Row, Unconverted } from "../../values/value";
import type { CsvOptions } from "./csv-input-options";

/** One file as it is being read. */
export interface CsvFile {
  /** As the settings or the incoming row gave it. */
  readonly name: string;
  readonly path: string;
  /** A sentence on how it does not fit the settings. */
  readonly misfit?: string;
  rowNumber: number;
}

interface Failure {
  readonly field: Field;
  readonly reason: string;
  /** One that no error hop takes. */
  readonly fatal?: unknown;
}

const ALL_EMPTY = "every value is empty";

/** Turns the records of CSV File Input into rows, rejected rows and notes. */
export class CsvRowBuilder {
  private readonly readers: readonly ColumnReader[];
  private readonly noted = new Set<string | Field>();
  private readonly misread: string;

  constructor(
    private readonly options: CsvOptions,
    private readonly handlesErrors: boolean,
    private readonly context: RunContext,
    private readonly environment: ValueEnvironment,
  ) {
    this.misread = `the text is not all ${options.charset.name}; the file may have another encoding`;
    const emptyIsNull = !environment.emptyStringDiffersFromNull;
    this.readers = options.fields.map((field, column) => {
      const convert = storedTextReader(field, environment, (exact) => {
        if (this.noted.has(field)) return;
        this.noted.add(field);
        context.note(
          `Hop rounds ${exact.toString()} in the BigNumber field "${field.name}" to about 16 digits, and so do these rows. Give the field a length to keep all digits.`,
        );
      });
      return new ColumnReader(
        field,
        column,
        { convert, conversion: storedConversion(field), emptyIsNull },
        environment,
      );
    });
  }

  /** Where no row can be rejected, their places need no values. */
  private get onlyPlaces(): boolean {
    return this.context.placeRow !== undefined && !this.handlesErrors;
  }

  /** What may be converted ahead. */
  get converting(): Converting {
    const { fields, dialect, charset } = this.options;
    return {
      conversions:
        charset.extendsAscii && !this.onlyPlaces
          ? fields.slice(0, dialect.columns).map(storedConversion)
          : [],
      environment: this.environment,
    };
  }

  emit(records: Records, file: CsvFile): void {
    if (this.onlyPlaces) return this.place(records, file);
    const failures = new Map<number, Failure[]>();
    const { fields, dialect } = this.options;
    const columns = fields.map((_, column) =>
      column < dialect.columns
        ? this.column(records, column, file, failures)
        : repeated(null, records.length),
    );
    const batch = Batch.ofColumns(records.length, [...columns, ...this.addedColumns(records.length, file)]);
    const misreadAt = file.misfit ? undefined : this.firstMisread(records);
    const special = new Set([...failures.keys(), ...records.oddities.keys(), ...this.blankPlaces(records)]);
    if (misreadAt !== undefined) special.add(misreadAt);

    const rejected = new Set<number>();
    let end = records.length;
    try {
      for (const place of [...special].sort((a, b) => a - b)) {
        end = place + 1;
        rejected.add(place);
        const noteOnce = (oddity: string): void => {
          if (this.noted.has(oddity)) return;
          this.noted.add(oddity);
          this.context.note(
            `${records.where(place)} is the first where ${oddity}.${file.misfit ? ` ${file.misfit}` : ""}`,
          );
        };
        if (place === misreadAt) noteOnce(this.misread);
        if (this.passes(() => batch.row(place), records.oddities.get(place), failures.get(place), noteOnce))
          rejected.delete(place);
      }
      end = records.length;
    } finally {
      this.context.count("Input", end);
      const kept = rejected.size > 0 && [...Array(end).keys()].filter((place) => !rejected.has(place));
      this.context.output.putBatch(kept ? batch.take(kept) : batch);
    }
    if (this.context.placeRow) this.place(records, file, rejected);
  }

  private place(records: Records, { path }: CsvFile, rejected?: ReadonlySet<number>): void {
    for (let place = 0; place < records.length; place++)
      if (!rejected?.has(place)) this.context.placeRow?.(path, records.line(place));
  }

  private column(
    records: Records,
    column: number,
    { misfit }: CsvFile,
    failures: Map<number, Failure[]>,
  ): ColumnSource {
    const field = this.options.fields[column];
    const isDeferred = this.options.lazy && !this.handlesErrors;
    const read = (): Column =>
      this.readers[column].read(records, (error, place, text) => {
        const isFatal = !(error instanceof ConversionError);
        if (isFatal && isDeferred) throw inContext(records.where(place), error);
        const reason = `${records.where(place)}: ${(error as Error).message}${misfit ? ` The file may not fit the settings. ${misfit}` : ""}`;
        if (isFatal || !this.options.lazy) {
          failures.set(place, [...(failures.get(place) ?? []), { field, reason, fatal: isFatal && error }]);
          return null;
        }
        if (this.handlesErrors)
          this.environment.onLazyEffect?.(field, "passes bad values on, and not to the error hop");
        return new Unconverted(text, reason);
      });
    return this.options.lazy ? new LazyColumn(records.spans(column), isDeferred ? read : read()) : read();
  }

  private addedColumns(length: number, file: CsvFile): Column[] {
    const { addedFileName, addedRowNumber, lazy } = this.options;
    const name = lazy ? new LazyValue(file.name, Buffer.from(file.name).toString("latin1")) : file.name;
    const numbers = addedRowNumber && new Float64Array(length).map(() => ++file.rowNumber);
    return [
      ...(addedFileName ? [repeated(name, length)] : []),
      ...(numbers ? [new PackedColumn("Integer", numbers)] : []),
    ];
  }

  private firstMisread(records: Records): number | undefined {
    if (this.noted.has(this.misread)) return undefined;
    const places = Array.from({ length: this.options.dialect.columns }, (_, column) =>
      records.isUtf8(column) ? -1 : records.texts(column).findIndex((text) => text?.includes("\ufffd")),
    ).filter((place) => place >= 0);
    return places.length > 0 ? Math.min(...places) : undefined;
  }

  /** The records whose every value may be empty. */
  private blankPlaces(records: Records): number[] {
    let places: number[] | undefined = this.noted.has(ALL_EMPTY) ? [] : undefined;
    for (let column = 0; column < this.options.dialect.columns && places?.length !== 0; column++) {
      const { bytes, starts, ends } = records.spans(column);
      const isBlank = (place: number): boolean =>
        starts[place] === ends[place] || bytes[starts[place]] <= 0x20;
      const found: number[] = places?.filter(isBlank) ?? [];
      if (!places) for (let place = 0; place < records.length; place++) if (isBlank(place)) found.push(place);
      places = found;
    }
    return places ?? [];
  }

  /** Judges a record that is not plainly in order. False if it went to the error hop. */
  private passes(
    row: () => Row,
    oddity: Oddity | undefined,
    failures: readonly Failure[] | undefined,
    noteOnce: (oddity: string) => void,
  ): boolean {
    const { columns } = this.options.dialect;
    const fatal = failures?.find((failure) => failure.fatal)?.fatal;
    if (fatal) throw fatal;
    if (oddity?.unclosed) noteOnce("an enclosure is never closed, so its value takes the rest of the file");
    else if (oddity?.ending === "surplus")
      noteOnce("there are more values than fields, and the rest is dropped");
    else if (oddity && oddity.count < columns)
      noteOnce("there are fewer values than fields, and the rest is null");
    else if (
      !failures &&
      !this.noted.has(ALL_EMPTY) &&
      row()
        .slice(0, columns)
        .every((value) => converted(value) === null)
    )
      noteOnce(ALL_EMPTY);

    if (!failures) return true;
    // Hop overlooks bad values in a last line that is cut short.
    if (oddity?.ending === "cut") {
      this.context.note(`${failures[0].reason} Hop makes it null, because the file ends in mid-line.`);
      return true;
    }
    if (!this.handlesErrors) throw new InspectorError(failures[0].reason);
    this.context.output.reject(row(), {
      count: failures.length,
      description: failures.map(({ reason }) => reason).join(", "),
      field: failures.map(({ field }) => typeLabel(field)).join(", "),
      code: "CSVINPUT001",
    });
    return false;
  }
}

/** What Hop reports in place of a bad field's name. */
function typeLabel({ type, length = 0, precision = 0 }: Field): string {
  const isDecimal = type === "Number" || type === "BigNumber";
  const sizes = isDecimal && precision > 0 ? `(${length}, ${precision})` : `(${length})`;
  return `${type}${length > 0 && (isDecimal || type === "Integer") ? sizes : ""}<binary-string>`;
}
