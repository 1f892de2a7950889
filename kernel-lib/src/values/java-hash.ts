import { BigDecimal } from "./big-decimal";
import { portableText } from "./json-row";
import { magnitude } from "./rounding";
import { Timestamp } from "./timestamp";
import type { ValueType } from "./field";
import type { Value } from "./value";

const scratch = new DataView(new ArrayBuffer(8));

/** Whether `javaHash` knows the type's hash code. For the others it gives one of its own. */
export function hasJavaHash(type: ValueType): boolean {
  return type !== "JSON" && type !== "Geometry" && type !== "Internet Address";
}

/** Java's hashCode, which decides the order and the collisions in Hop's hash tables. */
export function javaHash(value: Value, type: ValueType): number {
  if (value === null) return 0;
  if (typeof value === "string") return type === "UUID" ? uuidHash(value) : textHash(value);
  if (typeof value === "bigint") return longHash(value);
  if (typeof value === "boolean") return value ? 1231 : 1237;
  if (typeof value === "number") {
    if (Number.isNaN(value)) return 0x7ff80000;
    scratch.setFloat64(0, value);
    return scratch.getInt32(0) ^ scratch.getInt32(4);
  }
  if (value instanceof BigDecimal) return decimalHash(value);
  if (value instanceof Timestamp) return longHash(BigInt(value.epochMillis));
  if (type === "Date") return longHash(BigInt((value as Date).getTime()));
  if (ArrayBuffer.isView(value)) return value.reduce((hash, byte) => extendHash(hash, (byte << 24) >> 24), 1);
  return textHash(portableText(value));
}

/** The hash of a list starts at 1, and takes in each member's like this. */
export function extendHash(hash: number, member: number): number {
  return (Math.imul(hash, 31) + member) | 0;
}

function textHash(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = extendHash(hash, text.charCodeAt(index));
  return hash;
}

function longHash(value: bigint): number {
  scratch.setBigInt64(0, value);
  return scratch.getInt32(0) ^ scratch.getInt32(4);
}

function uuidHash(text: string): number {
  const words = text.replaceAll("-", "").match(/.{8}/g) ?? [];
  return words.reduce((hash, word) => hash ^ parseInt(word, 16), 0);
}

function decimalHash({ unscaled, scale, sign }: BigDecimal): number {
  const hex = magnitude(unscaled).toString(16);
  const words = hex.padStart(8 * Math.ceil(hex.length / 8), "0").match(/.{8}/g) ?? [];
  const hash = words.reduce((sum, word) => extendHash(sum, parseInt(word, 16)), 0);
  return extendHash(Math.imul(hash, sign), scale);
}
