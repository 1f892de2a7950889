import { grouped, makingLast, namedBy } from "../../../engine/passage";
import type { Aggregation, Grouping, Passage } from "../../../engine/passing";
import type { StepFacts } from "../../../engine/transform";
import type { XmlElement } from "../../../pipeline/xml";
import { indexOfField, positionsOf } from "../../../values/field";
import { rowGroupingKey } from "../../../values/grouping-key";
import { textOr } from "../../options/settings";
import { hashTableKey } from "../row-keys";
import { groupNames } from "./options";

interface Manner {
  /** Each row comes out, with the results beside it. */
  readonly keepsRows?: boolean;
  /** Equal keys make one group, wherever their rows stand. */
  readonly isHashed?: boolean;
  /** A last field numbers the rows of each group. */
  readonly numbersRows?: boolean;
}

/** For the transforms whose last fields are each made from the `subject` of a line, within a group. */
export function groupPassage(step: StepFacts, { keepsRows, isHashed, numbersRows }: Manner): Passage {
  const { settings, inputFields, outputFields, mainSources: sources } = step;
  const lines = settings.children("fields/field");
  const subjects = lines.map((line) =>
    [indexOfField(inputFields, textOr(line, "subject", ""))].filter((index) => index >= 0),
  );
  const makes = makingLast(step, [...subjects, ...(numbersRows ? [[]] : [])]);
  const first = outputFields.length - lines.length - (numbersRows ? 1 : 0);
  const ignoring = settings.flag("ignore_aggregate") ? namedBy(step, "field_ignore") : [];
  const grouping: Grouping = {
    ...groupingOf(step, isHashed),
    ignoredBy: ignoring.at(0),
    aggregates: outputFields.map((_, at) => lines[at - first] && aggregationOf(lines[at - first], keepsRows)),
  };
  const passage: Passage = keepsRows ? { sources, match: "order" } : grouped(step, grouping.positions);
  return { ...passage, makes, decidedBy: [...grouping.positions, ...ignoring], grouping };
}

export function groupingOf({ settings, inputFields, context }: StepFacts, isHashed = false): Grouping {
  const positions = positionsOf(inputFields, groupNames(settings));
  const [fields, indexes] = [positions.map((position) => inputFields[position]), [...positions.keys()]];
  const keyOf = isHashed
    ? hashTableKey({ fields, indexes }, context.environment)
    : rowGroupingKey(fields, indexes, context.environment);
  return { positions, keyOf, inRuns: !isHashed };
}

/** Those whose codes do not read well. */
const NAMES: Record<string, string> = {
  MIN: "minimum",
  MAX: "maximum",
  COUNT_ALL: "number of values",
  COUNT_DISTINCT: "number of distinct values",
  FIRST: "first value",
  LAST: "last value",
  FIRST_INCL_NULL: "first value or null",
  LAST_INCL_NULL: "last value or null",
  STD_DEV: "standard deviation",
  STD_DEV_SAMPLE: "sample standard deviation",
  CUM_SUM: "running sum",
  CUM_AVG: "running average",
  MOVING_AVG: "moving average",
  LEAD: "later value",
  LAG: "earlier value",
};

function aggregationOf(line: XmlElement, keepsRows = false): Aggregation {
  const kind = textOr(line, "type", "").toUpperCase();
  if (kind === "COUNT_ANY") return { words: "the number of rows" };
  const name = NAMES[kind] ?? (kind.startsWith("CONCAT") ? "list" : kind.toLowerCase().replaceAll("_", " "));
  const distance =
    kind === "LEAD" || kind === "LAG" ? line.integer("valuefield", 1) * (kind === "LAG" ? -1 : 1) : undefined;
  const isRunning = keepsRows && /^(CUM|MOVING)_/.test(kind);
  return {
    words: `the ${name} of ${textOr(line, "subject", "")}`,
    addsUp: /^(CUM_)?(SUM|AVERAGE|AVG)$/.test(kind),
    skipsNulls: distance === undefined && !kind.endsWith("INCL_NULL"),
    span: distance === undefined ? (isRunning ? [-Infinity, 0] : undefined) : [distance, distance],
  };
}
