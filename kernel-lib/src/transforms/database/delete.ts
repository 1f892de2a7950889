import type { Transform } from "../../engine/transform";
import { changeRows, readKeyedOptions } from "./keyed-table";
import { writingStep } from "./writing";

export const deleteRows: Transform = {
  ids: ["Delete"],
  configure(settings, configuring) {
    const options = readKeyedOptions(settings, configuring);
    return {
      effects: options.target.effects(options.table),
      open: ({ inputFields }) =>
        writingStep(inputFields, (context) =>
          changeRows(options, inputFields, "DEL001", context, async (table, row) => {
            await table.delete(row);
            context.output.put(row);
          }),
        ),
    };
  },
};
