import { fromNothing } from "../../engine/passage";
import type { Transform } from "../../engine/transform";
import { appendFields } from "../../values/field";
import { requireText } from "../options/settings";
import { dataSetRows, readDataSet } from "./data-set";
import { statsOf } from "./files/file-list";

export const dataSetInput: Transform = {
  ids: ["DataSetInput"],
  label: "Data set input",
  family: "input",
  nature: "reader",
  passes: fromNothing,
  configure(settings, context) {
    const { path, fields } = readDataSet(
      context.variables.resolve(requireText(settings, "dataSetName", "Data set")),
      context,
    );
    return {
      effects: { reads: () => [{ kind: "file", name: path }] },
      open: () => ({
        fields: appendFields([], fields),
        async run({ output, note }) {
          if (!(await statsOf(path))) {
            context.foundNoFile();
            return note(`${path} does not exist, so the data set is empty.`);
          }
          for await (const row of dataSetRows({ path, fields }, context.environment)) {
            output.put(row);
            if (output.full) await output.flush();
          }
        },
      }),
    };
  },
};
