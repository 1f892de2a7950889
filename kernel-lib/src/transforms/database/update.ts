import { adding, namedBy } from "../../engine/passage";
import { each } from "../../engine/presentation";
import { type OpenContext, type Step, type Transform, writer } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { appendFields } from "../../values/field";
import { concatRows, type Row } from "../../values/value";
import { keyedExchange } from "./exchanges";
import { changeRows } from "./keyed-changes";
import { type KeyedOptions, readKeyedOptions } from "./keyed-table";

interface Options extends KeyedOptions {
  readonly looksUp: boolean;
  readonly ignoresMissing: boolean;
  /** The field that says whether the key was found. */
  readonly flagField?: string;
}

export const update: Transform = {
  ids: ["Update"],
  label: "Update",
  family: "database",
  exchanges: keyedExchange,
  shows: {
    Connection: "connection",
    Table: "lookup/table",
    Keys: each("lookup/key", "{field} {condition}[ {name}][ and {name2}]"),
    Columns: each("lookup/value", "{name} = {rename}"),
  },
  nature: (settings, handlesErrors) => {
    const showsMisses = settings.flag("error_ignored")
      ? settings.text("ignore_flag_field") !== undefined
      : handlesErrors;
    return writer(showsMisses && !settings.flag("skip_lookup") && "its rows depend on which keys it finds");
  },
  passes: (step) => [adding(step, namedBy(step, "lookup/key/name", "lookup/key/name2"))],
  configure(settings, context) {
    const options: Options = {
      ...readKeyedOptions(settings, context),
      looksUp: !settings.flag("skip_lookup"),
      ignoresMissing: settings.flag("error_ignored"),
      flagField: settings.text("ignore_flag_field"),
    };
    return {
      effects: options.target.effects(options),
      open: (opening) => open(options, opening),
    };
  },
};

function open(options: Options, { inputFields, handlesErrors }: OpenContext): Step {
  const { flagField, keys } = options;
  const flagged = (row: Row, isFound: boolean): Row => (flagField ? concatRows(row, [isFound]) : row);
  const keyNames = keys.flatMap(({ condition, fields }) =>
    condition === "= ~NULL" ? [...fields, `${fields[0]}_1`] : fields,
  );
  const description = `The table ${options.table} has no row with this row's key.`;
  return {
    fields: appendFields(inputFields, flagField ? [{ name: flagField, type: "Boolean" }] : []),
    run(context) {
      const { input, output } = context;
      if (context.held) return input.forEach((row) => output.put(flagged(row, true)));
      return changeRows(options, inputFields, "UPD001", context, async (table, row) => {
        const found = options.looksUp ? await table.find(row) : { differs: () => true };
        if (found?.differs()) await table.update(row);
        if (found || options.ignoresMissing) return flagged(row, found !== undefined);
        if (!handlesErrors) throw new InspectorError(description);
        output.reject(row, { description, field: keyNames.join(", "), code: "UPD001" });
        return undefined;
      });
    },
  };
}
