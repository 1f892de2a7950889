import { each } from "../../../engine/presentation";
import { InspectorError } from "../../../errors";
import { quoteTable } from "../../../formats/database/names";
import { isReadable } from "../../../transforms/database/table-exists";
import type { Action } from "../../action";
import { isHopsFailure } from "../../pipeline-run";
import { textAt } from "../../result";
import { tableResource, useDatabase } from "./connections";

export const truncateTables: Action = {
  ids: ["TRUNCATE_TABLES"],
  label: "Truncate tables",
  family: "database",
  shows: { Connection: "connection", Tables: each("fields/field", "[{schemaname}.]{name}") },
  nature: "writer",
  configure(settings, { variables, environment, connection: connectionNamed }) {
    const connection = connectionNamed(settings.text("connection"));
    const takesRows = settings.flag("arg_from_previous");
    const listed = settings
      .children("fields/field")
      .map((line) => ["name", "schemaname"].map((tag) => variables.resolve(line.text(tag))));
    return {
      effects: {
        writes: takesRows
          ? [tableResource(connection)]
          : listed.map(([name]) => tableResource(connection, name)),
        takes: takesRows ? ["rows"] : [],
      },
      async run(result, run) {
        const tables = takesRows
          ? result.rows.map((row) => [0, 1].map((at) => textAt(row, at, environment)))
          : listed;
        result.lines.Deleted = 0;
        if (tables.length === 0) return result.end(true);
        let isConnected = false;
        await useDatabase(connection, "write", run, async (database) => {
          isConnected = true;
          for (const [name, schema] of tables) {
            if (!name) continue;
            const table = quoteTable(schema, name, connection);
            if (!(await isReadable(database, table)))
              throw new InspectorError(`The table ${table} does not exist.`);
            await database.execute(`${connection.dialect.truncate} ${table}`);
            result.lines.Deleted++;
          }
        }).catch((error: unknown) => {
          if (isConnected || !isHopsFailure(error) || run.signal.aborted) throw error;
          run.note(`It emptied nothing, and Hop takes that for a success. ${error.message}`);
        });
        result.end(true);
      },
    };
  },
};
