import { InspectorError } from "../../errors";
import { textFormatter } from "../../values/convert";
import type { DatePart } from "../../values/dates/calendar";
import { type Field, indexOfField, VALUE_TYPE_IDS, type ValueEnvironment } from "../../values/field";
import { foldCase, trimControls } from "../../values/text";
import { LocalCalendar } from "../fields/local-calendar";
import { lowerCase, upperCase } from "../fields/text/text-edits";
import type { Builtin, Builtins } from "./builtin";
import type { Coercions } from "./coercions";
import {
  heldValue,
  isKind,
  type JavaObject,
  javaObject,
  scriptNumber,
  type ScriptValue,
} from "./script-values";
import { substring } from "./text-builtins";

/** Java's methods give Java's strings. */
export const javaString = (text: string | null | undefined): ScriptValue =>
  javaObject(text ?? null, "String");

export const rowMetaObject = (side: "input" | "output"): JavaObject => ({
  kind: "java",
  type: "RowMeta",
  value: side,
});

/** The methods of values that Hop shows as Java objects, by type. Each gets the object first. */
export function valueMethods(as: Coercions, environment: ValueEnvironment): Record<string, Builtins> {
  const calendar = new LocalCalendar(environment);
  const toString: Builtin = (self) => javaString(as.text(self));
  const part =
    (name: DatePart, origin = 0): Builtin =>
    (self) =>
      calendar.part(as.instant(self), name) - origin;
  const clock: Builtins = {
    toString,
    getTime: (self) => as.instant(self),
    getYear: part("year", 1900),
    getMonth: part("month", 1),
    getDate: part("day"),
    getDay: part("weekday", 1),
    getHours: part("hour"),
    getMinutes: part("minute"),
    getSeconds: part("second"),
    getTimezoneOffset: (self) =>
      Math.trunc((as.instant(self) - calendar.wallMillis(as.instant(self))) / 60_000),
  };
  const number: Builtins = { toString, doubleValue: (self) => scriptNumber(as.number(self)) };
  const withText =
    (test: (text: string, other: string) => ScriptValue): Builtin =>
    (self, other = null) =>
      test(as.text(self), as.text(other));
  return {
    Date: {
      ...clock,
      before: (self, other = null) => as.instant(self) < as.instant(other),
      after: (self, other = null) => as.instant(self) > as.instant(other),
      compareTo: (self, other = null) => Math.sign(as.instant(self) - as.instant(other)),
      equals: (self, other = null) =>
        (isKind(other, "date") || /Date|Timestamp/.test(heldValue(other)?.type ?? "")) &&
        as.instant(self) === as.instant(other),
    },
    Timestamp: clock,
    Integer: { ...number, longValue: number.doubleValue },
    Number: number,
    BigNumber: number,
    Boolean: { toString, booleanValue: (self) => as.number(self) === 1 },
    JSON: { toString },
    UUID: { toString },
    String: {
      toString,
      length: (self) => as.text(self).length,
      isEmpty: (self) => as.text(self) === "",
      trim: (self) => javaString(trimControls(as.text(self))),
      toUpperCase: (self) => javaString(upperCase(as.text(self), environment.locale)),
      toLowerCase: (self) => javaString(lowerCase(as.text(self), environment.locale)),
      substring: (self, from = 0, to) =>
        javaString(substring(as.text(self), as.int(from), to === undefined ? to : as.int(to))),
      equals(self, other = null) {
        const plain = isKind(other, "boxed") ? other.value : other;
        return as.text(self) === (heldValue(plain)?.value ?? plain);
      },
      equalsIgnoreCase: withText((text, other) => foldCase(text) === foldCase(other)),
      contains: withText((text, other) => text.includes(other)),
      startsWith: withText((text, other) => text.startsWith(other)),
      endsWith: withText((text, other) => text.endsWith(other)),
    },
  };
}

/** The methods of a row's layout, and of its fields. */
export function layoutMethods(
  as: Coercions,
  layouts: Record<"input" | "output", readonly Field[]>,
  environment: ValueEnvironment,
): Record<string, Builtins> {
  const fieldsOf = (self: ScriptValue): readonly Field[] =>
    layouts[(self as JavaObject).value as "input" | "output"];
  const fieldAt = (self: ScriptValue, index: ScriptValue): Field => {
    const field = fieldsOf(self)[as.int(index)];
    if (!field) throw new InspectorError(`there is no field at position ${as.text(index)}`);
    return field;
  };
  const fieldObject = (field: Field | undefined): ScriptValue =>
    field ? { kind: "java", type: "ValueMeta", value: JSON.stringify(field) } : null;
  const ofField =
    (read: (field: Field, argument: ScriptValue) => ScriptValue): Builtin =>
    (self, argument = null) =>
      read(JSON.parse((self as JavaObject).value as string) as Field, argument);
  const textOf = (field: Field, value: ScriptValue): ScriptValue =>
    javaString(textFormatter(field, environment)(as.rowValue(value, field)));
  return {
    RowMeta: {
      size: (self) => fieldsOf(self).length,
      indexOfValue: (self, name = null) => indexOfField(fieldsOf(self), as.text(name)),
      getFieldNames: (self) => ({ kind: "array", items: fieldsOf(self).map(({ name }) => javaString(name)) }),
      getValueMeta: (self, index = null) => fieldObject(fieldsOf(self)[as.int(index)]),
      searchValueMeta: (self, name = null) =>
        fieldObject(fieldsOf(self)[indexOfField(fieldsOf(self), as.text(name))]),
      getString(self, row = null, place = null, fallback) {
        const index = fallback === undefined ? as.int(place) : indexOfField(fieldsOf(self), as.text(place));
        if (index < 0 && fallback !== undefined)
          return fallback === null ? null : javaString(as.text(fallback));
        return textOf(fieldAt(self, index), isKind(row, "array") ? (row.items[index] ?? null) : null);
      },
    },
    ValueMeta: {
      getName: ofField(({ name }) => javaString(name)),
      getType: ofField(({ type }) => VALUE_TYPE_IDS[type]),
      getTypeDesc: ofField(({ type }) => javaString(type)),
      getString: ofField(textOf),
      getLength: ofField(({ length = -1 }) => length),
    },
  };
}
