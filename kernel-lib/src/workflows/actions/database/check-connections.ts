import { InspectorError, orFault, Refusal } from "../../../errors";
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
  configure(settings, { variables, connection: connectionNamed }) {
    const checks = settings.children("connections/connection").map((line) => {
      const connection = orFault(() => connectionNamed(line.text("name")));
      if (connection instanceof Refusal) throw connection;
      const unit = MILLISECONDS[line.text("waittime") ?? ""] ?? 1;
      return { connection, milliseconds: unit * intOr(variables.resolve(line.text("waitfor")), 0) };
    });
    return {
      async run(result, run) {
        const causes: string[] = [];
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
