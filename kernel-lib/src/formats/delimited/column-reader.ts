import { type Column, ValueColumn } from "../../columns/column";
import { PackedColumn } from "../../columns/packed-column";
import { Spans } from "../../columns/spans";
import { TextColumn } from "../../columns/text-column";
import type { Field, ValueEnvironment } from "../../values/field";
import { type Conversion, plainReader } from "../../values/from-text";
import { PACKINGS, type PlainReader } from "../../values/packing";
import { isSpace } from "../../values/text";
import type { Value } from "../../values/value";
import type { Records } from "./records";

/** Hears of a cell that could not be converted, and gives what stands in its place. */
export type OnFailure = (error: unknown, place: number, text: string) => Value;

/** How a reader makes values of one column's texts. */
export interface ColumnRules {
  convert(text: string): Value;
  /** What `convert` does with an ordinary text. Without it, each text goes through `convert`. */
  readonly conversion?: Conversion;
  readonly emptyIsNull: boolean;
  /** A text of spaces loses them, whatever the trim type. */
  readonly blankIsEmpty?: boolean;
}

/** Converts one column of a delimited file to its field's type. */
export class ColumnReader {
  private readonly plain?: PlainReader;

  constructor(
    private readonly field: Field,
    private readonly column: number,
    private readonly rules: ColumnRules,
    environment: ValueEnvironment,
  ) {
    const { conversion } = rules;
    this.plain = conversion && plainReader(conversion.from, conversion.to, environment);
  }

  read(records: Records, onFailure: OnFailure): Column {
    const { column, field, plain, rules } = this;
    const valueOf = (text: string | null, place: number): Value => {
      if (text === null || (text === "" && rules.emptyIsNull)) return null;
      try {
        return rules.convert(text);
      } catch (error) {
        return onFailure(error, place, text);
      }
    };
    if (plain && records.charset.extendsAscii)
      return this.packed(records, plain, (place) => valueOf(records.text(column, place), place));
    const keepsBytes = field.type === "String" && rules.conversion && records.isUtf8(column);
    const texts = keepsBytes && this.trimmed(records.spans(column));
    return texts ? new TextColumn(texts) : new ValueColumn(records.texts(column).map(valueOf));
  }

  private packed(records: Records, plain: PlainReader, valueAt: (place: number) => Value): Column {
    const { type } = this.field;
    const { starts, ends } = records.spans(this.column);
    const { numbers, extras } = records.plainValues(this.column, plain);
    return new PackedColumn(type, numbers, PACKINGS[type]?.extraOf && extras).completed((place) =>
      starts[place] === ends[place] && this.rules.emptyIsNull ? null : valueAt(place),
    );
  }

  /** Undefined if a text may start or end in a space beyond ASCII. */
  private trimmed(spans: Spans): Spans | undefined {
    const { bytes } = spans;
    const { trim = "none" } = this.field;
    const { blankIsEmpty = false } = this.rules;
    const [trimsLeft, trimsRight] = [trim === "left" || trim === "both", trim === "right" || trim === "both"];
    const { starts, ends } = Spans.bounds(spans.length);
    for (let place = 0; place < starts.length; place++) {
      let start = spans.starts[place];
      let end = spans.ends[place];
      if (start === end && this.rules.emptyIsNull) start = end = -1;
      if (trimsLeft) while (start < end && isSpace(bytes[start])) start++;
      if (trimsRight) while (end > start && isSpace(bytes[end - 1])) end--;
      if (
        end - start >= 3 &&
        ((trimsLeft && mayStartSpace(bytes[start])) || (trimsRight && mayStartSpace(bytes[end - 3])))
      )
        return undefined;
      if (blankIsEmpty && start < end) {
        let at = start;
        while (at < end && isSpace(bytes[at])) at++;
        if (at === end) end = start;
        else if (mayStartSpace(bytes[at])) return undefined;
      }
      starts[place] = start;
      ends[place] = end;
    }
    return new Spans(bytes, starts, ends);
  }
}

function mayStartSpace(byte: number): boolean {
  return byte >= 0xe1 && byte <= 0xe3;
}
