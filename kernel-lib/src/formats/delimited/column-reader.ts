import { type Column, ValueColumn } from "../../columns/column";
import { PackedColumn } from "../../columns/packed-column";
import { Spans } from "../../columns/spans";
import { TextColumn } from "../../columns/text-column";
import type { BigDecimal } from "../../values/big-decimal";
import type { Field, ValueEnvironment } from "../../values/field";
import { PACKINGS, type PlainReader } from "../../values/packing";
import { isSpace } from "../../values/text";
import type { Value } from "../../values/value";
import { storedPlainReader, storedTextReader } from "../stored-text";
import type { Records } from "./records";

/** Hears of a cell that could not be converted, and gives what stands in its place. */
export type OnFailure = (error: unknown, place: number, text: string) => Value;

/** Converts one column of a delimited file to its field's type. */
export class ColumnReader {
  private readonly convert: (text: string) => Value;
  private readonly plain?: PlainReader;
  private readonly emptyValue: Value;

  constructor(
    private readonly field: Field,
    private readonly column: number,
    environment: ValueEnvironment,
    onRounding: (exact: BigDecimal) => void,
  ) {
    this.convert = storedTextReader(field, environment, onRounding);
    this.plain = storedPlainReader(field, environment);
    this.emptyValue = environment.emptyStringDiffersFromNull ? this.convert("") : null;
  }

  read(records: Records, onFailure: OnFailure): Column {
    const { column, field, plain } = this;
    const valueOf = (text: string | null, place: number): Value => {
      if (!text) return text === null ? null : this.emptyValue;
      try {
        return this.convert(text);
      } catch (error) {
        return onFailure(error, place, text);
      }
    };
    if (plain && records.charset.extendsAscii)
      return this.packed(records, plain, (place) => valueOf(records.text(column, place), place));
    const texts = field.type === "String" && records.isUtf8(column) && this.trimmed(records.spans(column));
    return texts ? new TextColumn(texts) : new ValueColumn(records.texts(column).map(valueOf));
  }

  private packed(records: Records, plain: PlainReader, valueAt: (place: number) => Value): Column {
    const { type } = this.field;
    const { starts, ends } = records.spans(this.column);
    const { numbers, extras } = records.plainValues(this.column, plain);
    return new PackedColumn(type, numbers, PACKINGS[type]?.extraOf && extras).completed((place) =>
      starts[place] === ends[place] && this.emptyValue === null ? null : valueAt(place),
    );
  }

  /** Undefined if a text may start or end in a space beyond ASCII. */
  private trimmed(spans: Spans): Spans | undefined {
    const { bytes } = spans;
    const { trim = "none" } = this.field;
    const [trimsLeft, trimsRight] = [trim === "left" || trim === "both", trim === "right" || trim === "both"];
    const { starts, ends } = Spans.bounds(spans.length);
    for (let place = 0; place < starts.length; place++) {
      let start = spans.starts[place];
      let end = spans.ends[place];
      if (start === end && this.emptyValue === null) start = end = -1;
      if (trimsLeft) while (start < end && isSpace(bytes[start])) start++;
      if (trimsRight) while (end > start && isSpace(bytes[end - 1])) end--;
      if (
        end - start >= 3 &&
        ((trimsLeft && mayStartSpace(bytes[start])) || (trimsRight && mayStartSpace(bytes[end - 3])))
      )
        return undefined;
      starts[place] = start;
      ends[place] = end;
    }
    return new Spans(bytes, starts, ends);
  }
}

function mayStartSpace(byte: number): boolean {
  return byte >= 0xe1 && byte <= 0xe3;
}
