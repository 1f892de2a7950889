import { each } from "../../engine/presentation";
import type { OpenContext, RunContext, Step, Transform } from "../../engine/transform";
import { FatalError, InspectorError, Refusal } from "../../errors";
import type { Database } from "../../formats/database/database";
import { textParser } from "../../values/convert";
import { type Field, indexOfField, newField, type ValueType } from "../../values/field";
import { rowGroupingKey } from "../../values/grouping-key";
import { hopDoes } from "../../values/releases";
import type { Row } from "../../values/value";
import { Rejected } from "../steps/program";
import { RowPlan } from "../steps/row-plan";
import { keyBinder, keyPositions } from "./keys";
import { LoadedTable } from "./loaded-table";
import { defaultsOf, type LookupOptions, readDatabaseLookup } from "./lookup-options";
import { lookupOrigin, lookupPassages } from "./lookup-passages";
import { ResultCache } from "./result-cache";
import { changer, columnNamed, convertedRows } from "./result-rows";
import { lookupKeys, tableOf } from "./exchanges";
import { columnFields } from "../options/settings";

export const databaseLookup: Transform = {
  ids: ["DBLookup"],
  label: "Database lookup",
  family: "database",
  exchanges: (settings, context) => ({
    reads: {
      from: tableOf(settings, context, "lookup/"),
      columns: columnFields(settings, "lookup/value", "name", "rename"),
    },
    keys: lookupKeys(settings),
  }),
  shows: {
    Connection: "connection",
    Table: "lookup/table",
    Keys: each("lookup/key", "{field} {condition}[ {name}][ and {name2}]"),
    Returns: each("lookup/value", "{name}[ as {rename}]"),
  },
  nature: "reader",
  passes: lookupPassages,
  origin: lookupOrigin,
  configure(settings, context) {
    const options = readDatabaseLookup(settings, context);
    return { effects: options.source.effects(false), open: (opening) => open(options, opening) };
  },
};

async function open(options: LookupOptions, opening: OpenContext): Promise<Step> {
  const { inputFields, handlesErrors } = opening;
  const { source, keys, returned, environment, cacheSize } = options;
  const columns = await source.describe(opening, [], `SELECT * FROM ${options.table} LIMIT 0`);
  const named = (name: string): Field => columnNamed(columns, name, source.connection.dialect.syntax);
  const added = returned.map(({ column, name, type }): Field => {
    if (!type) return { ...named(column), name };
    const { length, precision } = columns[indexOfField(columns, column)] ?? {};
    const isSized = length !== undefined && hopDoes(environment, "keepsColumnSizes");
    return { ...newField(name, type, environment), ...(isSized && { length, precision }) };
  });
  const defaults = defaultsOf(options, added);
  const trimmers = returned.map(({ trim }, index) =>
    trim !== "none" && added[index].type === "String"
      ? textParser({ ...added[index], trim }, environment)
      : undefined,
  );

  // A key's value takes the type of its column.
  const positions = keyPositions(keys, inputFields);
  const keyTypes = keys.flatMap(({ column, fields }) => fields.map(() => named(column).type));
  const keyFields = positions.map((position, index) => asKeyField(inputFields[position], keyTypes[index]));
  const keyConverters = positions.map((position, index) =>
    changer(inputFields[position], keyFields[index], environment),
  );
  const cacheKey = rowGroupingKey(keyFields, [...keyFields.keys()], environment, { hashed: true });

  const row = new RowPlan(inputFields);
  const cache = cacheSize === undefined ? undefined : new ResultCache(cacheSize);
  let find: Search;
  row.failures = { code: "DBLOOKUPD001" };
  row.around = (run, handleRows) =>
    source.use(run, async (database) => {
      find = options.loadsAll
        ? await tableSearch(database, options, [...keys.map(({ column }) => named(column)), ...added], run)
        : querySearch(database, options, keyFields, added);
      await handleRows();
    });
  row.addRepeated(added, positions, async (_, cells, { count }) => {
    const values = keyConverters.map((convert, index) => convert(cells[index]));
    const cached = cache?.get(cacheKey(values))?.[0];
    const found = cached ?? (await find(values));
    if (found && !cached && !options.loadsAll) count("Input");
    if (!found && options.dropsUnmatched) return [];
    if (!found && handlesErrors) throw new Rejected("No lookup found", "DBL001");
    if (!cached) cache?.set(cacheKey(values), [found ?? defaults]);
    const trimmed = found?.map((value, index) => {
      const trim = trimmers[index];
      return trim ? trim(value as string | null) : value;
    });
    return [trimmed ?? defaults];
  });
  return row.step(handlesErrors);
}

function asKeyField(field: Field, type: ValueType): Field {
  if (field.type === type) return field;
  return { ...field, type, precision: field.type === "String" ? undefined : field.precision };
}

type Search = (values: Row) => Promise<Row | undefined>;

function querySearch(database: Database, options: LookupOptions, keyFields: Field[], added: Field[]): Search {
  const { source, keys, failsOnSeveral, environment } = options;
  const bind = keyBinder(keys, keyFields, source.connection);
  return async (values) => {
    if (keys.some(({ condition }) => condition === "IS NOT NULL"))
      throw new FatalError(
        'Hop writes faulty SQL for IS NOT NULL. It works only with "Load all data from table".',
      );
    const result = await database.all(source.sql, bind(values), failsOnSeveral ? 2 : 1);
    if (result.rows.length > 1)
      throw new InspectorError("The lookup found several rows, and is set to fail on that.");
    return convertedRows(result, added, environment)[0];
  };
}

async function tableSearch(
  database: Database,
  { source, keys, environment }: LookupOptions,
  fields: Field[],
  context: RunContext,
): Promise<Search> {
  const table = new LoadedTable(keys, fields, environment);
  for await (const result of database.query(source.sql)) {
    context.count("Input", result.rows.length);
    const misfit = fields.findIndex(
      ({ type }, at) => result.rows.some((row) => row[at] !== null) && type !== result.fields[at].type,
    );
    if (misfit >= keys.length)
      throw new Refusal(
        `With "Load all data from table", Hop does not convert "${fields[misfit].name}" to ${fields[misfit].type}. Give it the type ${result.fields[misfit].type}.`,
      );
    for (const row of convertedRows(result, fields, environment)) table.add(row);
  }
  return (values) => Promise.resolve(table.find(values));
}
