import type { ConfigureContext } from "../../engine/transform";
import type { XmlElement } from "../../pipeline/xml";
import type { Field } from "../../values/field";
import { indexOfField } from "../../values/fields";
import type { Row } from "../../values/value";
import type { Flow, Stream } from "./flow";
import { quoted } from "./words";

/** What is known of how one kind of transform passes rows on. It has a passage for each role of its inputs. */
export type PassageReader = (step: StepFacts) => Passage[];

export interface StepFacts {
  readonly name: string;
  readonly settings: XmlElement;
  readonly context: ConfigureContext;
  readonly flow: Flow;
  /** All that feed it, and those of them that make its main input. */
  readonly sources: readonly string[];
  readonly mainSources: readonly string[];
  readonly inputFields: readonly Field[];
  readonly outputFields: readonly Field[];
  fieldsFrom(source: string): readonly Field[];
}

/** For each input field, its position in the output. */
export type Columns = readonly (number | undefined)[];

export interface Passage {
  readonly sources: readonly string[];
  /**
   * How an output row is matched with the input row that it came from.
   * - "order": it puts out or rejects one row for each, in turn, and may change any value.
   * - "values": it drops, repeats or moves rows, and leaves the values of `columns` as they are.
   * - "group": rows with the same values of `columns` become one.
   * - "lookup": the rows only lend values to others.
   * - "unknown": the recorded rows must show what it leaves as it is.
   */
  readonly match: "order" | "values" | "group" | "lookup" | "unknown";
  /** By default fields are matched by name. */
  readonly columns?: Columns;
  /** SQL that picks the output rows that came from this input, if not all did. */
  readonly outputs?: string;
  /** SQL over the inlet's rows. Of identical rows, those for which it holds are the ones that were kept. */
  readonly kept?: string;
  /** Identical rows give identical rows, as in a join. Otherwise each gives its own run of rows. */
  readonly repeats?: boolean;
  readonly explainer?: Explainer;
  /** The fields that stay empty, or take defaults, for a row that the explainer has something to say of. */
  readonly fills?: readonly string[];
  /** Why a row became `count` rows. */
  multiplies?(row: Row, count: number): string;
}

/** A row as it reached a transform. */
export interface Visit {
  readonly row: Row;
  readonly copy: number;
  /** Its number among the rows that this copy read, from 1. */
  readonly line: number;
  /** Where it came out, if it did. */
  readonly exit?: Stream;
  /** What its error rows say, if it was rejected and the error hop has fields for that. */
  readonly rejection?: string;
}

export interface Reason {
  readonly text: string;
  /** The fields whose values decided. */
  readonly fields?: readonly string[];
}

/** Says why a row took its way, and nothing if its check of the row disagrees with what was recorded. */
export interface Explainer {
  /** For a reason that lies in other rows. */
  readonly search?: Search;
  explain(
    visit: Visit,
    found: readonly (Found | undefined)[],
  ): Reason | undefined | Promise<Reason | undefined>;
}

export interface Search {
  /** The keys to look for, as many for every row. */
  keysOf(visit: Visit): (string | null)[];
  /** Offers the other rows. With a `line`, an entry is found only by later rows, and then the nearest. */
  offer(add: (key: string, label: () => string, line?: number) => void, passed: PassedRows): Promise<void>;
}

/** The input rows that were passed on, with the values at `positions` and each with words for it. */
export type PassedRows = (
  positions: readonly number[],
) => AsyncIterable<(Omit<Visit, "exit"> & { name(): string })[]>;

export type Found = string;

/** Words for the rows of a source, which say so if the transform got only a share of them. */
export function rowsFrom({ flow, name }: Pick<StepFacts, "flow" | "name">, source: string): string {
  const isShared = flow.linksBetween(source, name).some(({ turns }) => turns > 1);
  return isShared ? `its round-robin share of ${quoted(source)}` : quoted(source);
}

/** The main input, whose rows it may drop, repeat or move, but whose values and their places it leaves. */
export function unchanged({ mainSources, inputFields }: StepFacts): Passage {
  return { sources: mainSources, match: "values", columns: placedAt(inputFields) };
}

/** The inputs beside the main one, which only lend values to its rows. */
export function lenders({ sources, mainSources }: StepFacts): Passage {
  return { sources: sources.filter((source) => !mainSources.includes(source)), match: "lookup" };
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
