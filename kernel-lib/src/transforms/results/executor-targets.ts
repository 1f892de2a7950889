import type { Activity } from "../../engine/activity";
import type { Exchange } from "../../engine/exchange";
import type { ResultRows } from "../../engine/run-result";
import type { ChildOutcome, ConfigureContext, RunContext } from "../../engine/transform";
import { Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import {
  appendFields,
  type Field,
  newField,
  type ValueEnvironment,
  type ValueType,
  valueTypeNamed,
} from "../../values/field";
import { convertedRow, type Row, type Value } from "../../values/value";
import { size, withoutBlanks } from "../options/field-definition";
import { findPeer, intOr, parseCount, textOr } from "../options/settings";

export const TARGET_TAGS = {
  results: "execution_result_target_transform",
  files: "result_files_target_transform",
  rows: "result_rows_target_transform",
  input: "executors_output_transform",
};

export type Role = keyof typeof TARGET_TAGS;
export type Targets = Partial<Record<Role, string>>;

export function connectedTargets(settings: XmlElement, successors: readonly string[]): Targets {
  const connected = Object.entries(TARGET_TAGS).flatMap(([role, tag]) => {
    const target = findPeer(successors, settings.text(tag));
    return target === undefined ? [] : [[role, target]];
  });
  return Object.fromEntries(connected) as Targets;
}

export function executorExchange(settings: XmlElement): Exchange {
  const others = [TARGET_TAGS.results, TARGET_TAGS.files].flatMap((tag) => settings.text(tag) ?? []);
  return { child: { targets: { rows: settings.text(TARGET_TAGS.rows), others } } };
}

export interface GroupOptions {
  /** 0 is all rows. Only without a size do the field, and without that the time, count. */
  readonly size: number;
  readonly groupField?: string;
  readonly milliseconds: number;
}

export function groupingOf(settings: XmlElement, { variables, environment }: ConfigureContext): GroupOptions {
  const resolved = (tag: string): string => variables.resolve(textOr(settings, tag, ""));
  return {
    size: intOr(String(parseCount(resolved("group_size"), environment)), -1),
    groupField: resolved("group_field") || undefined,
    milliseconds: intOr(resolved("group_time"), -1),
  };
}

/** What an executor tells of one run. */
export interface Figures extends Pick<ChildOutcome, "id" | "errors" | "failure" | "hasHeld" | "hasStarted"> {
  readonly activity: readonly Pick<Activity, "counts">[];
}

type Measure = (outcome: Figures, milliseconds: number) => Value;

/** The largest among the child's transforms. What a held writer would have counted is unknown. */
function lines(counter: keyof Activity["counts"], isAWritersToo = false): Measure {
  return ({ activity, hasHeld }) =>
    hasHeld && isAWritersToo
      ? null
      : BigInt(Math.max(0, ...activity.map(({ counts }) => counts[counter] ?? 0)));
}

/** By the middle of its setting's tag. */
const MEASURES: [tag: string, type: ValueType, length: number | undefined, Measure][] = [
  ["time", "Integer", 15, (_, milliseconds) => BigInt(milliseconds)],
  // Hop says true of a run that has started, also if it failed.
  ["result", "Boolean", undefined, ({ hasStarted }) => hasStarted],
  ["errors", "Integer", 9, ({ errors }) => BigInt(errors)],
  ["lines_read", "Integer", 9, lines("Read")],
  ["lines_written", "Integer", 9, lines("Written")],
  ["lines_input", "Integer", 9, lines("Input", true)],
  ["lines_output", "Integer", 9, lines("Output", true)],
  ["lines_rejected", "Integer", 9, lines("Rejected")],
  ["lines_updated", "Integer", 9, lines("Updated", true)],
  ["lines_deleted", "Integer", 9, () => 0n],
  ["files_retrieved", "Integer", 9, () => 0n],
  ["exit_status", "Integer", 3, () => 0n],
  ["log_text", "String", undefined, ({ failure }) => failure ?? "The run has finished."],
  ["log_channelid", "String", 50, ({ id }) => id],
];

export interface ExecutionResults {
  readonly fields: readonly Field[];
  readonly varies: boolean;
  rowOf(outcome: Figures, milliseconds: number): Row;
}

export function executionResults(settings: XmlElement, environment: ValueEnvironment): ExecutionResults {
  const named = MEASURES.flatMap(([tag, type, length, measure]) => {
    const name = settings.text(`execution_${tag}_field`);
    return name
      ? { tag, measure, field: withoutBlanks({ ...newField(name, type, environment), length }) }
      : [];
  });
  return {
    fields: appendFields(
      [],
      named.map(({ field }) => field),
    ),
    varies: named.some(({ tag }) => /^(time|log)/.test(tag)),
    rowOf: (outcome, milliseconds) => named.map(({ measure }) => measure(outcome, milliseconds)),
  };
}

export function declaredResultFields(settings: XmlElement, environment: ValueEnvironment): Field[] {
  const fields = settings.children("result_rows_field").flatMap((line) => {
    const name = line.text("name");
    const [length, precision] = ["length", "precision"].map((tag) => size(line.integer(tag, -1)));
    const type = valueTypeNamed(line.text("type")) ?? "String";
    return name ? withoutBlanks({ ...newField(name, type, environment), length, precision }) : [];
  });
  return appendFields([], fields);
}

/** Hop passes the rows on with the child's own fields. We must know those before the first row. */
export async function passResultRows(
  { fields, rows }: ResultRows,
  expected: readonly Field[],
  target: () => string,
  { output, note }: RunContext,
): Promise<void> {
  const listOf = (some: readonly Field[]): string =>
    some.map(({ name, type }) => `${name} (${type})`).join(", ");
  let fit: ((row: Row) => Row) | undefined;
  const fitting = (): ((row: Row) => Row) => {
    if (listOf(fields) !== listOf(expected)) {
      throw new Refusal(
        `The child's result rows have the fields ${listOf(fields)}, and ${listOf(expected) || "none"} were ` +
          'expected. List the child\'s fields under "Result rows".',
      );
    }
    const formatOf = ({ mask, decimalSymbol = ".", groupingSymbol = ",", trim = "none" }: Field): string =>
      JSON.stringify([mask, decimalSymbol, groupingSymbol, trim]);
    const other = fields.find(
      (field, at) => field.type !== "String" && formatOf(field) !== formatOf(expected[at]),
    );
    if (other)
      note(`The result field "${other.name}" has the default format here. In Hop it keeps the child's.`);
    return expected.some(({ lazy }) => lazy) || !fields.some(({ lazy }) => lazy)
      ? (row) => row
      : convertedRow;
  };
  await rows.drain((row) => {
    output.putTo(target(), (fit ??= fitting())(row));
    return output.full ? output.flush() : undefined;
  });
}
