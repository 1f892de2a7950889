import { unlessFaulty } from "../../errors";
import type { Database } from "../../formats/database/database";
import { quoteTable } from "../../formats/database/names";
import { textFormatter } from "../../values/convert";
import { requireField } from "../../values/field";
import { isRejectable } from "../faults";
import { requireText } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { Source } from "./source";
import { connectionOf } from "./target";

export const tableExists = rowByRow({
  ids: ["TableExists"],
  label: "Table exists",
  family: "database",
  nature: "reader",
  configure(settings, context) {
    const { variables, environment } = context;
    const connection = connectionOf(settings, context);
    const source = new Source(connection, "SELECT 1", context);
    const schema = variables.resolve(settings.text("schemaname"));
    const tableField = requireText(settings, "tablenamefield", "Tablename field");
    const name = variables.resolve(requireText(settings, "resultfieldname", "Result fieldname"));

    return {
      effects: source.effects(false),
      plan(row) {
        const position = requireField(row.input, tableField);
        const format = textFormatter(row.input[position], environment);
        let database: Database;
        row.failures = { code: "TableExistsO01", field: settings.text("resultfieldname") };
        row.around = (run, handleRows) => source.use(run, (opened) => ((database = opened), handleRows()));
        row.add(
          { name, type: "Boolean" },
          row.compute([position], async (_, [cell]) => {
            const table = unlessFaulty(() =>
              quoteTable(schema, variables.resolveKnown(format(cell) ?? ""), connection),
            );
            return table !== undefined && isReadable(database, table);
          }),
        );
      },
    };
  },
});

/** As in Hop, a table exists if it can be read. Its name is quoted. */
export async function isReadable(database: Database, table: string): Promise<boolean> {
  try {
    await database.all(`SELECT 1 FROM ${table} LIMIT 0`);
    return true;
  } catch (error) {
    if (!isRejectable(error)) throw error;
    // A lost connection is no missing table.
    await database.all("SELECT 1");
    return false;
  }
}
