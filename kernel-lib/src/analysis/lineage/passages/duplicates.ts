import { readKeyNames } from "../../../transforms/rows/duplicates";
import { hashSetKeys } from "../../../transforms/rows/unique-by-hash";
import { requireField } from "../../../values/fields";
import { rowGroupingKey } from "../../../values/grouping-key";
import type { Row } from "../../../values/value";
import { type Explainer, type PassageReader, type StepFacts, unchanged } from "../passage";

/** "Unique rows" compares each row with the first of its run only. */
export const unique: PassageReader = (step) => {
  const positions = keyPositions(step);
  const compared = positions.map((position) => {
    const { type, caseInsensitive } = step.outputFields[position];
    return type === "String" ? `nullif(${caseInsensitive ? "lower" : ""}(c${position}), '')` : `c${position}`;
  });
  const key = `row(${compared.join(", ")})`;
  const explainer = duplicateExplainer(step, positions, { ...comparedKey(step, positions), isInRuns: true });
  return [
    { ...unchanged(step), explainer, kept: `${key} IS DISTINCT FROM lag(${key}) OVER (ORDER BY position)` },
  ];
};

export const sort: PassageReader = (step) => {
  if (!step.settings.flag("unique_rows")) return [unchanged(step)];
  const positions = keyPositions(step);
  return [
    { ...unchanged(step), explainer: duplicateExplainer(step, positions, comparedKey(step, positions)) },
  ];
};

export const uniqueByHash: PassageReader = (step) => {
  const indexes = keyPositions(step);
  const storesValues = step.settings.flag("store_values");
  const keys = hashSetKeys({ fields: step.inputFields, indexes }, storesValues, step.context.environment);
  const explainer = duplicateExplainer(step, indexes, {
    keyOf: (row) => keys.exactOf(keys.valuesOf(row)),
    hashOf: storesValues ? undefined : (row) => keys.hashOf(keys.valuesOf(row)),
  });
  return [{ ...unchanged(step), explainer }];
};

function keyPositions({ settings, inputFields }: StepFacts): number[] {
  const named = readKeyNames(settings).map((name) => requireField(inputFields, name));
  return named.length > 0 ? named : [...inputFields.keys()];
}

interface Sameness {
  keyOf(row: Row): string;
  /** Where rows count as duplicates by their hash codes alone. */
  hashOf?(row: Row): number;
  readonly isInRuns?: boolean;
}

/** The output's fields say how the transform compared them. */
function comparedKey({ outputFields, context }: StepFacts, positions: readonly number[]): Sameness {
  return { keyOf: rowGroupingKey(outputFields, positions, context.environment) };
}

function duplicateExplainer(
  { inputFields, flow }: StepFacts,
  positions: readonly number[],
  { keyOf, hashOf, isInRuns }: Sameness,
): Explainer {
  const keysOf = ({ row, copy }: { row: Row; copy: number }): string[] => [
    `${copy}=${keyOf(row)}`,
    ...(hashOf ? [`${copy}#${hashOf(row)}`] : []),
  ];
  return {
    search: {
      keysOf,
      async offer(add, passed) {
        for await (const visits of passed(positions)) {
          for (const visit of visits)
            for (const key of keysOf(visit)) add(key, visit.name, isInRuns ? visit.line : undefined);
        }
      },
    },
    explain({ row, exit }, [twin, collision]) {
      if (exit && exit.id.kind !== "ERROR") return undefined;
      const key = flow.words.at(inputFields, positions, row);
      if (twin) return { text: `It is a duplicate by ${key}. Kept instead: ${twin}.` };
      if (!collision) return undefined;
      return {
        text: `It counts as a duplicate only because ${key} has the hash code of another key. Kept instead: ${collision}. "Compare using stored row values" keeps both.`,
      };
    },
  };
}
