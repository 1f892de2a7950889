import { each } from "../../engine/presentation";
import { type RunContext, writer } from "../../engine/transform";
import { Refusal } from "../../errors";
import { quoteName } from "../../formats/database/names";
import { type Field, requireField, type ValueEnvironment } from "../../values/field";
import { rowGroupingKey } from "../../values/grouping-key";
import { extendHash, hasJavaHash, javaHash } from "../../values/java-hash";
import { lazyEffect } from "../../values/lazy";
import { LazyValue, type Row, type Value } from "../../values/value";
import { counterField } from "../options/added-fields";
import { columnFields, intOr, requireText } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { tableOf } from "./exchanges";
import type { ColumnSource } from "./insert-statement";
import { type Key, keyBinder, whereClause } from "./keys";
import { ResultCache } from "./result-cache";
import { convertedRows } from "./result-rows";
import { Target } from "./target";
import {
  GETS_GENERATED_KEYS,
  type KeyMethod,
  MOMENT,
  readNaturalKeys,
  TechnicalKeyTable,
  WHOLE_NUMBER,
  whyNoKeys,
} from "./technical-keys";
import { notingRejected, readCommitSize, Transaction } from "./writing";

interface Options {
  readonly schema?: string;
  readonly table: string;
  readonly keys: readonly ColumnSource[];
  readonly keyColumn: string;
  readonly method: KeyMethod;
  readonly sequence: string;
  readonly hashColumn?: string;
  readonly dateColumn?: string;
  /** 0 is no limit, and less is no cache. */
  readonly cacheSize: number;
  readonly preloads: boolean;
  readonly environment: ValueEnvironment;
}

export const combinationLookup = rowByRow({
  ids: ["CombinationLookup"],
  label: "Combination lookup/update",
  family: "database",
  exchanges(settings, context) {
    const [table, keys] = [
      tableOf(settings, context),
      columnFields(settings, "fields/key", "lookup", "name"),
    ];
    return { reads: { from: table, columns: "by name" }, writes: { to: table, columns: keys }, keys };
  },
  shows: { Connection: "connection", Table: "table", Keys: each("fields/key", "{lookup} = {name}") },
  nature: writer(GETS_GENERATED_KEYS),
  configure(settings, context) {
    const { variables, environment } = context;
    const target = new Target(settings, context);
    const commitSize = readCommitSize(settings, context);
    const chosen = settings.text("fields/return/creation_method");
    const hasSequence = chosen === "sequence" && target.type === "POSTGRESQL";
    const sequence = settings.text("sequence") ?? settings.text("fields/sequence") ?? "";
    const options: Options = {
      schema: variables.resolve(settings.text("schema")),
      table: variables.resolve(requireText(settings, "table", "Target table")),
      keys: readNaturalKeys(settings),
      keyColumn: requireText(settings, "fields/return/name", "Technical key field"),
      method: chosen === "autoinc" ? chosen : hasSequence ? "sequence" : "tablemax",
      sequence: hasSequence ? variables.resolve(sequence) : "",
      hashColumn: settings.flag("crc")
        ? requireText(settings, "crcfield", "Hashcode field in table")
        : undefined,
      dateColumn: settings.text("last_update_field") ?? settings.text("fields/return/last_update_field"),
      cacheSize: intOr(settings.text("cache_size"), 0),
      preloads: settings.flag("preloadCache"),
      environment,
    };
    return {
      effects: target.effects(
        { ...options, key: [options.keyColumn] },
        whyNoKeys(options.method, target.type),
      ),
      plan(row) {
        const positions = options.keys.map(({ field }) => requireField(row.input, field));
        const fields = positions.map((position) => row.input[position]);
        const unhashable = options.hashColumn && fields.find(({ type }) => !hasJavaHash(type));
        if (unhashable) throw new Refusal(`"Use hashcode" is not supported for the type ${unhashable.type}.`);
        let keyOf: (cells: Row) => Promise<Value>;
        row.failures = { code: "CBL001" };
        row.around = (run, handleRows) => {
          const { connection } = target;
          return Transaction.use(
            { connection, table: options.table, commitSize },
            run,
            async (transaction) => {
              keyOf = await keyFinder(
                options,
                fields,
                new TechnicalKeyTable(options, connection, transaction, run),
                run,
              );
              await handleRows();
            },
          );
        };
        row.add(
          counterField(options.keyColumn, environment),
          row.compute(
            ...notingRejected(context.transformName, row, positions, (_, cells) => keyOf([...cells])),
          ),
        );
        if (settings.flag("replace")) row.remove(positions);
      },
    };
  },
});

/** Gives the technical key of a combination, which it inserts if it is new. */
async function keyFinder(
  options: Options,
  fields: readonly Field[],
  table: TechnicalKeyTable,
  run: RunContext,
): Promise<(cells: Row) => Promise<Value>> {
  const { connection, transaction } = table;
  const { hashColumn, dateColumn, cacheSize, environment } = options;
  const keys = options.keys.map(({ column, field }): Key => ({
    column,
    condition: "= ~NULL",
    fields: [field],
  }));
  const hashTerm = hashColumn ? ` AND ${quoteName(hashColumn, connection)} = ?` : "";
  const sql = `SELECT ${table.key} FROM ${table.name} ${whereClause(keys, connection)}${hashTerm}`;
  const bind = keyBinder(keys, fields, connection);
  const makers = keys.map(({ column }, at) => table.cells(column, fields[at]));
  const keyCell = table.cells(options.keyColumn, WHOLE_NUMBER);
  const hashCell = hashColumn && table.cells(hashColumn, WHOLE_NUMBER);
  const dateCell = dateColumn && table.cells(dateColumn, MOMENT);

  const cache = cacheSize < 0 ? undefined : new ResultCache(Math.floor(cacheSize * 1.1));
  const textOf = rowGroupingKey(fields, [...fields.keys()], environment);
  const cacheKey = (cells: Row): string => `${textOf(cells)} ${hashOf(cells, fields)}`;
  const lazy = fields.find((field) => field.lazy);
  if (lazy && hashColumn) run.note(lazyEffect(lazy, "makes the hash code from the file's bytes"));
  if (cache && options.preloads) {
    if (lazy) run.note(lazyEffect(lazy, "finds nothing in the pre-loaded cache"));
    const columns = keys.map(({ column }) => quoteName(column, connection)).join();
    const loading = `SELECT MIN(${table.key}), ${columns} FROM ${table.name} GROUP BY ${columns}`;
    const result = await transaction.run((database) => database.all(loading, undefined, cacheSize));
    run.count("Input", result.rows.length);
    // Hop does not convert them, so values of another type are never met again.
    if (fields.every(({ type }, at) => type === result.fields[at + 1]?.type))
      for (const [key, ...cells] of convertedRows(result, [WHOLE_NUMBER, ...fields], environment))
        cache.set(cacheKey(cells), [[key]]);
  }

  async function findOrInsert(cells: Row): Promise<Row> {
    const hash = hashCell ? [hashCell(BigInt(hashOf(cells, fields)))] : [];
    const parameters = [...bind(cells), ...hash.map(({ parameter }) => parameter)];
    const result = await transaction.run((database) => database.all(sql, parameters, 1));
    run.count("Input");
    if (result.rows.length > 0) return convertedRows(result, [WHOLE_NUMBER], environment)[0];
    const key = await table.nextKey(options.method);
    const made = await table.insert(key === undefined ? undefined : keyCell(key), [
      ...hash,
      ...(dateCell ? [dateCell(new Date())] : []),
      ...makers.map((make, at) => make(cells[at])),
    ]);
    run.count("Output");
    return [key ?? made];
  }

  return async (cells) => {
    const text = cacheKey(cells);
    const cached = cache?.get(text)?.[0];
    const found = cached ?? (await findOrInsert(cells));
    if (!cached) cache?.set(text, [found]);
    return found[0];
  };
}

/** Of a lazily read value, Hop hashes the file's bytes. */
function hashOf(cells: Row, fields: readonly Field[]): number {
  const hashes = cells.map((cell, at) =>
    cell instanceof LazyValue
      ? javaHash(Buffer.from(cell.bytes, "latin1"), "Binary")
      : javaHash(cell, fields[at].type),
  );
  return hashes.reduce(extendHash, 1);
}
