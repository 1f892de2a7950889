import type { Transform } from "../../engine/transform";
import { converter } from "../../values/convert";
import type { ValueType } from "../../values/field";
import { indexOfField, requireField } from "../../values/fields";
import { newField } from "../../values/masks";
import { pickValues } from "../../values/source-text";
import { valueTypeNamed } from "../../values/type-names";
import type { Row, Value } from "../../values/value";
import { requireText, textOr } from "../options/settings";
import { editingStep, withValue } from "./row-mapping";

/** Types that mix, narrowest first. Any other mixture is a String. */
const FAMILIES: readonly (readonly ValueType[])[] = [
  ["Integer", "Number", "BigNumber"],
  ["Date", "Timestamp"],
];

export const coalesce: Transform = {
  ids: ["Coalesce"],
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
    return {
      effects: {},
      open({ inputFields }) {
        const removed = lines
          .flatMap(({ name, inputs, removesInputs }) =>
            removesInputs ? inputs.filter((input) => input !== name) : [],
          )
          .map((name) => requireField(inputFields, name));
        const kept = [...inputFields.keys()].filter((index) => !removed.includes(index));
        const fields = kept.map((index) => inputFields[index]);
        const results = lines.map(({ name, type, inputs }) => {
          const indexes = inputs.map((input) => requireField(inputFields, input));
          const field = newField(
            name,
            type ?? commonType(indexes.map((index) => inputFields[index].type)),
            environment,
          );
          const existing = indexOfField(fields, name);
          const position = existing < 0 ? fields.length : existing;
          fields[position] = field;
          const candidates = indexes.map((index) => ({
            index,
            convert: converter(inputFields[index], field, environment),
          }));
          return { position, candidates };
        });
        const fill = (row: Row): Row =>
          results.reduce<Row>(
            (result, { position, candidates }) => {
              const first = candidates.find(({ index }) => isPresent(row[index]));
              return withValue(result, position, first ? first.convert(row[first.index]) : null);
            },
            pickValues(row, kept),
          );
        return editingStep(fields, [fill]);
      },
    };
  },
};

function commonType(types: readonly ValueType[]): ValueType {
  if (new Set(types).size <= 1) return types[0] ?? "String";
  const family = FAMILIES.find((members) => types.every((type) => members.includes(type)));
  return family?.findLast((type) => types.includes(type)) ?? "String";
}
