import { adding, fromNothing, namedBy } from "../../engine/passage";
import { each } from "../../engine/presentation";
import { type OpenContext, type Step, type Transform, writer } from "../../engine/transform";
import type { Database } from "../../formats/database/database";
import type { Parameter } from "../../formats/database/dialect";
import { rowBinder } from "../../formats/database/parameters";
import { firstWord, splitStatements } from "../../formats/database/sql-text";
import type { XmlElement } from "../../pipeline/xml";
import { appendFields, type Field, requireField, type ValueEnvironment } from "../../values/field";
import type { Row } from "../../values/value";
import { counterField } from "../options/added-fields";
import { listedNames, textOr } from "../options/settings";
import { RowPlan } from "../steps/row-plan";
import { databaseOf } from "./exchanges";
import { scriptFiller } from "./script-arguments";
import { Target } from "./target";
import { notingRejected, Transaction } from "./writing";
import { sqlFiles, writtenSql } from "./written-sql";

/** The setting that names each count's field, by the first word of the statements that it counts. */
const COUNT_SETTINGS = {
  update: "update_field",
  insert: "insert_field",
  delete: "delete_field",
  select: "read_field",
};

interface Counts {
  readonly countedVerbs: readonly string[];
  readonly countFields: readonly Field[];
}

interface Options extends Counts {
  readonly transformName: string;
  readonly target: Target;
  readonly script: string;
  readonly isOneStatement: boolean;
  readonly forEachRow: boolean;
  readonly argumentNames: readonly string[];
  readonly bindsArguments: boolean;
  readonly quotesStrings: boolean;
  readonly environment: ValueEnvironment;
}

export const RUNS_SQL_SCRIPT = writer("it runs a SQL script");

export const executeSql: Transform = {
  ids: ["ExecSql"],
  label: "Execute SQL script",
  family: "database",
  exchanges: (settings, context) => ({
    sql: {
      database: databaseOf(settings, context),
      text: writtenSql(settings, context, "replace_variables"),
      file: sqlFiles(settings, context)[0],
      parameters: listedNames(settings, "arguments/argument"),
    },
  }),
  shows: { Connection: "connection", SQL: "sql", Arguments: each("arguments/argument") },
  newer: { sql_from_file: "sqlFromFile" },
  nature: RUNS_SQL_SCRIPT,
  passes: (step) =>
    step.settings.flag("execute_each_row")
      ? [adding(step, namedBy(step, "arguments/argument/name"))]
      : fromNothing(step),
  configure(settings, context) {
    const { environment } = context;
    const options: Options = {
      transformName: context.transformName,
      target: new Target(settings, context),
      script: writtenSql(settings, context, "replace_variables"),
      isOneStatement: settings.flag("single_statement"),
      forEachRow: settings.flag("execute_each_row"),
      argumentNames: settings.children("arguments/argument").map((argument) => argument.text("name") ?? ""),
      bindsArguments: settings.flag("set_params"),
      quotesStrings: settings.flag("quoteString"),
      ...readCounts(settings, environment),
      environment,
    };
    return {
      effects: {
        ...options.target.effects({}),
        reads: () => sqlFiles(settings, context).map((name) => ({ kind: "file", name })),
      },
      open: (opening) => (options.forEachRow ? forEachRow(options, opening) : once(options)),
    };
  },
};

export function readCounts(settings: XmlElement, environment: ValueEnvironment): Counts {
  const counts = Object.entries(COUNT_SETTINGS).filter(([, path]) => settings.text(path));
  return {
    countedVerbs: counts.map(([verb]) => verb),
    countFields: counts.map(([, path]) => counterField(textOr(settings, path, ""), environment)),
  };
}

function once(options: Options): Step {
  return {
    fields: appendFields([], options.countFields),
    startsFirst: true,
    async run(context) {
      await Transaction.use(
        { connection: options.target.connection, commitSize: 0 },
        context,
        async (transaction) =>
          context.output.put(
            await transaction.run((database) => runScript(database, options.script, [], options)),
          ),
      );
      await context.input.forEach(() => undefined);
    },
  };
}

function forEachRow(options: Options, { inputFields, handlesErrors }: OpenContext): Step {
  const { script, bindsArguments, quotesStrings, environment } = options;
  const { connection } = options.target;
  const positions = options.argumentNames.map((name) => requireField(inputFields, name));
  const fields = positions.map((position) => inputFields[position]);
  const bind = rowBinder(fields, bindsArguments ? [...fields.keys()] : [], connection);
  const fill = bindsArguments
    ? () => script
    : scriptFiller(script, connection.dialect.syntax, fields, quotesStrings, environment);
  const row = new RowPlan(inputFields);
  let transaction: Transaction;
  row.failures = { code: "ExecSql001" };
  row.around = (run, handleRows) =>
    Transaction.use({ connection, commitSize: 0 }, run, (begun) => ((transaction = begun), handleRows()));
  row.addAll(
    options.countFields,
    ...notingRejected(options.transformName, row, positions, (_, cells) =>
      transaction.run(async (database) => runScript(database, fill(cells), bind(cells), options)),
    ),
  );
  return row.step(handlesErrors);
}

/** Every statement gets all the parameters. */
export async function runScript(
  database: Database,
  script: string,
  parameters: Parameter[],
  options: Pick<Options, "isOneStatement" | "countedVerbs">,
): Promise<Row> {
  const { syntax } = database.connection.dialect;
  const totals = new Map<string, number>();
  for (const sql of options.isOneStatement ? [script] : splitStatements(script, syntax)) {
    const verb = firstWord(sql, syntax);
    let count = 0;
    if (verb === "select" && !options.isOneStatement && !/\sinto\s/i.test(sql)) {
      for await (const { rows } of database.query(sql, parameters)) count += rows.length;
    } else {
      const changed = await database.execute(sql, parameters);
      if (verb !== "select") count = changed;
    }
    totals.set(verb, (totals.get(verb) ?? 0) + count);
  }
  return options.countedVerbs.map((verb) => BigInt(totals.get(verb) ?? 0));
}
