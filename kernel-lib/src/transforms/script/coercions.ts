import { InspectorError, Refusal } from "../../errors";
import { BigDecimal } from "../../values/big-decimal";
import { castBetween } from "../../values/casts";
import { textFormatter } from "../../values/convert";
import { checkedInstant } from "../../values/dates/date-text";
import { type Field, isNumericType, type ValueEnvironment, type ValueType } from "../../values/field";
import { truncateToLong } from "../../values/java-numbers";
import { lazyFailure } from "../../values/lazy";
import { hopDoes } from "../../values/releases";
import type { Timestamp } from "../../values/timestamp";
import { converted, LazyValue, type Value } from "../../values/value";
import { decodeValue } from "../../values/wire";
import { unmaskedText } from "../fields/value-text";
import { parseLong } from "../options/settings";
import { heldValue, isKind, type JavaObject, type ScriptValue } from "./script-values";

function numberIn(value: ScriptValue): number | undefined {
  if (isKind(value, "boxed")) return numberIn(value.value);
  return typeof value === "number" ? value : isKind(value, "number") ? Number(value.text) : undefined;
}

/** Conversions of a script's values, as Hop's JavaScript engine makes them. */
export class Coercions {
  private readonly writers = new Map<ValueType, (value: Value) => string | null>();
  private readonly writeDate: (value: Value) => string | null;

  constructor(private readonly environment: ValueEnvironment) {
    const mask = "EEE MMM dd yyyy HH:mm:ss 'GMT'Z (zzz)";
    this.writeDate = (date) =>
      textFormatter({ name: "date", type: "Date", mask, dateLocale: "en_US" }, environment)(date);
  }

  text(value: ScriptValue): string {
    if (value === null || typeof value !== "object") return String(value);
    switch (value.kind) {
      case "undefined":
        return "undefined";
      case "number":
        return String(Number(value.text));
      case "boxed":
        return this.text(value.value);
      case "date":
        return value.millis === null ? "Invalid Date" : (this.writeDate(new Date(value.millis)) ?? "");
      case "java":
        return this.javaText(value);
      default:
        return value.text ?? "";
    }
  }

  number(value: ScriptValue): number {
    if (value === null || typeof value !== "object") return Number(value);
    if (value.kind === "date") return value.millis ?? NaN;
    if (value.kind === "boxed") return this.number(value.value);
    if (value.kind !== "java") return numberIn(value) ?? Number(this.text(value));
    const held = heldValue(value);
    if (held?.type === "Boolean") return Number(held.value);
    if (held && isNumericType(held.type)) return castBetween(held.type, "Number")?.(held.value) as number;
    return Number(this.text(value));
  }

  /** Java's cast to int. */
  int(value: ScriptValue): number {
    return Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, Math.trunc(this.number(value)))) || 0;
  }

  instant(value: ScriptValue): number {
    if (isKind(value, "date")) return value.millis ?? 0;
    const held = heldValue(value);
    if (held?.type === "Date") return (held.value as Date).getTime();
    if (held?.type === "Timestamp") return (held.value as Timestamp).epochMillis;
    throw new InspectorError(`"${this.text(value)}" is no date`);
  }

  /** The value of an output field. */
  result(value: ScriptValue, { name, type }: Field): Value {
    if (value === null) return null;
    if (isKind(value, "undefined"))
      return type === "String" && hopDoes(this.environment, "undefinedAsText") ? "undefined" : null;
    if (type === "String") return this.text(value);
    if (isKind(value, "java") && value.lazy) throw lazyFailure(value.lazy, `make a ${type} of its bytes`);
    const held = heldValue(value);
    if (held?.type === type) return held.value;
    const number = held && isNumericType(held.type) ? this.number(value) : numberIn(value);
    const label = `The result "${name}"`;
    switch (type) {
      case "Integer":
        return number === undefined ? parseLong(this.text(value), label) : truncateToLong(number);
      case "Number":
        if (number !== undefined) return number;
        break;
      case "BigNumber":
        if (held) return BigDecimal.parse(this.text(value));
        if (number !== undefined) return BigDecimal.fromDouble(number);
        if (typeof value === "string") return BigDecimal.fromBigInt(parseLong(value, label));
        break;
      case "Date": {
        if (held && isNumericType(held.type)) return null;
        if (held && held.type !== "Timestamp")
          throw new Refusal(`${label}, a Java ${held.type} as a Date, is not supported.`);
        if (held || isKind(value, "date")) return new Date(this.instant(value));
        const millis = number ?? parseFloat(/^\s*[+-]?[\d.]+\s*$/.exec(this.text(value))?.[0] ?? "");
        if (number !== undefined || !Number.isNaN(millis))
          return new Date(checkedInstant(Math.round(millis) || 0));
        break;
      }
      default:
        if (type === "Boolean" && typeof value === "boolean") return value;
        throw new Refusal(
          `${label} is no plain ${type}. Hop would pass it on unconverted, and fail where it is used.`,
        );
    }
    throw new InspectorError(`${label} is "${this.text(value)}", which Hop does not convert to ${type}.`);
  }

  /** A value of a row that the script passes on by itself. Hop converts nothing there. */
  rowValue(value: ScriptValue, { name, type }: Field): Value {
    if (value === null) return null;
    if (isKind(value, "java") && value.lazy && value.type === type)
      return new LazyValue(converted(decodeValue(value.value, type)), value.lazy.bytes);
    const held = heldValue(value);
    if (held?.type === type) return held.value;
    const plain = isKind(value, "boxed") ? value.value : value;
    if (type === "String" && typeof plain === "string") return plain;
    if (type === "Boolean" && typeof value === "boolean") return value;
    const number = type === "Number" && plain === value ? numberIn(value) : undefined;
    if (number !== undefined) return number;
    throw new Refusal(
      `putRow got no Java ${type} for "${name}". Hop would pass it on, and fail where it is used.`,
    );
  }

  private javaText(object: JavaObject): string {
    const held = heldValue(object);
    if (!held) throw new Refusal(`Using the Java ${object.type} as text is not supported.`);
    const write =
      this.writers.get(held.type) ??
      unmaskedText({ name: "of the script", type: held.type }, this.environment);
    this.writers.set(held.type, write);
    return write(held.value) ?? "";
  }
}
