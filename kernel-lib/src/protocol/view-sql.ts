import { BigDecimal } from "../values/big-decimal";
import { type Field, type ValueType, withUniqueNames } from "../values/field";
import { localTimeText, parseLocalTime, zonedText } from "../values/local-time";
import { foldCase } from "../values/sort-key";
import { criteriaLabel, criteriaOf } from "./criteria";
import { printable } from "./plain-text";
import type { LayerInfo } from "./result";
import { filterOperand, isSearchable, isTextType, searchFilters } from "./row-filter";
import { lengthOfTrait } from "./traits";
import type { Filter, View } from "./view";

/** What the table's SQL box calls the table's layer. */
export const LAYER_TABLE = "layer";

const SIGNS = { eq: "=", ne: "is distinct from", lt: "<", le: "<=", gt: ">", ge: ">=" };

/** A view as SQL for people to read and to edit. A comment names what SQL cannot say. */
export function viewSql(
  view: View,
  { fields, geometryFields, timeZone }: LayerInfo,
  columns = [...fields.keys()],
): string {
  const names = columnNames(fields);
  const tests = view.filters.map((filter) => filterSql(filter, names[filter.field], fields, timeZone));
  const leftOut = criteriaLabel(
    criteriaOf({ ...view, filters: view.filters.filter((_, index) => !tests[index]), search: "", sort: [] }),
    fields,
  );
  const searched = searchFilters(view.search, fields)
    .filter(
      ({ field }) =>
        !geometryFields.includes(field) && (isTextType(fields[field].type) || mayBeInValue(view.search)),
    )
    .map((filter) => filterSql(filter, names[filter.field], fields, timeZone));
  const where = [
    ...tests.filter(Boolean),
    ...(view.search ? [`(${searched.join("\n    or ") || "false"})`] : []),
  ];
  const order = view.sort.flatMap(({ field, descending }) =>
    [
      ...(isTextType(fields[field].type) ? [`lower(strip_accents(${names[field]}))`] : []),
      ...(isSearchable(fields[field].type) ? [names[field]] : [`${names[field]} is null`]),
    ].map((key) => key + (descending && isSearchable(fields[field].type) ? " desc" : "")),
  );
  return [
    leftOut && `-- Left out: ${printable(leftOut)}`,
    `select ${columns.length === fields.length ? "*" : columns.map((field) => names[field]).join(", ")}`,
    `from ${LAYER_TABLE}`,
    where.length > 0 && `where ${where.join("\n  and ")}`,
    order.length > 0 && `order by ${order.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** SQL's names ignore case, so a later field that differs only in case gets a suffix. */
export function sqlFieldNames(fields: readonly Field[]): string[] {
  const named = fields.map((field, position) => ({ ...field, name: field.name || `column${position}` }));
  return withUniqueNames(named).map(({ name }) => name);
}

function columnNames(fields: readonly Field[]): string[] {
  return sqlFieldNames(fields).map(sqlName);
}

/** In a number, a time or a Boolean. */
function mayBeInValue(text: string): boolean {
  return /^[\d.:e+ -]+$/i.test(text) || ["true", "false"].some((word) => word.includes(foldCase(text)));
}

function filterSql(
  filter: Filter,
  name: string,
  fields: readonly Field[],
  timeZone: string,
): string | undefined {
  const { operator, value = "", matchCase } = filter;
  const { type } = fields[filter.field];
  const isText = isTextType(type);
  if (operator === "isNull" || operator === "notNull")
    return `${name} is ${operator === "isNull" ? "" : "not "}null`;
  if (operator === "is") {
    if (value === "filled") return isText ? `${name} <> ''` : `${name} is not null`;
    if (value === "null or empty") return isText ? `coalesce(${name}, '') = ''` : `${name} is null`;
    const length = lengthOfTrait(value);
    return isText && length !== undefined ? `length(${name}) = ${length}` : undefined;
  }
  const operand = filterOperand(filter, fields, timeZone);
  const isTime = type === "Date" || type === "Timestamp";
  if (operator === "contains") {
    const text = isText
      ? name
      : isTime
        ? `replace(strftime(${name}, '%Y-%m-%d %H:%M:%S.%g'), '.000', '')`
        : `${name}::varchar`;
    return `contains(${matchCase || isTime ? text : `lower(${text})`}, ${quoted(String(operand))})`;
  }
  const compared = isText && !matchCase ? `lower(${name})` : name;
  return `${compared} ${SIGNS[operator]} ${operandSql(type, value.trim(), operand, timeZone)}`;
}

function operandSql(
  type: ValueType,
  typed: string,
  operand: string | number | bigint | boolean,
  timeZone: string,
): string {
  if (isTextType(type)) return quoted(String(operand));
  if (type === "Number")
    return /^-?[\d.]{1,15}$/.test(String(operand)) ? String(operand) : `'${operand}'::double`;
  if (type === "BigNumber") {
    const decimal = BigDecimal.parse(typed);
    return String(decimal.setScale(Math.max(0, decimal.scale)));
  }
  const instant = type === "Date" || type === "Timestamp" ? parseLocalTime(typed, timeZone) : undefined;
  if (!instant) return String(operand);
  const clock = localTimeText(instant, timeZone);
  // An hour that the clocks repeat needs its offset.
  return quoted(
    parseLocalTime(clock, timeZone)?.epochNanos === instant.epochNanos
      ? clock.replace(/ 00:00:00$/, "")
      : zonedText(instant, timeZone),
  );
}

/** A box for text would change a line break, and hide other control characters. */
function quoted(text: string): string {
  const sql = `'${text.replaceAll("'", "''")}'`.replace(
    /\p{Cc}/gu,
    (character) => `' || chr(${character.charCodeAt(0)}) || '`,
  );
  return /\p{Cc}/u.test(text) ? `(${sql})` : sql;
}

/** A table or column name as SQL, whatever it holds. */
export function sqlName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
