import { quoteTable } from "../../../formats/database/names";
import { isReadable } from "../../../transforms/database/table-exists";
import type { Action } from "../../action";
import { queryResource, useDatabase } from "./connections";

export const tableExists: Action = {
  ids: ["TABLE_EXISTS"],
  label: "Table exists",
  family: "database",
  nature: "reader",
  configure(settings, { variables, connection: connectionNamed }) {
    const connection = connectionNamed(settings.text("connection"));
    const [schema, name = ""] = ["schemaname", "tablename"].map((tag) =>
      variables.resolve(settings.text(tag)),
    );
    const table = quoteTable(schema, name, connection);
    return {
      effects: { reads: [queryResource(connection, table)] },
      run: async (result, run) =>
        result.end(await useDatabase(connection, "read", run, (database) => isReadable(database, table))),
    };
  },
};
