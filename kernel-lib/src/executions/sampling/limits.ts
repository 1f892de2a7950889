import type { ValueLimits } from "../../protocol/data-profile";
import type { Field } from "../../values/field";
import { batchBytes, rowBytes, type Value } from "../../values/value";
import type { DataSet } from "../execution-data";

/** What is stored in a value's place. That is the value itself unless it exceeds its type's limit. */
export function valueLimiter({ type }: Field, limits: ValueLimits): (value: Value) => Value {
  const limit = { String: limits.string, JSON: limits.json, Binary: limits.binary }[type as string];
  if (limit === undefined) return (value) => value;
  return (value) => {
    if (ArrayBuffer.isView(value)) return value.byteLength > limit ? null : value;
    if (typeof value !== "string" || value.length <= limit) return value;
    const remark = limit === 0 ? "<not stored>" : `<not stored, ${value.length} characters>`;
    return type === "JSON" ? JSON.stringify(remark) : remark;
  };
}

/** If the sets exceed `bytes` together, each keeps the rows that fit its even share. */
export function fittedInto(bytes: number, sets: readonly DataSet[], onCut: () => void): readonly DataSet[] {
  if (sets.reduce((sum, { rows }) => sum + batchBytes(rows), 0) <= bytes) return sets;
  onCut();
  return sets.map((set) => {
    let room = bytes / sets.length;
    return { ...set, rows: set.rows.filter((row) => (room -= rowBytes(row)) >= 0) };
  });
}
