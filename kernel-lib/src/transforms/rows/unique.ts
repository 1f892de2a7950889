import { adding } from "../../engine/passage";
import { each } from "../../engine/presentation";
import type { OpenContext, Step, Transform } from "../../engine/transform";
import { appendFields, positionsOf } from "../../values/field";
import { hopDoes } from "../../values/releases";
import { concatRows, type Row } from "../../values/value";
import { counterField } from "../options/added-fields";
import { withoutBlanks } from "../options/field-definition";
import { textOr } from "../options/settings";
import {
  comparedKey,
  duplicateKeys,
  duplicateRejection,
  readDuplicateOptions,
  withoutDuplicates,
} from "./duplicates";
import { rowOrder } from "./row-order";

export const unique: Transform = {
  ids: ["Unique"],
  label: "Unique rows",
  family: "rows",
  shows: { Keys: each("fields/field") },
  nature: "pure",
  // Each row is compared with the first of its run only.
  passes(step) {
    const positions = duplicateKeys(step);
    const compared = positions.map((position) => {
      const { type, caseInsensitive } = step.outputFields[position];
      const column = step.column(position);
      return type === "String" ? `nullif(${caseInsensitive ? "lower" : ""}(${column}), '')` : column;
    });
    const key = `row(${compared.join(", ")})`;
    const kept = `${key} IS DISTINCT FROM lag(${key}) OVER (ORDER BY position)`;
    const passage = withoutDuplicates(step, positions, { ...comparedKey(step, positions), isInRuns: true });
    return [{ ...passage, kept, makes: adding(step, positions).makes }];
  },
  configure(settings, { variables, environment }) {
    const duplicates = readDuplicateOptions(settings, variables, "UNR001");
    const ignoresCase = settings.children("fields/field").map((element) => element.flag("case_insensitive"));
    const countField = settings.flag("count_rows") ? textOr(settings, "count_field", "") : undefined;

    /** Keeps the first of each run of equal rows. */
    function open(context: OpenContext): Step {
      const rejection = duplicateRejection(duplicates, context);
      const compared = [...context.inputFields];
      const named = positionsOf(compared, duplicates.keyNames);
      for (const [position, index] of named.entries())
        compared[index] = withoutBlanks({
          ...compared[index],
          caseInsensitive: ignoresCase[position] || undefined,
        });
      const order = rowOrder(
        { fields: compared, indexes: named.length > 0 ? named : [...compared.keys()] },
        environment,
      );
      const fields = appendFields(
        compared,
        countField === undefined ? [] : [counterField(countField, environment)],
      );

      const countsRejected = !rejection || countField === undefined || hopDoes(environment, "countsRejected");
      return {
        fields,
        rejectedFields: countsRejected ? fields : compared,
        async run({ input, output }) {
          let first: Row | undefined;
          let count = 0;
          const counted = (row: Row): Row =>
            countField === undefined ? row : concatRows(row, [BigInt(count)]);
          await input.forEach((row) => {
            if (order(row, first ?? row) === 0 && first) {
              if (rejection) output.reject(countsRejected ? counted(row) : row, rejection);
              count++;
            } else {
              if (first) output.put(counted(first));
              [first, count] = [row, 1];
            }
          });
          if (first) output.put(counted(first));
        },
      };
    }
    return { open };
  },
};
