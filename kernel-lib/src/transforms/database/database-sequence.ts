import type { ConfigureContext, Effects } from "../../engine/transform";
import { Database } from "../../formats/database/database";
import { quoteTable } from "../../formats/database/names";
import type { XmlElement } from "../../pipeline/xml";
import { newField } from "../../values/field";
import type { Row } from "../../values/value";
import { requireText } from "../options/settings";
import type { Planner } from "../steps/row-by-row";
import { Target } from "./target";

/** Add sequence with "Use DB to get sequence". */
export function databaseSequence(
  settings: XmlElement,
  configuring: ConfigureContext,
): { effects: Effects; plan: Planner } {
  const { variables, environment } = configuring;
  const target = new Target(settings, configuring);
  const schema = variables.resolve(settings.text("schema"));
  const sequence = variables.resolve(settings.text("seqname") ?? "");
  const field = newField(requireText(settings, "valuename", "Name of value"), "Integer", environment);
  return {
    effects: target.effects(
      { table: sequence },
      target.type === "POSTGRESQL" ? undefined : "Hop has no sequences on this type of database.",
    ),
    plan(row) {
      let draw: () => Promise<Row>;
      row.around = ({ signal }, handleRows) => {
        const { connection } = target;
        const name = { kind: "typed text", value: quoteTable(schema, sequence, connection) } as const;
        return Database.use(connection, { access: "write", signal }, (database) => {
          draw = async () => (await database.all("SELECT nextval(?)", [name])).rows[0];
          return handleRows();
        });
      };
      row.addAll([field], [], () => draw());
    },
  };
}
