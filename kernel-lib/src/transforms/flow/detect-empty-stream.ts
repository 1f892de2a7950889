import { dropping } from "../../engine/passage";
import type { Transform } from "../../engine/transform";

/** Gives one row of nulls for an empty stream, and no row for any other. */
export const detectEmptyStream: Transform = {
  ids: ["DetectEmptyStream"],
  label: "Detect empty stream",
  family: "flow",
  expectsNoRows: true,
  nature: "pure",
  passes: (step) => dropping(step, () => "This transform passes on no row that it gets."),
  configure: () => ({
    open: ({ inputFields }) => ({
      fields: inputFields,
      async run({ input, output }) {
        if (!(await input.read())) output.put(inputFields.map(() => null));
        while (await input.read());
      },
    }),
  }),
};
