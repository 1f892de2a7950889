import { unlessFaulty } from "../errors";
import { BigDecimal } from "../values/big-decimal";
import { castBetween } from "../values/casts";
import { valueText } from "../values/cell-text";
import { converter } from "../values/convert";
import type { Field, ValueEnvironment } from "../values/field";
import type { Conversion } from "../values/from-text";
import { LONG_MAX, LONG_MIN } from "../values/java-numbers";
import { lazyEffect } from "../values/lazy";
import { converted, LazyValue, Unconverted, type Value } from "../values/value";
import { charsetNamed } from "./charset";

/**
 * Converts text from a file as Hop's byte-level readers do, at once or lazily. They take a BigNumber that has
 * no length, precision or trim type through a long or a double; `onRounding` hears when that changes it.
 */
export function storedTextReader(
  field: Field,
  environment: ValueEnvironment,
  onRounding?: (exact: BigDecimal) => void,
): (text: string | null) => Value {
  if (field.type === "String" && !field.trim) return (text) => text;
  const convert = converter(storedField(field), field, environment);
  if (!isRounded(field)) return convert;
  return (text) => {
    const exact = convert(text);
    if (!(exact instanceof BigDecimal)) return exact;
    const rounded = throughPrimitive(exact);
    if (rounded.compare(exact) !== 0) onRounding?.(exact);
    return rounded;
  };
}

/** What `storedTextReader` does, unless it also rounds. */
export function storedConversion(field: Field): Conversion | undefined {
  return isRounded(field) ? undefined : { from: storedField(field), to: field };
}

function storedField(field: Field): Field {
  return { ...field, type: "String", length: undefined, precision: undefined, currencySymbol: undefined };
}

function isRounded({ type, length, precision, trim }: Field): boolean {
  return type === "BigNumber" && length === undefined && precision === undefined && !trim;
}

// prettier-ignore
const READING = ["mask", "decimalSymbol", "groupingSymbol", "trim", "encoding", "dateTimeZone", "dateLocale"] as const;

/** Where Hop takes a cell of one lazily read field for another's, it reads the bytes by that one's settings. */
export function rereader(from: Field, to: Field, environment: ValueEnvironment): (cell: Value) => Value {
  return readsOtherwise(from, to) ? bytesReader(from, to, environment) : (cell) => cell;
}

function readsOtherwise(from: Field, to: Field): boolean {
  return Boolean(from.lazy && to.lazy) && READING.some((key) => from[key] !== to[key]);
}

/** The same, for lazily read fields that are known to differ. */
export function bytesReader(from: Field, to: Field, environment: ValueEnvironment): (cell: Value) => Value {
  const [read, charset] = [storedTextReader(to, environment), charsetNamed(to.encoding)];
  const effect = "reads its text by other settings than it was read with";
  return (cell) => {
    if (!(cell instanceof LazyValue) || cell.bytes === "") return cell;
    const text = charset.decode(Buffer.from(cell.bytes, "latin1"));
    const value = unlessFaulty(() => converted(read(text)));
    if (value === undefined)
      return new LazyValue(new Unconverted(text, lazyEffect(from, effect)), cell.bytes);
    if (valueText(value, "UTC") !== valueText(cell, "UTC")) environment.onLazyEffect?.(from, effect);
    return new LazyValue(value, cell.bytes);
  };
}

/** Of the lazily read fields that get a new format, only a Timestamp is read by that. */
export function isReformatted(from: Field, to: Field): boolean {
  return from.type === "Timestamp" && readsOtherwise(from, to);
}

export function reformatter(from: Field, to: Field, environment: ValueEnvironment): (cell: Value) => Value {
  return isReformatted(from, to) ? bytesReader(from, to, environment) : (cell) => cell;
}

function throughPrimitive(exact: BigDecimal): BigDecimal {
  const { unscaled, scale } = exact.stripTrailingZeros();
  const whole = scale <= 0 && scale > -19 ? unscaled * 10n ** BigInt(-scale) : undefined;
  if (whole !== undefined && whole >= LONG_MIN && whole <= LONG_MAX) return new BigDecimal(whole, 0);
  return castBetween("Number", "BigNumber")!(exact.toDouble()) as BigDecimal;
}
