// The usual passages, and helpers for declaring others.
import { type Field, indexOfField } from "../values/field";
import type { Columns, Passage, Reason, RecordedHop, Visit } from "./passing";
import type { StepFacts } from "./transform";
import { quoted } from "./value-words";

/** The hops on which the transform got rows from a source. */
export function hopsInto({ hopsFrom, name }: StepFacts, source: string): RecordedHop[] {
  return hopsFrom(source).filter(({ to }) => to === name);
}

/** Words for the rows of a source, which say so if the transform got only a share of them. */
export function rowsFrom(step: StepFacts, source: string): string {
  const isShared = hopsInto(step, source).some(({ isShare }) => isShare);
  return isShared ? `its round-robin share of ${quoted(source)}` : quoted(source);
}

export function totalCount(parts: readonly { count: number }[]): number {
  return parts.reduce((total, { count }) => total + count, 0);
}

/** Each row of the main input comes out in turn, with its values. */
export function oneForOne({ mainSources }: StepFacts): Passage[] {
  return [{ sources: mainSources, match: "order" }];
}

/** The main input, whose rows it may drop, repeat or move, but whose values and their places it leaves. */
export function unchanged({ mainSources, inputFields }: StepFacts): Passage {
  return { sources: mainSources, match: "values", columns: placedAt(inputFields) };
}

/** All inputs have the same fields, and their rows come out as they are. */
export function mergedInputs({ sources, fieldsFrom }: StepFacts): Passage[] {
  return [{ sources, match: "values", columns: placedAt(fieldsFrom(sources[0])) }];
}

/** For a transform that drops rows whatever their values are. */
export function dropping(step: StepFacts, why: (visit: Visit) => string | false, kept?: string): Passage[] {
  const explain = (visit: Visit): Reason | undefined => {
    const text = !visit.exit && why(visit);
    return text ? { text } : undefined;
  };
  return [{ ...unchanged(step), kept, explainer: { explain } }];
}

/** The rows that are the same in the fields at `keys` become one, which keeps those fields. */
export function grouped(
  { mainSources, inputFields, outputFields }: StepFacts,
  keys: readonly number[],
): Passage {
  const columns = byName(inputFields, outputFields).map((to, from) => (keys.includes(from) ? to : undefined));
  return { sources: mainSources, match: "group", columns, decidedBy: keys };
}

/** The inputs beside the main one, which only lend values to its rows. */
export function lenders({ sources, mainSources }: StepFacts): Passage {
  return { sources: sources.filter((source) => !mainSources.includes(source)), match: "lookup", columns: [] };
}

/** Nothing is known of what it does with the main input. */
export function opaque({ mainSources }: StepFacts): Passage[] {
  return [{ sources: mainSources, match: "unknown", makes: "anything" }];
}

/** Each row comes out in turn, with fields added that are all made from those at `reads`. */
export function adding(
  { mainSources, inputFields, outputFields }: StepFacts,
  reads: readonly number[],
): Passage {
  const makes = outputFields.map((_, at) => (at < inputFields.length ? undefined : reads));
  return { sources: mainSources, match: "order", columns: placedAt(inputFields), makes };
}

/** Each row gives any number of rows, by its fields at `reads`. They start with its fields, if it `keeps` them. */
export function reading(step: StepFacts, reads: readonly number[], keeps = false): Passage {
  if (keeps) return { ...adding(step, reads), match: "values", decidedBy: reads };
  const makes = step.outputFields.map(() => reads);
  return { sources: step.mainSources, match: "unknown", makes, decidedBy: reads };
}

/** For a source, whose rows owe nothing to the fields of an input. */
export const fromNothing = (step: StepFacts): Passage[] => [reading(step, [])];

/** The input fields that the settings at these paths name. A setting may be empty. */
export function namedBy({ settings, context, inputFields }: StepFacts, ...paths: string[]): number[] {
  return paths
    .flatMap((path) =>
      path.split("/").reduce((found, tag) => found.flatMap((one) => one.children(tag)), [settings]),
    )
    .map(({ content }) => indexOfField(inputFields, context.variables.resolveIfPossible(content)))
    .filter((position) => position >= 0);
}

/** `makes` for the last fields of the output. */
export function makingLast(
  { outputFields }: StepFacts,
  lists: readonly (readonly number[])[],
): Passage["makes"] {
  return outputFields.map((_, position) => lists[position - outputFields.length + lists.length]);
}

export function byName(input: readonly Field[], output: readonly Field[]): Columns {
  return input.map(({ name }, position) => {
    const found = output[position]?.name === name ? position : indexOfField(output, name);
    return found < 0 ? undefined : found;
  });
}

/** The input's fields stand side by side in the output. */
export function placedAt(input: readonly Field[], offset = 0): Columns {
  return input.map((_, position) => offset + position);
}
