import { reading } from "../../engine/passage";
import type { ConfigureContext, OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { Database } from "../../formats/database/database";
import { BATCH_ROWS, type Parameter, type Result } from "../../formats/database/dialect";
import { rowBinder } from "../../formats/database/parameters";
import { splitAtPlaceholders, type Syntax, tokenize } from "../../formats/database/sql-text";
import type { XmlElement } from "../../pipeline/xml";
import { converter } from "../../values/convert";
import {
  appendFields,
  type Field,
  positionsOf,
  requireField,
  type ValueEnvironment,
  valueTypeNamed,
} from "../../values/field";
import { hopDoes } from "../../values/releases";
import type { Row } from "../../values/value";
import { size, withoutBlanks } from "../options/field-definition";
import { parseCount } from "../options/settings";
import { databaseOf } from "./exchanges";
import { checkTypes, Source } from "./source";
import { connectionOf } from "./target";
import { sqlFiles, writtenSql } from "./written-sql";

interface Options {
  readonly source: Source;
  readonly limit: number;
  readonly forEachRow: boolean;
  readonly needsInput: boolean;
  /** The fields that `{name}` placeholders stand for. Without any, all input fields are parameters. */
  readonly parameterNames: readonly string[];
  readonly specifiedFields?: readonly Field[];
  readonly validatesTypes: boolean;
  readonly environment: ValueEnvironment;
}

/** Hop reads as many rows as a hop holds. A query that ends within them keeps no lock from a writer after it. */
const READ_AHEAD_ROWS = 10_000;

export const tableInput: Transform = {
  ids: ["TableInput"],
  label: "Table input",
  family: "database",
  exchanges(settings, context) {
    const [database, written] = [databaseOf(settings, context), query(settings, context)];
    const { sql, names } = settings.flag("use_named_parameters")
      ? withoutNames(written, database.syntax ?? "postgresql")
      : { sql: written, names: [] };
    const [file] = sqlFiles(settings, context);
    return {
      sql: { database, text: sql, file, parameters: names.length > 0 ? names : undefined, gives: "its rows" },
    };
  },
  shows: { Connection: "connection", SQL: "sql", "SQL file": "sql_from_file" },
  newer: {
    sql_from_file: "queryFromFile",
    use_named_parameters: "namedParameters",
    specify_fields: "specifiedFields",
  },
  nature: "reader",
  commentsFields: true,
  onHop: { query },
  passes(step) {
    const { settings, context, inputFields } = step;
    const named = settings.flag("use_named_parameters")
      ? withoutNames(query(settings, context), connectionOf(settings, context).dialect.syntax).names
      : [];
    return [reading(step, parameterPositions(named, inputFields))];
  },
  origin({ settings, context }) {
    const { syntax } = connectionOf(settings, context).dialect;
    const sql = query(settings, context);
    return {
      query: { sql: settings.flag("use_named_parameters") ? withoutNames(sql, syntax).sql : sql, syntax },
    };
  },
  configure(settings, context) {
    const { variables, environment } = context;
    const connection = connectionOf(settings, context);
    const resolved = query(settings, context);
    const { sql, names } = settings.flag("use_named_parameters")
      ? withoutNames(resolved, connection.dialect.syntax)
      : { sql: resolved, names: [] };
    const options: Options = {
      source: new Source(connection, sql, context),
      limit: Math.max(parseCount(variables.resolve(settings.text("limit") ?? ""), environment) ?? 0, 0),
      forEachRow: settings.flag("execute_each_row"),
      needsInput: settings.text("lookup") !== undefined,
      parameterNames: names,
      specifiedFields: settings.flag("specify_fields") ? readSpecifiedFields(settings, context) : undefined,
      validatesTypes: settings.flag("validate_specified_fields"),
      environment,
    };
    return {
      effects: options.source.effects(!options.forEachRow, sqlFiles(settings, context)),
      open: (opening) => open(options, opening),
    };
  },
};

function withoutNames(written: string, syntax: Syntax): { sql: string; names: string[] } {
  const tokens = tokenize(written, syntax);
  const names: string[] = [];
  let sql = "";
  let name: string | undefined;
  for (const { text } of tokens) {
    if (name === undefined && text === "{" && !sql.endsWith("$")) name = "";
    else if (name === undefined) sql += text;
    else if (text !== "}") name += text;
    else {
      names.push(name.trim());
      sql += "?";
      name = undefined;
    }
  }
  if (name !== undefined) throw new InspectorError("A named parameter in its SQL lacks the closing }.");
  if (names.length > 0 && tokens.some(({ text }) => text === "?")) {
    throw new InspectorError("Its SQL mixes named parameters with ? placeholders.");
  }
  return { sql, names };
}

function parameterPositions(names: readonly string[], fields: readonly Field[]): number[] {
  return names.length > 0 ? positionsOf(fields, names) : [...fields.keys()];
}

function readSpecifiedFields(settings: XmlElement, { variables }: ConfigureContext): Field[] {
  const fields = settings
    .children("fields/field")
    .filter((element) => element.text("name"))
    .map((element) =>
      withoutBlanks({
        name: variables.resolve(element.text("name") ?? ""),
        type: valueTypeNamed(element.text("type")) ?? "String",
        length: size(element.integer("length", -1)),
        precision: size(element.integer("precision", -1)),
        mask: element.text("format"),
      }),
    );
  if (fields.length === 0) throw new InspectorError('"Specify output fields" is on, and there are none.');
  return appendFields([], fields);
}

async function open(options: Options, opening: OpenContext): Promise<Step> {
  const { inputFields } = opening;
  const { source, parameterNames, specifiedFields, forEachRow, limit } = options;
  const { connection } = source;
  const { syntax } = connection.dialect;
  const placeholders = splitAtPlaceholders(source.sql, syntax).length - 1;
  const isNewer = (): boolean => inputFields.length > 0 && hopDoes(options.environment, "bindsAnyInput");
  // Otherwise a hop into it only makes it wait.
  const binds = placeholders > 0 ? options.needsInput || isNewer() : options.needsInput && !isNewer();
  const repeats = forEachRow && (options.needsInput || isNewer());
  const positions = binds || parameterNames.length > 0 ? parameterPositions(parameterNames, inputFields) : [];
  const bind = rowBinder(inputFields, positions, connection);
  // The values of several rows fill the placeholders one after the other.
  const nulls = Array.from(
    { length: positions.length > 0 ? placeholders : 0 },
    (_, index) => bind([])[index % positions.length],
  );
  // Hop takes no text lengths from a MySQL query that runs.
  const asRun = (field: Field): Field =>
    syntax === "mysql" && (field.type === "String" || field.type === "JSON")
      ? withoutBlanks({ ...field, length: undefined })
      : field;
  const fields = specifiedFields ?? (await source.describe(opening, nulls)).map(asRun);

  async function putRows(database: Database, parameters: Parameter[], context: RunContext): Promise<void> {
    const { output, note, runWrites } = context;
    let count = 0;
    let convert: ((row: Row) => Row) | undefined;
    const ignoresLimit = syntax === "duckdb";
    if (ignoresLimit && limit > 0) note("Hop ignores the limit on DuckDB. Put LIMIT into the SQL.");
    const bound = parameters.length > 0 ? parameters : undefined;
    for await (const result of database.query(source.sql, bound, ignoresLimit ? 0 : limit)) {
      if (!specifiedFields) checkTypes(result, fields);
      else if (result.fields.length > 0) convert ??= specifiedConverter(result, options, specifiedFields);
      const { length } = result.batch ?? result.rows;
      if (result.batch && !convert && length >= BATCH_ROWS) output.putBatch(result.batch);
      else for (const row of result.rows) output.put(convert ? convert(row) : row);
      count += length;
      context.count("Input", length);
      if (!runWrites || count > READ_AHEAD_ROWS) await output.flush();
    }
    if (output.full) await output.flush();
  }

  return {
    fields,
    async run(context) {
      if (forEachRow) {
        return source.use(context, (database) =>
          context.input.forEach((row) => (repeats ? putRows(database, bind(row), context) : undefined)),
        );
      }
      const parameters: Parameter[] = [];
      await context.input.forEach((row) => {
        if (parameterNames.length > 0 && parameters.length > 0) return;
        if (parameters.push(...bind(row)) <= placeholders) return;
        throw new InspectorError(
          `Its SQL has ${placeholders} placeholders (?), and its input has more values.`,
        );
      });
      if (parameters.length === 0 && ((options.needsInput && binds) || parameterNames.length > 0)) {
        throw new InspectorError("It takes its parameters from its input, which has no rows.");
      }
      await source.use(context, (database) => putRows(database, parameters, context));
    },
  };
}

function specifiedConverter(result: Result, options: Options, fields: readonly Field[]): (row: Row) => Row {
  const columns = appendFields([], result.fields);
  const pickers = fields.map((field) => {
    const position = requireField(columns, field.name);
    const { type } = columns[position];
    if (options.validatesTypes && type !== field.type) {
      throw new InspectorError(
        `The field "${field.name}" is specified as ${field.type}, and its column is ${type}.`,
      );
    }
    const convert = converter(columns[position], field, options.environment);
    return (row: Row) => convert(row[position]);
  });
  return (row) => pickers.map((pick) => pick(row));
}

function query(settings: XmlElement, context: ConfigureContext): string {
  return writtenSql(settings, context, "variables_active");
}
