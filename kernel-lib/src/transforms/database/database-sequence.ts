import type { ConfigureContext, Configured } from "../../engine/transform";
import { Database } from "../../formats/database/database";
import { quoteTable } from "../../formats/database/names";
import type { XmlElement } from "../../pipeline/xml";
import { appendFields } from "../../values/fields";
import { newField } from "../../values/masks";
import { concatRows } from "../../values/source-text";
import { requireText } from "../options/settings";
import { Target } from "./target";

/** Add sequence with "Use DB to get sequence". */
export function databaseSequence(settings: XmlElement, configuring: ConfigureContext): Configured {
  const { variables, environment } = configuring;
  const target = new Target(settings, configuring);
  const schema = variables.resolve(settings.text("schema"));
  const sequence = variables.resolve(settings.text("seqname") ?? "");
  const field = newField(requireText(settings, "valuename", "Name of value"), "Integer", environment);
  return {
    effects: target.effects(
      sequence,
      "it draws its values from a database sequence",
      target.type === "POSTGRESQL" ? undefined : "Hop has no sequences on this type of database.",
    ),
    open: ({ inputFields }) => ({
      fields: appendFields(inputFields, [field]),
      run({ input, output, signal }) {
        const { connection } = target;
        const name = { kind: "typed text", value: quoteTable(schema, sequence, connection) } as const;
        return Database.use(connection, { access: "write", signal }, (database) =>
          input.forEach(async (row) => {
            const { rows } = await database.all("SELECT nextval(?)", [name]);
            output.put(concatRows(row, rows[0]));
          }),
        );
      },
    }),
  };
}
