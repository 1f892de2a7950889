import { InspectorError } from "../errors";
import { BigDecimal } from "../values/big-decimal";
import { valueText } from "../values/cell-text";
import type { Field, ValueType } from "../values/field";
import { portableText } from "../values/json-row";
import { parseLocalTime } from "../values/local-time";
import {
  compareKeys,
  compareOrderKeys,
  decimalKey,
  foldCase,
  orderKeys,
  type SortKey,
  sortKey,
} from "../values/sort-key";
import { type Row, Unconverted, type Value } from "../values/value";
import { hasTrait, isTrait, type TraitsOf } from "./traits";
import { type Filter, FILTER_OPERATORS, type View } from "./view";

const TEXT_TYPES: readonly ValueType[] = ["String", "JSON", "UUID", "Internet Address"];

export function isTextType(type: ValueType): boolean {
  return TEXT_TYPES.includes(type);
}

/** Search and comparison leave out Geometry and Binary: their text is made only for showing them. */
export function isSearchable(type: ValueType): boolean {
  return type !== "Geometry" && type !== "Binary";
}

/** Throws if the filter does not fit its field. */
export function checkFilter(filter: Filter, fields: readonly Field[], timeZone: string): void {
  filterOperand(filter, fields, timeZone);
}

/** What a filter compares with: its value as a key of the field's type, and in lower case where it ignores case. */
export function filterOperand(filter: Filter, fields: readonly Field[], timeZone: string): SortKey {
  const { operator, value = "", matchCase } = filter;
  const field = fieldAt(fields, filter.field);
  if (!FILTER_OPERATORS.includes(operator))
    throw new InspectorError(`There is no filter operator "${operator}".`);
  if (operator === "isNull" || operator === "notNull") return "";
  if (operator === "is") {
    if (isTrait(value)) return value;
    throw new InspectorError(
      `"${value}" is no trait. Write it like "invalid", "Polygon", "SRID 2056" or "length 5".`,
    );
  }
  if (!isSearchable(field.type)) {
    throw new InspectorError(`"${field.name}" is a ${field.type} field, which can only be tested for null.`);
  }
  if (operator === "contains" || isTextType(field.type))
    return (matchCase ? value : foldCase(value)).toWellFormed();
  const { read, example } = OPERAND_FORMS[field.type as keyof typeof OPERAND_FORMS];
  const key = read(value.trim(), timeZone);
  if (key !== undefined) return key;
  throw new InspectorError(
    `"${value}" does not fit the ${field.type} field "${field.name}". Write it like ${example}.`,
  );
}

export function fieldAt(fields: readonly Field[], position: number): Field {
  if (Number.isInteger(position) && fields[position]) return fields[position];
  throw new InspectorError(`The layer has no field at position ${position}.`);
}

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,9})?$/i;

const OPERAND_FORMS = {
  Integer: {
    read: (text) => (/^[+-]?\d{1,30}$/.test(text) ? BigInt(text) : undefined),
    example: "-42",
  },
  Number: {
    read: (text) => (DECIMAL.test(text) || /^(NaN|-?Infinity)$/.test(text) ? Number(text) : undefined),
    example: "-3.14",
  },
  BigNumber: {
    read: (text) => (DECIMAL.test(text) ? decimalKey(BigDecimal.parse(text)) : undefined),
    example: "-3.14",
  },
  Date: {
    read(text, timeZone) {
      const instant = parseLocalTime(text, timeZone);
      return instant && BigInt(instant.epochMillis);
    },
    example: "2024-03-31 or 2024-03-31 14:05:00",
  },
  Timestamp: {
    read: (text, timeZone) => parseLocalTime(text, timeZone)?.epochNanos,
    example: "2024-03-31 or 2024-03-31 14:05:00.123456789",
  },
  Boolean: {
    read: (text) => (/^(true|y|yes)$/i.test(text) ? true : /^(false|n|no)$/i.test(text) ? false : undefined),
    example: "true or false",
  },
} satisfies Record<
  string,
  { read: (text: string, timeZone: string) => SortKey | undefined; example: string }
>;

const COMPARISONS = {
  eq: (order) => order === 0,
  ne: (order) => order !== 0,
  lt: (order) => order < 0,
  le: (order) => order <= 0,
  gt: (order) => order > 0,
  ge: (order) => order >= 0,
} satisfies Record<string, (order: number) => boolean>;

/** One filter as a test of rows in memory. Of the comparisons, only `ne` lets nulls pass. */
export function filterTest(
  filter: Filter,
  fields: readonly Field[],
  timeZone: string,
  traitsOf?: TraitsOf,
): (row: Row) => boolean {
  const { field, operator, matchCase } = filter;
  const operand = filterOperand(filter, fields, timeZone);
  if (operator === "is") return (row) => hasTrait(row[field], String(operand), traitsOf);
  const cased = (text: string): string => (matchCase ? text : foldCase(text));
  const isText = isTextType(fields[field].type);
  const test = (value: Value): boolean => {
    const key = sortKey(value);
    if (key === null) return operator === "isNull" || operator === "ne";
    if (operator === "isNull" || operator === "notNull") return operator === "notNull";
    if (operator === "contains")
      return cased(valueText(value, timeZone) ?? "")
        .toWellFormed()
        .includes(String(operand));
    return COMPARISONS[operator](compareKeys(isText ? cased(String(key)) : key, operand));
  };
  return (row) => test(row[field]);
}

/** Whether it asks for just one value. Many of these on one field are looked up together. */
export function isExactMatch({ operator, matchCase }: Filter): boolean {
  return operator === "eq" && matchCase === true;
}

/** Filters on one field, of which a row must pass any. */
export function groupTest(
  group: readonly Filter[],
  fields: readonly Field[],
  timeZone: string,
  traitsOf?: TraitsOf,
): (row: Row) => boolean {
  const keys = new Set<SortKey | null>(
    group.filter(isExactMatch).map((filter) => filterOperand(filter, fields, timeZone)),
  );
  const others = group
    .filter((filter) => !isExactMatch(filter))
    .map((filter) => filterTest(filter, fields, timeZone, traitsOf));
  return (row) =>
    (keys.size > 0 && keys.has(sortKey(row[group[0].field]))) || others.some((test) => test(row));
}

/** WKT, WKB as hex, or GeoJSON. In a field that holds geometry, a search passes over such text. DuckDB reads it alike. */
export const GEOMETRY_TEXT =
  /^[ \t\r\n]*(SRID=|[a-z]*(point|string|polygon|curve|surface|collection)[ zm]*(\(|empty)|(\\x|0x)?0[01][0-9a-f]{16}|\{)/i;

/** A figure with a longer value cannot be clicked: its filter would travel with every request. */
export const LONGEST_OPERAND = 1000;

/** The filter that finds just this value, or as near to that as its type allows. */
export function valueFilter(value: Value, { type }: Field, timeZone: string): Omit<Filter, "field"> {
  if (value === null) return { operator: "isNull" };
  if (value instanceof Unconverted) return { operator: "is", value: "unconverted" };
  if (!isSearchable(type)) return { operator: "notNull" };
  const text = valueText(value, timeZone) ?? "";
  if (isTextType(type)) return { operator: "eq", value: text, matchCase: true };
  // The clocks have one hour twice.
  const isAmbiguous =
    (type === "Date" || type === "Timestamp") && OPERAND_FORMS[type].read(text, timeZone) !== sortKey(value);
  return { operator: "eq", value: isAmbiguous ? portableText(value) : text };
}

/** A view's search as one `contains` filter per field. A row must pass any of them. */
export function searchFilters(search: string, fields: readonly Field[]): Filter[] {
  return fields.flatMap(({ type }, field): Filter[] =>
    isSearchable(type) ? [{ field, operator: "contains", value: search }] : [],
  );
}

/** The numbers of the rows that a view shows, in its order. `within` is left to the caller. */
export function applyView(
  view: View,
  rows: readonly Row[],
  fields: readonly Field[],
  timeZone: string,
  traitsOf?: TraitsOf,
  geometryFields: readonly number[] = [],
): number[] {
  const filters = view.filters.map((filter) => filterTest(filter, fields, timeZone, traitsOf));
  const searches = searchFilters(view.search, fields).map((filter) => {
    const test = filterTest(filter, fields, timeZone, traitsOf);
    if (!geometryFields.includes(filter.field)) return test;
    return (row: Row) => test(row) && !GEOMETRY_TEXT.test(String(row[filter.field]));
  });
  const listed = view.rows && new Set(view.rows);
  const shown = [...rows.keys()].filter(
    (row) =>
      listed?.has(row) !== false &&
      filters.every((test) => test(rows[row])) &&
      (!view.search || searches.some((test) => test(rows[row]))),
  );
  const keys = view.sort.map(
    ({ field }) => fieldAt(fields, field) && rows.map((row) => orderKeys(row[field])),
  );
  return shown.sort((a, b) => {
    for (const [index, { descending }] of view.sort.entries()) {
      const order = compareOrderKeys(keys[index][a], keys[index][b], descending);
      if (order !== 0) return order;
    }
    return a - b;
  });
}
