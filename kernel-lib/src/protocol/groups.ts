import { UsageError } from "../errors";
import { cellText } from "../values/cell-text";
import { type Field, isNumericType, type ValueType } from "../values/field";
import { parseLocalTime } from "../values/local-time";
import { compareOrderKeys, orderKeys, sortKey } from "../values/sort-key";
import type { Value } from "../values/value";
import { type Aggregator, type Dimension, placeAmong } from "./aggregator";
import { binEdges, type Edge } from "./bin-edges";
import type { Group, Groups } from "./chart";
import { fieldAt, filterOperand, isSearchable, LONGEST_OPERAND, valueFilter } from "./row-filter";
import { type Layout, requireNumeric, sumText } from "./totals";
import type { Filter, Grouping } from "./view";

/** A field with more different numbers or times than `groups` is cut into at most `ranges`. */
const LIMITS = {
  table: { groups: 500, ranges: 100 },
  bar: { groups: 40, ranges: 40 },
  line: { groups: 500, ranges: 400 },
  scatter: { groups: 2000, ranges: 40 },
};

export function hasDistances(type: ValueType): boolean {
  return isNumericType(type) || type === "Date" || type === "Timestamp";
}

/** Throws if the grouping does not fit the fields. */
export function checkGrouping({ kind, by, sum }: Grouping, fields: readonly Field[]): void {
  const [least, most] = kind === "table" ? [1, 2] : kind === "scatter" ? [2, 2] : [1, 1];
  if (by.length < least || by.length > most)
    throw new UsageError(
      `A ${kind} chart is by ${most === 1 ? "one field" : least === 1 ? "one field or two" : "two fields"}.`,
    );
  for (const { name, type } of by.map((field) => fieldAt(fields, field))) {
    if (!isSearchable(type)) throw new UsageError(`"${name}" is a ${type} field, which has no groups.`);
    if ((kind === "line" || kind === "scatter") && !hasDistances(type))
      throw new UsageError(`A ${kind} chart needs numbers or times, and "${name}" is a ${type} field.`);
  }
  if (sum !== undefined) requireNumeric(fields, sum);
}

export async function groupsOf(rows: Aggregator, grouping: Grouping, layout: Layout): Promise<Groups> {
  checkGrouping(grouping, layout.fields);
  const { kind, by, sum } = grouping;
  const limits = LIMITS[kind];
  let axes: Axis[] = by.map((field) => ({ field }));
  const isRanged = (field: number): boolean =>
    // A table by a whole number is usually by a code, which has no ranges.
    hasDistances(layout.fields[field].type) && (kind !== "table" || layout.fields[field].type !== "Integer");
  if (by.some(isRanged) && (await rows.tally(axes, undefined, 0)).total > limits.groups)
    axes = await Promise.all(
      by.map((field) => (isRanged(field) ? rangedAxis(rows, field, limits.ranges, layout) : { field })),
    );
  // Ranges are never left out. They may be a few more than asked, beside null and the infinities.
  const limit = limits.groups + (axes.every(({ edges }) => edges) ? 10 : 0);
  const { tallies, total } = await rows.tally(axes, sum, limit);
  const keyed = tallies.map((tally) => ({ tally, keys: tally.values.map(orderKeys) }));
  keyed.sort((a, b) =>
    a.keys.reduce((order, keys, index) => order || compareOrderKeys(keys, b.keys[index]), 0),
  );
  const groups = keyed.map(({ tally }): Group => {
    const parts = axes.map((axis, index) =>
      partOf(tally.values[index], axis, tally.count === 1 && kind === "scatter", layout),
    );
    const filters = parts.flatMap((part) => part.filters);
    return {
      labels: parts.map(({ label }) => label),
      places: parts.map(({ place }) => place),
      count: tally.count,
      sum: tally.sum === null ? null : sumText(tally.sum),
      ...(filters.every(({ value = "" }) => value.length <= LONGEST_OPERAND) && { filters }),
    };
  });
  const [{ field, bounds }] = axes;
  if (!bounds || kind === "table" || kind === "scatter") return { groups, total };
  // A line would otherwise bridge the ranges without rows.
  const ranges = bounds.slice(1).map((_, range): Group => {
    const { label, place, filters } = rangePart(field, bounds, range, layout.fields[field].type);
    return (
      groups.find(({ labels }) => labels[0] === label) ?? {
        labels: [label],
        places: [place],
        count: 0,
        sum: sum === undefined ? null : "0",
        filters,
      }
    );
  });
  const all = [...new Set([...ranges, ...groups])];
  return { groups: all, total: total + all.length - groups.length };
}

/** `bounds` are the least value, the edges, and the greatest value. */
type Axis = Dimension & { bounds?: Edge[] };

async function rangedAxis(
  rows: Aggregator,
  field: number,
  most: number,
  { fields, timeZone }: Layout,
): Promise<Axis> {
  const range = await rows.range(field, true);
  if (!range) return { field };
  const inner = binEdges(range.min, range.max, fields[field].type, timeZone, most);
  const [first, last] = [range.min, range.max].map((value) => ({
    label: cellText(value, timeZone) ?? "",
    operand: valueFilter(value, fields[field], timeZone).value ?? "",
  }));
  const edges = inner.map(({ operand: value }) =>
    filterOperand({ field, operator: "ge", value }, fields, timeZone),
  );
  return { field, edges, bounds: [first, ...inner, last] };
}

/** What one field says of a group. */
interface Part {
  label: string | null;
  place: number | null;
  filters: Filter[];
}

/** A row that is alone in its range `standsAlone`, at its own place. */
function partOf(value: Value, axis: Axis, standsAlone: boolean, { fields, timeZone }: Layout): Part {
  const { field, bounds } = axis;
  const { type } = fields[field];
  const among = placeAmong(value, axis);
  if (!bounds || standsAlone || !("range" in among)) {
    // Text that could not be read sorts and filters as null.
    const own = sortKey(value) === null ? null : value;
    const label = cellText(own, timeZone);
    return {
      label,
      place: placeOf(label, type),
      filters: [{ field, ...valueFilter(own, fields[field], timeZone) }],
    };
  }
  return rangePart(field, bounds, among.range, type);
}

function rangePart(field: number, bounds: readonly Edge[], range: number, type: ValueType): Part {
  const [from, to] = bounds.slice(range);
  const isLast = to === bounds.at(-1);
  const [start, end] = [placeOf(from.label, type), placeOf(to.label, type)];
  return {
    label: `${from.label} to ${isLast ? "" : "< "}${to.label}`,
    place: start === null || end === null ? null : start / 2 + end / 2,
    filters: [
      { field, operator: "ge", value: from.operand },
      { field, operator: isLast ? "le" : "lt", value: to.operand },
    ],
  };
}

function placeOf(text: string | null, type: ValueType): number | null {
  if (text === null || !hasDistances(type)) return null;
  const place = isNumericType(type) ? Number(text) : parseLocalTime(text, "UTC")?.epochMillis;
  return place !== undefined && Number.isFinite(place) ? place : null;
}
