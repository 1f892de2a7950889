// Hop's rules for comparing a stream with a golden data set.
import { InspectorError } from "../errors";
import { countLabel } from "../protocol/labels";
import type { TestDifference } from "../protocol/unit-tests";
import { rowOrder } from "../transforms/rows/row-order";
import { shorten, valueText } from "../values/cell-text";
import { valueComparator } from "../values/compare";
import { converter } from "../values/convert";
import { type Field, positionsOf, requireField, type ValueEnvironment } from "../values/field";
import { isSameName } from "../values/text";
import type { Row, Table, Value } from "../values/value";
import type { SetLocation } from "./definition";

const TOLERANCE = 0.000001;
const MAX_DIFFERENCES = 100;
const MAX_TEXT_LENGTH = 200;

export function inOrder(
  { fields, rows }: Table,
  names: readonly string[],
  environment: ValueEnvironment,
): readonly Row[] {
  return names[0]
    ? rows.toSorted(rowOrder({ fields, indexes: positionsOf(fields, names) }, environment))
    : rows;
}

/** Nothing if they agree. */
export function compareWithGolden(
  {
    transform_name: transform,
    data_set_name: name,
    field_mappings: mappings,
    field_order: order,
  }: SetLocation,
  result: Table,
  golden: Table,
  environment: ValueEnvironment,
): { message: string; differences: TestDifference[] } | undefined {
  const mapped = (field: string): string => {
    const mapping = mappings.find(({ data_set_field }) => isSameName(data_set_field, field));
    if (mapping || !field) return mapping?.transform_field ?? "";
    throw new InspectorError(`The data set "${name}" is sorted by "${field}", which is mapped to no field.`);
  };
  const [expectedRows, actualRows] = [
    inOrder(golden, order, environment),
    inOrder(result, order.map(mapped), environment),
  ];
  const columns = mappings.map(({ transform_field, data_set_field }) => {
    const [at, from] = [
      requireField(result.fields, transform_field),
      requireField(golden.fields, data_set_field),
    ];
    return { at, from, agree: agreement(result.fields[at], golden.fields[from], environment) };
  });
  const textOf = (value: Value): string | null => {
    const text = valueText(value, environment.timeZone);
    return text && shorten(text, MAX_TEXT_LENGTH);
  };
  const agrees = (actual?: Row, expected?: Row): boolean =>
    actual !== undefined &&
    expected !== undefined &&
    columns.every(({ at, from, agree }) => agree(actual[at], expected[from]));

  const differences: TestDifference[] = [];
  if (actualRows.length === expectedRows.length) {
    for (const [index, actual] of actualRows.entries()) {
      for (const { at, from, agree } of columns) {
        const expected = expectedRows[index][from];
        if (agree(actual[at], expected)) continue;
        const field = result.fields[at].name;
        differences.push({
          transform,
          row: index + 1,
          field,
          expected: textOf(expected),
          actual: textOf(actual[at]),
        });
      }
    }
    if (differences.length === 0) return undefined;
    const message = `"${transform}" differs from "${name}" in ${countLabel(differences.length, "value")}.`;
    return { message, differences: differences.slice(0, MAX_DIFFERENCES) };
  }

  // Shows the rows between those that agree at the start and at the end.
  const shorter = Math.min(actualRows.length, expectedRows.length);
  let [start, end] = [0, 0];
  while (start < shorter && agrees(actualRows[start], expectedRows[start])) start++;
  while (start + end < shorter && agrees(actualRows.at(-1 - end), expectedRows.at(-1 - end))) end++;
  const between = (rows: readonly Row[], place: "at" | "from"): [number, string][] =>
    rows
      .slice(start, Math.min(rows.length - end, start + MAX_DIFFERENCES / 2))
      .map((row, index) => [
        start + index + 1,
        columns.map((column) => textOf(row[column[place]])).join(", "),
      ]);
  return {
    message: `"${transform}" gets ${countLabel(actualRows.length)}, and "${name}" has ${expectedRows.length}.`,
    differences: [
      ...between(expectedRows, "from").map(([row, expected]) => ({ transform, row, expected, actual: null })),
      ...between(actualRows, "at").map(([row, actual]) => ({ transform, row, expected: null, actual })),
    ],
  };
}

function agreement(
  field: Field,
  golden: Field,
  environment: ValueEnvironment,
): (actual: Value, expected: Value) => boolean {
  const isTime = ({ type }: Field): boolean => type === "Date" || type === "Timestamp";
  const isSameType = golden.type === field.type;
  const isComparable = isSameType || golden.type === "String" || (isTime(field) && isTime(golden));
  const convert = isSameType ? (value: Value) => value : converter(golden, field, environment);
  const compare = valueComparator(field, environment);
  return (actual, given) => {
    if (!isComparable && given !== null)
      throw new InspectorError(
        `Hop cannot compare the ${field.type} "${field.name}" with a golden ${golden.type}. Give the data set's field that type.`,
      );
    const expected = convert(given);
    if (compare(actual, expected) === 0) return true;
    return (
      typeof actual === "number" && typeof expected === "number" && Math.abs(actual - expected) <= TOLERANCE
    );
  };
}
