import { Refusal } from "../../errors";
import { BigDecimal } from "../../values/big-decimal";
import { isNumericType, type ValueType } from "../../values/field";
import { lazyEffect } from "../../values/lazy";
import { LazyValue, type Value } from "../../values/value";
import { decodeValue, encodeValue, type WireValue } from "../../values/wire";

/** What Hop shows to a script as a Java object: a value of a field's type, or a part of the transform. */
export interface JavaObject {
  readonly kind: "java";
  readonly type: ValueType | "RowMeta" | "ValueMeta" | "Transform";
  readonly value: WireValue;
  /** A lazily read cell is an array of bytes to the script. */
  readonly lazy?: { readonly name: string; readonly bytes: string };
}

/** A JavaScript value on its way into or out of the sandbox, as JSON. */
export type ScriptValue =
  | null
  | string
  | number
  | boolean
  | { readonly kind: "undefined" }
  /** NaN, an infinity or -0. */
  | { readonly kind: "number"; readonly text: string }
  /** Such as `new String("a")`. */
  | { readonly kind: "boxed"; readonly value: ScriptValue }
  | { readonly kind: "date"; readonly millis: number | null }
  | { readonly kind: "array"; readonly items: readonly ScriptValue[]; readonly text?: string }
  | { readonly kind: "object"; readonly text: string }
  | JavaObject;

export const UNDEFINED: ScriptValue = { kind: "undefined" };
export const NOT_A_NUMBER = scriptNumber(NaN);

export function isKind<K extends string>(
  value: ScriptValue,
  kind: K,
): value is Extract<ScriptValue, { kind: K }> {
  return typeof value === "object" && value?.kind === kind;
}

export function scriptNumber(value: number): ScriptValue {
  if (Object.is(value, -0)) return { kind: "number", text: "-0" };
  return Number.isFinite(value) ? value : { kind: "number", text: String(value) };
}

export function javaObject(value: Value, type: ValueType, name = ""): ScriptValue {
  if (value instanceof LazyValue)
    return { kind: "java", type, value: encodeValue(value), lazy: { name, bytes: value.bytes } };
  return value === null ? null : { kind: "java", type, value: encodeValue(value) };
}

/** A field's variable. As in Hop, every number is a double. The sandbox boxes text, numbers and booleans. */
export function variableOf(value: Value, type: ValueType): ScriptValue {
  if ((typeof value === "string" && type === "String") || typeof value === "boolean") return value;
  if (value === null || !isNumericType(type)) return javaObject(value, type);
  const number = scriptNumber(value instanceof BigDecimal ? value.toDouble() : Number(value));
  return typeof number === "number" ? number : { kind: "boxed", value: number };
}

/** The field's value inside a Java object. */
export function heldValue(object: ScriptValue): { type: ValueType; value: Value } | undefined {
  if (!isKind(object, "java")) return undefined;
  const { type, value, lazy } = object;
  if (type === "RowMeta" || type === "ValueMeta" || type === "Transform") return undefined;
  if (lazy) throw new Refusal(lazyEffect(lazy, "shows the script a memory address in its row"));
  return { type, value: decodeValue(value, type) };
}
