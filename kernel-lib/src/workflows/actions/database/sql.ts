import { InspectorError } from "../../../errors";
import { charsetNamed } from "../../../formats/charset";
import { readWholeFile } from "../../../formats/vfs/files";
import { defaultEncoding } from "../../../pipeline/java-properties";
import { runScript } from "../../../transforms/database/execute-sql";
import { requireText } from "../../../transforms/options/settings";
import type { Action } from "../../action";
import { queryResource, tableResource, useDatabase } from "./connections";
import type { Variables } from "../../../pipeline/variables";
import type { XmlElement } from "../../../pipeline/xml";
import { namedDatabase } from "../../../transforms/database/exchanges";
import { sqlInFile } from "../../../transforms/database/written-sql";

export const sql: Action = {
  ids: ["SQL"],
  label: "SQL",
  family: "database",
  shows: { Connection: "connection", SQL: "sql", "SQL file": "sqlfilename" },
  nature: "writer",
  exchanges(settings, { variables, connection, resolvePath }) {
    const name = settings.text("connection") ?? "";
    const database = namedDatabase(variables.resolveIfPossible(name), () => connection(name));
    const file = settings.flag("sqlfromfile")
      ? resolvePath(requireText(settings, "sqlfilename", "SQL filename"))
      : undefined;
    const text = file ? sqlInFile(file, charsetOf(settings, variables)) : (settings.text("sql") ?? "");
    return {
      sql: {
        database,
        file,
        text: settings.flag("useVariableSubstitution") ? variables.resolveIfPossible(text) : text,
      },
    };
  },
  configure(settings, { variables, connection: connectionNamed, resolvePath }) {
    const connection = connectionNamed(settings.text("connection"));
    const file =
      settings.flag("sqlfromfile") && resolvePath(requireText(settings, "sqlfilename", "SQL filename"));
    const charset = charsetOf(settings, variables);
    return {
      effects: {
        reads: file
          ? [{ kind: "file", name: file }, tableResource(connection)]
          : [queryResource(connection, variables.resolveKnown(settings.text("sql") ?? ""))],
        writes: [tableResource(connection)],
      },
      async run(result, run) {
        const text = file
          ? charset.decode(await readWholeFile(file)).replace(/\r\n?/g, "\n")
          : settings.text("sql");
        if (text === undefined && !settings.child("sql"))
          throw new InspectorError('The setting "SQL" is empty.');
        const script = settings.flag("useVariableSubstitution") ? variables.resolve(text ?? "") : text;
        const options = { isOneStatement: settings.flag("sendOneStatement"), countedVerbs: [] };
        await useDatabase(
          connection,
          "write",
          run,
          async (database) => script && runScript(database, script, [], options),
        );
        result.end(true);
      },
    };
  },
};

function charsetOf(settings: XmlElement, variables: Variables): ReturnType<typeof charsetNamed> {
  return charsetNamed(variables.resolve(settings.text("sqlfilename_encoding")) || defaultEncoding(variables));
}
