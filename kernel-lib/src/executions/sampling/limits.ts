import type { ValueLimits } from "../../protocol/data-profile";
import type { Field } from "../../values/field";
import type { Value } from "../../values/value";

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
