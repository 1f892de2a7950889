import { oneForOne } from "../../engine/passage";
import { each } from "../../engine/presentation";
import type { Transform } from "../../engine/transform";
import { writingStep } from "../steps/row-by-row";
import { changeRows } from "./keyed-changes";
import { readKeyedOptions } from "./keyed-table";
import { keyedExchange } from "./exchanges";

export const insertUpdate: Transform = {
  ids: ["InsertUpdate"],
  label: "Insert / update",
  family: "database",
  exchanges: keyedExchange,
  shows: {
    Connection: "connection",
    Table: "lookup/table",
    Keys: each("lookup/key", "{field} {condition}[ {name}][ and {name2}]"),
    Columns: each("lookup/value", "{name} = {rename}"),
  },
  nature: "writer",
  passes: oneForOne,
  storesRows: true,
  configure(settings, configuring) {
    const options = {
      ...readKeyedOptions(settings, configuring, (value) => value.flag("update")),
      isBatched: false,
      inserts: true,
    };
    const updates = !settings.flag("update_bypassed");
    return {
      effects: options.target.effects(options),
      open: ({ inputFields }) =>
        writingStep(inputFields, (context) =>
          changeRows(options, inputFields, "ISU001", context, async (table, row) => {
            const found = await table.find(row);
            if (!found) await table.insert(row);
            else if (updates && found.differs()) await table.update(row);
            return row;
          }),
        ),
    };
  },
};
