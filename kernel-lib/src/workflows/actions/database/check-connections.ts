import { InspectorError, orFault, Refusal } from "../../../errors";
import { member, text } from "../../../pipeline/json-file";
import type { Metadata } from "../../../pipeline/metadata";
import type { XmlElement } from "../../../pipeline/xml";
import { intOr } from "../../../transforms/options/settings";
import type { Action } from "../../action";
import { isHopsFailure } from "../../pipeline-run";
import { useDatabase } from "./connections";

const MILLISECONDS: Readonly<Record<string, number>> = { second: 1000, minute: 60_000, hour: 3_600_000 };

export const checkConnections: Action = {
  ids: ["CHECK_DB_CONNECTIONS"],
  label: "Check DB connections",
  family: "database",
  nature: "reader",
  configure(settings, { variables, metadata, connection: connectionNamed }) {
    const lines = settings.children("connections/connection");
    const nameOf = (line: XmlElement): string => variables.resolve(line.text("name") ?? "");
    const certain = lines.filter((line) => isOpenFile(nameOf(line), metadata));
    const checks = lines
      .filter((line) => !certain.includes(line))
      .map((line) => {
        const connection = orFault(() => connectionNamed(line.text("name")));
        if (connection instanceof Refusal) throw connection;
        const unit = MILLISECONDS[line.text("waittime") ?? ""] ?? 1;
        return { connection, milliseconds: unit * intOr(variables.resolve(line.text("waitfor")), 0) };
      });
    return {
      async run(result, run) {
        const causes: string[] = [];
        for (const line of certain)
          run.note(
            `"${nameOf(line)}" is an H2 file without a login, so it counts as reachable. It was not opened.`,
          );
        for (const { connection, milliseconds } of checks) {
          try {
            if (connection instanceof InspectorError) throw connection;
            await useDatabase(connection, "read", run, async (database) => {
              await database.all("SELECT 1");
              await run.pause(Math.max(0, milliseconds));
            });
          } catch (error) {
            if (!isHopsFailure(error)) throw error;
            causes.push(error.message);
          }
        }
        result.end(causes.length === 0, causes);
      },
    };
  },
};

/** We cannot open H2. But Hop needs no server for such a database, and makes it if it is not there. */
function isOpenFile(name: string, metadata: Metadata): boolean {
  const h2 = metadata.has("rdbms", name)
    ? member(member(metadata.get("rdbms", name), "rdbms"), "H2")
    : undefined;
  const isSet = (key: string): boolean => Boolean(text(h2, key)?.replace(/^Encrypted\s*$/, ""));
  return h2 !== undefined && !["hostname", "manualUrl", "username", "password"].some(isSet);
}
