import type { OpenContext, Step, Transform } from "../../engine/transform";
import type { ValueEnvironment } from "../../values/field";
import { appendFields, requireField } from "../../values/fields";
import { concatRows } from "../../values/source-text";
import type { Row } from "../../values/value";
import { counterField } from "../options/added-fields";
import { withoutBlanks } from "../options/field-definition";
import { textOr } from "../options/settings";
import { type DuplicateOptions, duplicateRejection, readDuplicateOptions } from "./duplicates";
import { rowOrder } from "./row-order";

export const unique: Transform = {
  ids: ["Unique"],
  configure(settings, { variables, environment }) {
    const options = {
      ...readDuplicateOptions(settings, variables, "UNR001"),
      ignoresCase: settings.children("fields/field").map((element) => element.flag("case_insensitive")),
      countField: settings.flag("count_rows") ? textOr(settings, "count_field", "") : undefined,
    };
    return { effects: {}, open: (context) => open(options, context, environment) };
  },
};

interface Options extends DuplicateOptions {
  readonly ignoresCase: readonly boolean[];
  readonly countField?: string;
}

/** Keeps the first of each run of equal rows. */
function open(options: Options, context: OpenContext, environment: ValueEnvironment): Step {
  const { keyNames, ignoresCase, countField } = options;
  const rejection = duplicateRejection(options, context);
  const compared = [...context.inputFields];
  const named = keyNames.map((name) => requireField(compared, name));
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

  return {
    fields,
    rejectedFields: fields,
    async run({ input, output }) {
      let first: Row | undefined;
      let count = 0;
      const counted = (row: Row): Row => (countField === undefined ? row : concatRows(row, [BigInt(count)]));
      await input.forEach((row) => {
        if (order(row, first ?? row) === 0 && first) {
          if (rejection) output.reject(counted(row), rejection);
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
