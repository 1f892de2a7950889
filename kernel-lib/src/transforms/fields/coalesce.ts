import { converter } from "../../values/convert";
import { indexOfField, newField, requireField, type ValueType, valueTypeNamed } from "../../values/field";
import type { Value } from "../../values/value";
import { requireText, textOr } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

/** Types that mix, narrowest first. Any other mixture is a String. */
const FAMILIES: readonly (readonly ValueType[])[] = [
  ["Integer", "Number", "BigNumber"],
  ["Date", "Timestamp"],
];

export const coalesce = rowByRow({
  ids: ["Coalesce"],
  label: "Coalesce fields",
  family: "fields",
  nature: "pure",
  configure(settings, { variables, environment }) {
    const lines = settings.children("fields/field").map((line) => ({
      name: variables.resolve(requireText(line, "name", "Name").trim()),
      type: valueTypeNamed(line.text("type")),
      removesInputs: line.flag("remove"),
      inputs: textOr(line, "input", "")
        .split(/\s*,\s*/)
        .filter(Boolean),
    }));
    const emptyIsNull = settings.flag("empty_is_null");
    const isPresent = (value: Value): boolean =>
      value !== null && !(emptyIsNull && value === "") && !(ArrayBuffer.isView(value) && value.length === 0);
    return (row) => {
      const positionOf = (name: string): number => requireField(row.input, name);
      const removed = lines.flatMap(({ name, inputs, removesInputs }) =>
        removesInputs ? inputs.filter((input) => input !== name) : [],
      );
      row.remove(removed.map(positionOf));
      for (const { name, type, inputs } of lines) {
        const reads = inputs.map(positionOf);
        const field = newField(
          name,
          type ?? commonType(reads.map((index) => row.input[index].type)),
          environment,
        );
        const converters = reads.map((index) => converter(row.input[index], field, environment));
        const slot = row.compute(reads, (values) => {
          const first = values.findIndex(isPresent);
          return first < 0 ? null : converters[first](values[first]);
        });
        const existing = indexOfField(row.fields, name);
        if (existing < 0) row.add(field, slot);
        else row.set(existing, slot, field);
      }
    };
  },
});

function commonType(types: readonly ValueType[]): ValueType {
  if (new Set(types).size <= 1) return types[0] ?? "String";
  const family = FAMILIES.find((members) => types.every((type) => members.includes(type)));
  return family?.findLast((type) => types.includes(type)) ?? "String";
}
