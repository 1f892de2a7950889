import { InspectorError } from "../../../errors";
import { lineValues } from "../../../formats/text/line-values";
import { ConversionError, textParser } from "../../../values/convert";
import type { ValueEnvironment } from "../../../values/field";
import type { Value } from "../../../values/value";
import type { Doubts } from "../files/doubts";
import type { TextFileOptions } from "./text-file-options";

export const SURPLUS = "there are more values than fields, and the rest is dropped";

/** Turns a line into the values of the fields, followed by those of the error fields. */
export class LineConverter {
  readonly parsers: readonly ((text: string | null) => Value)[];

  constructor(
    private readonly options: TextFileOptions,
    environment: ValueEnvironment,
    private readonly doubts: Doubts,
  ) {
    const bareIsNull = options.syntax?.bareIsNull ?? false;
    this.parsers = options.columns.map(({ field, nullIf, ifNull }) => {
      const parse = textParser({ ...field, currencySymbol: undefined }, environment, { nullIf, ifNull });
      const emptyIsNull = field.type === "String" && !environment.emptyStringDiffersFromNull && !bareIsNull;
      return (text) => {
        if (text === null && bareIsNull) return null;
        return parse(text === nullIf || (text === "" && emptyIsNull) ? null : text);
      };
    });
  }

  /** Adds them to `row`. False for a line that is skipped for an error. */
  convert(line: string, row: Value[], place: () => string): boolean {
    const { columns, ignoresErrors, skipsBadLines, errorColumns } = this.options;
    const texts = this.split(line, place);
    const failures: ConversionError[] = [];
    const failedNames: string[] = [];
    for (let column = 0; column < columns.length; column++) {
      const { field } = columns[column];
      const text = texts[column] ?? null;
      try {
        row.push(this.parsers[column](text));
        if (text !== null && field.type !== "String") this.doubts.checkNumber(text, field, place);
      } catch (error) {
        if (!(error instanceof ConversionError)) throw error;
        if (!ignoresErrors) throw new InspectorError(error.message);
        this.doubts.once(
          "ignored",
          () => `${place()}: ${error.message} This is the first error that Hop ignores.`,
        );
        if (skipsBadLines) return false;
        row.push(null);
        failures.push(error);
        failedNames.push(field.name);
      }
    }
    for (const { kind } of errorColumns) {
      if (kind === "count") row.push(BigInt(failures.length));
      else
        row.push(
          kind === "fields" ? failedNames.join("\t") : failures.map(({ message }) => message).join("\n"),
        );
    }
    return true;
  }

  private split(line: string, place: () => string): (string | null)[] {
    const { syntax, columns, widthsInBytes, charset } = this.options;
    const report = (oddity: string): void =>
      this.doubts.once(oddity, () => `${place()} is the first where ${oddity}.`);
    if (line.includes("\ufffd"))
      report(`the text is not all ${charset.name}; the file may have another encoding`);
    if (!syntax) {
      const bytes = widthsInBytes ? charset.encode(line) : undefined;
      return columns.map(({ position, field: { length } }) => {
        if (position < 0 || length === undefined) return "";
        return bytes
          ? charset.decode(bytes.subarray(position, position + length))
          : line.slice(position, position + length);
      });
    }
    const values = lineValues(line, syntax, report);
    if (values.length < columns.length) report("there are fewer values than fields, and the rest is null");
    else if (values.length > columns.length && values.slice(columns.length).some(Boolean)) report(SURPLUS);
    return values;
  }
}
