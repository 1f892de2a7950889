import { oneForOne } from "../../engine/passage";
import type { RunContext, Transform } from "../../engine/transform";
import { appendFields } from "../../values/field";
import { concatRows, type Row } from "../../values/value";
import { requireText } from "../options/settings";

export const detectLastRow: Transform = {
  ids: ["DetectLastRow"],
  label: "Identify last row in a stream",
  family: "flow",
  nature: "pure",
  passes: oneForOne,
  configure(settings, { variables }) {
    const name = variables.resolve(requireText(settings, "resultfieldname", "Result fieldname"));
    return {
      open: ({ inputFields }) => ({ fields: appendFields(inputFields, [{ name, type: "Boolean" }]), run }),
    };
  },
};

async function run({ input, output }: RunContext): Promise<void> {
  let previous: Row | undefined;
  await input.forEach((row) => {
    if (previous) output.put(concatRows(previous, [false]));
    previous = row;
  });
  if (previous) output.put(concatRows(previous, [true]));
}
