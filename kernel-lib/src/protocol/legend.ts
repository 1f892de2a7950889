import { cellText, shorten } from "../values/cell-text";
import type { ValueType } from "../values/field";
import { compareKeys, compareOrderKeys, orderKeys, type SortKey, sortKey } from "../values/sort-key";
import type { Value } from "../values/value";
import type { LegendClass, LegendRule } from "./requests";
import { isSearchable } from "./row-filter";

const MAX_CATEGORIES = 10;
const RANGES = 5;
const SAMPLE_ROWS = 2000;
/** A longer text counts as "other": its class would travel with every request for a scene. */
const MAX_KEY_LENGTH = 1000;
const LABEL_LENGTH = 60;
const RANGED_TYPES: readonly ValueType[] = ["Integer", "Number", "BigNumber", "Date", "Timestamp"];

/** A row's place in a legend's sample is its number times this, modulo 2³²: spread evenly, and the same in SQL. */
export const SAMPLE_STEP = 2654435761;

/** The values of one field in one view. Both lists leave out what has no sort key. */
export interface LegendValues {
  sample(limit: number): Promise<Value[]>;
  /** One of each, the commonest first, then ascending. */
  commonest(limit: number): Promise<Value[]>;
  /** How many rows fall into each class. */
  count(rules: LegendRule[]): Promise<number[]>;
}

type Unfilled = LegendRule & { label: string };

/** Categories, or for many different numbers or dates, ranges of about equal counts. No class is empty. */
export async function legendOf(
  values: LegendValues,
  type: ValueType,
  timeZone: string,
): Promise<LegendClass[]> {
  const label = (value: Value): string => shorten(cellText(value, timeZone) ?? "", LABEL_LENGTH);
  const sample = RANGED_TYPES.includes(type) ? await values.sample(SAMPLE_ROWS) : [];
  let classes: Unfilled[] = [];
  if (new Set(sample.map(sortKey)).size > MAX_CATEGORIES) classes = ranges(sample, label);
  else if (isSearchable(type)) {
    classes = (await values.commonest(MAX_CATEGORIES))
      .sort((a, b) => compareOrderKeys(orderKeys(a), orderKeys(b)))
      .filter((value) => keyText(value).length <= MAX_KEY_LENGTH)
      .map((value) => ({ kind: "value", key: keyText(value), label: label(value) }));
  }
  classes.push(
    { kind: "other", label: classes.length > 0 ? "other" : "not null" },
    { kind: "null", label: "null" },
  );
  const counts = await values.count(classes);
  return classes.map((one, index) => ({ ...one, count: counts[index] })).filter(({ count }) => count > 0);
}

function ranges(sample: Value[], label: (value: Value) => string): Unfilled[] {
  const sorted = sample.filter((value) => !Number.isNaN(value)).sort(compareValues);
  const breaks: Value[] = [];
  // A value that fills several shares gets a range of its own, and the rest is divided anew.
  for (let start = 0; breaks.length < RANGES - 1;) {
    let next = start + Math.ceil((sorted.length - start) / (RANGES - breaks.length));
    while (next < sorted.length && compareValues(sorted[next], sorted[start]) === 0) next++;
    if (next >= sorted.length) break;
    const slack = Math.floor((next - start) / 10);
    const rounded = roundedDown(sorted[next], sorted[next - slack]);
    breaks.push(compareValues(rounded, sorted[start]) > 0 ? rounded : sorted[next]);
    start = next;
  }
  return [null, ...breaks].map((from, index) => {
    const below = breaks[index] ?? null;
    const [low, high] = [label(from), label(below)];
    return {
      kind: "range",
      ...(from !== null && { from: keyText(from) }),
      ...(below !== null && { below: keyText(below) }),
      label: from === null ? `< ${high}` : below === null ? `≥ ${low}` : `${low} to < ${high}`,
    };
  });
}

/** The number with the fewest digits between `least` and `value`. */
function roundedDown(value: Value, least: Value): Value {
  if (typeof value !== "number" && typeof value !== "bigint") return value;
  for (let digits = 1; digits <= 15; digits++) {
    const rounded = Number(Number(value).toPrecision(digits));
    if (rounded <= value && rounded >= (least as number | bigint))
      return typeof value === "bigint" ? BigInt(rounded) : rounded;
  }
  return value;
}

function compareValues(a: Value, b: Value): number {
  return compareKeys(sortKey(a) ?? "", sortKey(b) ?? "");
}

function keyText(value: Value): string {
  return String(sortKey(value));
}

/** The sort key that a rule holds as text. */
export function ruleKey(text: string, type: ValueType): SortKey {
  if (type === "Integer" || type === "Date" || type === "Timestamp") return BigInt(text);
  return type === "Number" ? Number(text) : type === "Boolean" ? text === "true" : text;
}

/** The position of a value's class, or the number of rules if it has none. */
export function classifier(rules: readonly LegendRule[], type: ValueType): (value: Value) => number {
  const tests = rules.map((rule): ((key: SortKey | null) => boolean) => {
    if (rule.kind === "null") return (key) => key === null;
    if (rule.kind === "other") return (key) => key !== null;
    const keyOf = (text?: string): SortKey | null => (text === undefined ? null : ruleKey(text, type));
    if (rule.kind === "value") {
      const wanted = ruleKey(rule.key, type);
      return (key) => key !== null && compareKeys(key, wanted) === 0;
    }
    const [from, below] = [keyOf(rule.from), keyOf(rule.below)];
    return (key) =>
      key !== null &&
      !Number.isNaN(key) &&
      (from === null || compareKeys(key, from) >= 0) &&
      (below === null || compareKeys(key, below) < 0);
  });
  return (value) => {
    const key = sortKey(value);
    const index = tests.findIndex((test) => test(key));
    return index < 0 ? rules.length : index;
  };
}
