import { grouped } from "../../engine/passage";
import type { OpenContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { appendFields, requireField } from "../../values/field";
import type { HopRelease } from "../../values/releases";
import { concatRows, pickValues, type Row } from "../../values/value";
import { refuseTakenName } from "../options/added-fields";
import { listedNames, requireText, textOr } from "../options/settings";

export const flattener: Transform = {
  ids: ["Flattener", "Flatterner"],
  label: "Row flattener",
  family: "rows",
  nature: "pure",
  passes(step) {
    const source = [requireField(step.inputFields, textOr(step.settings, "field_name", ""))];
    const others = [...step.inputFields.keys()].filter((index) => index !== source[0]);
    return [
      {
        ...grouped(step, []),
        makes: step.outputFields.map((_, at) => (at < others.length ? [others[at]] : source)),
      },
    ];
  },
  configure(settings, { environment }) {
    const source = requireText(settings, "field_name", "The field to flatten");
    const targets = listedNames(settings);
    if (targets.length === 0) throw new InspectorError("It has no target fields.");
    return { open: (context) => open(source, targets, context, environment) };
  },
};

/** As many rows as there are targets become one, which has the other values of the last of them. */
function open(
  source: string,
  targets: readonly string[],
  { inputFields }: OpenContext,
  release: HopRelease,
): Step {
  const index = requireField(inputFields, source);
  const kept = [...inputFields.keys()].filter((other) => other !== index);
  const flatten = (rows: Row[]): Row =>
    targets.reduce<Row>(
      (row, _, position) => concatRows(row, rows[position] ? pickValues(rows[position], [index]) : [null]),
      pickValues(rows[rows.length - 1], kept),
    );
  const others = inputFields.toSpliced(index, 1);
  const added = targets.map((name) => ({ ...inputFields[index], name, origin: undefined }));
  refuseTakenName(others, added, release);
  return {
    fields: appendFields(others, added),
    async run({ input, output }) {
      const rows: Row[] = [];
      await input.forEach((row) => {
        if (rows.push(row) === targets.length) output.put(flatten(rows.splice(0)));
      });
      if (rows.length > 0) output.put(flatten(rows));
    },
  };
}
