import { oneForOne } from "../../engine/passage";
import { each } from "../../engine/presentation";
import type { Transform } from "../../engine/transform";
import { writingStep } from "../steps/row-by-row";
import { changeRows } from "./keyed-changes";
import { readKeyedOptions } from "./keyed-table";
import { keyedExchange } from "./exchanges";

export const deleteRows: Transform = {
  ids: ["Delete"],
  label: "Delete",
  family: "database",
  exchanges: keyedExchange,
  shows: {
    Connection: "connection",
    Table: "lookup/table",
    Keys: each("lookup/key", "{field} {condition}[ {name}][ and {name2}]"),
  },
  nature: "writer",
  passes: oneForOne,
  configure(settings, configuring) {
    const options = readKeyedOptions(settings, configuring);
    return {
      effects: options.target.effects(options),
      open: ({ inputFields }) =>
        writingStep(inputFields, (context) =>
          changeRows(options, inputFields, "DEL001", context, async (table, row) => {
            await table.delete(row);
            return row;
          }),
        ),
    };
  },
};
