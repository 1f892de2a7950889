import { dirname } from "node:path";
import { InspectorError, orFault, Refusal, unlessFaulty } from "../../../errors";
import { member, text } from "../../../pipeline/json-file";
import type { XmlElement } from "../../../pipeline/xml";
import { access, constants, existsSync } from "../../../system/disk";
import { intOr } from "../../../transforms/options/settings";
import type { Action, ActionContext } from "../../action";
import { isHopsFailure } from "../../pipeline-run";
import { useDatabase } from "./connections";

const MILLISECONDS: Readonly<Record<string, number>> = { second: 1000, minute: 60_000, hour: 3_600_000 };

export const checkConnections: Action = {
  ids: ["CHECK_DB_CONNECTIONS"],
  label: "Check DB connections",
  family: "database",
  nature: "reader",
  async configure(settings, { variables, metadata, connection: connectionNamed, resolvePath }) {
    const lines = settings.children("connections/connection");
    const nameOf = (line: XmlElement): string => variables.resolve(line.text("name") ?? "");
    const certain: XmlElement[] = [];
    for (const line of lines)
      if (await isNewH2(nameOf(line), { metadata, variables, resolvePath })) certain.push(line);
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
            `"${nameOf(line)}" is an H2 database that does not exist yet, so connecting succeeds. Hop would leave it behind, empty.`,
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

/**
 * We cannot open H2, so we cannot tell whether a file is whole, free, and lets the user in. But where there is
 * none, H2 makes one for any user, if it may write to the folder.
 */
async function isNewH2(
  name: string,
  { metadata, variables, resolvePath }: Pick<ActionContext, "metadata" | "variables" | "resolvePath">,
): Promise<boolean> {
  const h2 = metadata.has("rdbms", name) && member(member(metadata.get("rdbms", name), "rdbms"), "H2");
  if (!h2) return false;
  const attributes = member(h2, "attributes");
  const options = Object.keys(Object(attributes) as object).filter((key) =>
    /^(EXTRA_OPTION|SQL_CONNECT)/.test(key),
  );
  const isPlain =
    !["hostname", "port", "manualUrl"].some((key) => text(h2, key)) &&
    !options.some((key) => text(attributes, key));
  // H2 refuses a name that is silently relative, and takes what follows a semicolon for settings.
  const setting = variables.resolveKnown(text(h2, "databaseName") ?? "");
  const path =
    isPlain && /^(\.?|[a-z]:)[\\/][^;]*$/i.test(setting) && unlessFaulty(() => resolvePath(setting));
  if (!path || [".mv.db", ".h2.db"].some((ending) => existsSync(path + ending))) return false;
  return access(dirname(path), constants.W_OK).then(
    () => true,
    () => false,
  );
}
