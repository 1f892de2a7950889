import type { FieldProfile, Figure } from "../../protocol/profile";
import type { Field, ValueType } from "../../values/field";
import { valueJson } from "../../values/json-row";
import type { Row, Value } from "../../values/value";

const typed = (type: ValueType, ...names: string[]): Field[] => names.map((name) => ({ name, type }));

/** `min`, `max` and the values in `top` are JSON, so that each has its own field's form. */
export const PROFILE_FIELDS: Field[] = [
  ...typed("String", "field", "type"),
  ...typed("Integer", "nulls", "nonNulls", "distinct"),
  ...typed("JSON", "min", "max"),
  ...typed("Integer", "minLength", "maxLength"),
  ...typed("JSON", "top", "histogram", "geometry"),
];

export function profileRow(
  { name, type }: Field,
  profile: FieldProfile,
  valueAt: (row: number) => Value,
): Row {
  const { nulls, nonNulls, distinct, min, max, minLength, maxLength, top, histogram, geometry } = profile;
  const json = (row: number): string => valueJson(valueAt(row), type);
  const counts = (figures: Figure[]): Record<string, number> =>
    Object.fromEntries(figures.map(({ label, count }) => [label, count]));
  return [
    name,
    type,
    ...[nulls.count, nonNulls.count, distinct].map(BigInt),
    ...[min, max].map((figure) => (figure ? json(figure.row) : null)),
    ...[minLength, maxLength].map((figure) => (figure ? BigInt(figure.length) : null)),
    top.length > 0
      ? `[${top.map(({ row, count }) => `{"value":${json(row)},"count":${count}}`).join(",")}]`
      : null,
    histogram.length > 0
      ? JSON.stringify(histogram.map(({ label, count }) => ({ range: label, count })))
      : null,
    geometry
      ? JSON.stringify({
          types: counts(geometry.types),
          dimensions: counts(geometry.dimensions),
          srids: geometry.srids.map(({ label, count, extent }) => ({
            srid: Number(/\d+/.exec(label)?.[0] ?? 0),
            count,
            extent,
          })),
          null: nulls.count,
          ...counts(geometry.states),
          reasons: counts(geometry.reasons),
        })
      : null,
  ];
}
