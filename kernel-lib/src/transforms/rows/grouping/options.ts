import type { ConfigureContext } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import type { Variables } from "../../../pipeline/variables";
import type { XmlElement } from "../../../pipeline/xml";
import { type Field, indexOfField, requireField } from "../../../values/field";
import { hopDoes } from "../../../values/releases";
import { isTrueText } from "../../../values/text";
import { listedNames, textOr } from "../../options/settings";

// prettier-ignore
export const MEMORY_KINDS = [
  "SUM", "AVERAGE", "MEDIAN", "PERCENTILE", "MIN", "MAX", "COUNT_ALL", "COUNT_ANY", "COUNT_DISTINCT", "FIRST", "LAST",
  "FIRST_INCL_NULL", "LAST_INCL_NULL", "STD_DEV", "CONCAT_COMMA", "CONCAT_STRING", "CONCAT_DISTINCT",
] as const;

// prettier-ignore
export const ALL_KINDS = [
  ...MEMORY_KINDS, "CUM_SUM", "CUM_AVG", "MOVING_AVG", "STD_DEV_SAMPLE", "PERCENTILE_NEAREST_RANK", "CONCAT_STRING_CRLF",
] as const;

export type Kind = (typeof ALL_KINDS)[number];

export interface AggregateOptions {
  readonly name: string;
  readonly subjectName: string;
  readonly kind: Kind;
  /** A separator, a percentile or a window's width. */
  readonly argument: string;
}

/** Hop's variables for nulls in aggregates. */
export interface NullRules {
  readonly nullsAreZero: boolean;
  readonly minTakesNull: boolean;
}

export interface GroupingOptions extends NullRules {
  readonly keyNames: readonly string[];
  readonly aggregates: readonly AggregateOptions[];
  readonly alwaysOneRow: boolean;
}

export function readGrouping(
  settings: XmlElement,
  { variables, environment }: ConfigureContext,
  kinds: readonly Kind[],
): GroupingOptions {
  const aggregates = settings.children("fields/field").map((element) => {
    const [name, code, argument] = ["aggregate", "type", "valuefield"].map((tag) => textOr(element, tag, ""));
    const kind = kinds.find((candidate) => candidate === code.toUpperCase());
    if (!kind || (kind === "MOVING_AVG" && !hopDoes(environment, "movingAverage")))
      throw new InspectorError(
        `The aggregate "${name}" has the type "${code}", which Hop does not know here.`,
      );
    const subjectName = textOr(element, "subject", "");
    return {
      name,
      subjectName,
      kind,
      argument: kind.startsWith("PERCENTILE") ? argument : variables.resolve(argument),
    };
  });
  return {
    keyNames: groupNames(settings),
    aggregates,
    alwaysOneRow: settings.flag("give_back_row"),
    ...readNullRules(variables),
  };
}

export function groupNames(settings: XmlElement): string[] {
  return listedNames(settings, "group/field");
}

export function readNullRules(variables: Variables): NullRules {
  return {
    nullsAreZero: isTrueText(variables.get("HOP_AGGREGATION_ALL_NULLS_ARE_ZERO") ?? ""),
    minTakesNull: isTrueText(variables.get("HOP_AGGREGATION_MIN_NULL_IS_VALUED") ?? ""),
  };
}

export interface Aggregate extends AggregateOptions {
  /** -1 for a count of rows that names no field. */
  readonly index: number;
  readonly subject: Field;
}

export function bindAggregate(options: AggregateOptions, fields: readonly Field[]): Aggregate {
  const index = (options.kind === "COUNT_ANY" ? indexOfField : requireField)(fields, options.subjectName);
  return { ...options, index, subject: fields[index] ?? { name: "", type: "String" } };
}
