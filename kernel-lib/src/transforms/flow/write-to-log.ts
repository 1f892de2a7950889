import type { OpenContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { requireField } from "../../values/fields";
import { Unconverted } from "../../values/value";
import { textOr } from "../options/settings";

/** It logs nothing, so no value reaches a saved output. But it fails where logging fails in Hop. */
export const writeToLog: Transform = {
  ids: ["WriteToLog"],
  configure(settings) {
    const names = settings.children("fields/field").map((element) => textOr(element, "name", ""));
    const isSilent = /detailed|debug|rowlevel/i.test(textOr(settings, "loglevel", ""));
    const limit = settings.flag("limitRows") ? Math.max(1, settings.integer("limitRowsNumber", 0)) : Infinity;
    return { effects: {}, open: (context) => open(names, isSilent ? 0 : limit, context) };
  },
};

function open(names: readonly string[], loggedRows: number, { inputFields: fields }: OpenContext): Step {
  return {
    fields,
    run({ input, output }) {
      let lazyIndexes: number[] | undefined;
      let count = 0;
      return input.forEach((row) => {
        // A field that is gone matters only once a row comes.
        lazyIndexes ??= (
          names.length > 0 ? names.map((name) => requireField(fields, name)) : [...fields.keys()]
        ).filter((index) => fields[index].lazy);
        for (const index of count++ < loggedRows ? lazyIndexes : []) {
          const value = row[index];
          if (value instanceof Unconverted) throw new InspectorError(value.reason);
        }
        output.put(row);
      });
    },
  };
}
