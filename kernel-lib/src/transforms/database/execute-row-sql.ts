import { FatalError, InspectorError } from "../../errors";
import { readWholeFile } from "../../formats/vfs/files";
import { textFormatter } from "../../values/convert";
import { requireField } from "../../values/field";
import { requireText } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { readCounts, RUNS_SQL_SCRIPT, runScript } from "./execute-sql";
import { Target } from "./target";
import { notingRejected, readCommitSize, Transaction } from "./writing";
import { databaseOf } from "./exchanges";

export const executeRowSql = rowByRow({
  ids: ["ExecSqlRow"],
  label: "Execute row SQL script",
  family: "database",
  exchanges: (settings, context) => ({
    sql: { database: databaseOf(settings, context), parameters: [settings.text("sql_field") ?? ""] },
  }),
  shows: { Connection: "connection", "SQL field": "sql_field" },
  nature: RUNS_SQL_SCRIPT,
  configure(settings, context) {
    const { environment } = context;
    const target = new Target(settings, context);
    const sqlField = requireText(settings, "sql_field", "SQL field name");
    const namesFile = settings.flag("sqlFromfile");
    const commitSize = readCommitSize(settings, context);
    const options = {
      ...readCounts(settings, environment),
      isOneStatement: settings.flag("sendOneStatement"),
    };

    async function scriptIn(text: string | null): Promise<string> {
      if (!text && !namesFile && !options.isOneStatement) return "";
      if (!text) throw new (namesFile ? InspectorError : FatalError)(`The field "${sqlField}" is empty.`);
      return namesFile ? new TextDecoder().decode(await readWholeFile(context.resolvePath(text))) : text;
    }

    return {
      effects: target.effects({}),
      plan(row) {
        const position = requireField(row.input, sqlField);
        const format = textFormatter(row.input[position], environment);
        let transaction: Transaction;
        let done = 0;
        row.failures = { code: "ExecSqlRow001" };
        row.around = (run, handleRows) =>
          Transaction.use(
            { connection: target.connection, commitSize },
            run,
            (begun) => ((transaction = begun), handleRows()),
          );
        row.addAll(
          options.countFields,
          ...notingRejected(context.transformName, row, [position], async (_, [cell]) => {
            const script = await scriptIn(format(cell));
            const counts = await transaction.run((database) => runScript(database, script, [], options));
            // Hop's first commit comes after the first row.
            if (done++ % commitSize === 0) await transaction.commit();
            return counts;
          }),
        );
      },
    };
  },
});
