import { namedBy, reading } from "../../engine/passage";
import type { Passage } from "../../engine/passing";
import { each } from "../../engine/presentation";
import type {
  ConfigureContext,
  OpenContext,
  RunContext,
  Step,
  StepFacts,
  Transform,
} from "../../engine/transform";
import { unlessFaulty } from "../../errors";
import type { Database } from "../../formats/database/database";
import { rowBinder } from "../../formats/database/parameters";
import { splitAtPlaceholders } from "../../formats/database/sql-text";
import type { XmlElement } from "../../pipeline/xml";
import { countLabel } from "../../protocol/labels";
import { MemoryGuard } from "../../system/memory-guard";
import { positionsOf, requireField, type ValueEnvironment } from "../../values/field";
import { rowGroupingKey } from "../../values/grouping-key";
import { hopDoes } from "../../values/releases";
import type { Row } from "../../values/value";
import { RowPlan } from "../steps/row-plan";
import { ResultCache } from "./result-cache";
import { checkTypes, Source } from "./source";
import { connectionOf } from "./target";
import { sqlFiles, writtenSql } from "./written-sql";
import { databaseOf } from "./exchanges";

interface Options {
  readonly source: Source;
  readonly parameterNames: readonly string[];
  readonly limit: number;
  readonly isOuter: boolean;
  /** Absent without a cache. */
  readonly cacheSize?: number;
  readonly environment: ValueEnvironment;
}

export const databaseJoin: Transform = {
  ids: ["DBJoin"],
  label: "Database join",
  family: "database",
  exchanges(settings, context) {
    const database = databaseOf(settings, context);
    const { sql: text, names: parameters } = readQuery(settings, context, database.syntax ?? "postgresql");
    return {
      sql: { database, text, file: sqlFiles(settings, context)[0], parameters, gives: "added fields" },
    };
  },
  shows: { Connection: "connection", SQL: "sql", Parameters: each("parameter/field") },
  newer: { sql_from_file: "sqlFromFile" },
  nature: "reader",
  commentsFields: true,
  onHop: { query },
  passes,
  origin: ({ settings, context }) => ({
    query: { sql: readQuery(settings, context).sql, syntax: connectionOf(settings, context).dialect.syntax },
  }),
  configure(settings, context) {
    const { sql, names } = readQuery(settings, context);
    const options: Options = {
      source: new Source(connectionOf(settings, context), sql, context),
      parameterNames: names,
      limit: Math.max(settings.integer("rowlimit", 0), 0),
      isOuter: settings.flag("outer_join"),
      cacheSize: settings.flag("cache") ? settings.integer("cache_size", 0) : undefined,
      environment: context.environment,
    };
    return {
      effects: options.source.effects(false, sqlFiles(settings, context)),
      open: (opening) => open(options, opening),
    };
  },
};

async function open(options: Options, opening: OpenContext): Promise<Step> {
  const { inputFields, handlesErrors } = opening;
  const { source, limit, cacheSize } = options;
  const positions = options.parameterNames.map((name) => requireField(inputFields, name));
  const given = positions.map((position) => inputFields[position]);
  const bind = rowBinder(given, [...given.keys()], source.connection);
  const keyOf = rowGroupingKey(given, [...given.keys()], options.environment, { hashed: true });
  const added = await source.describe(opening, bind([]));
  const noMatch = options.isOuter ? [added.map(() => null)] : [];
  const cache = cacheSize === undefined ? undefined : new ResultCache(cacheSize);
  const guard = new MemoryGuard("the rows that match one input row");
  const row = new RowPlan(inputFields);
  let database: Database;
  row.failures = { code: "DBJOIN001" };
  row.around = (run, handleRows) => source.use(run, (opened) => ((database = opened), handleRows()));

  async function matchesOf(cells: Row, { count }: RunContext): Promise<readonly Row[]> {
    const matches: Row[] = [];
    for await (const result of database.query(source.sql, bind(cells), limit)) {
      checkTypes(result, added);
      result.rows.forEach((match) => guard.hold(match));
      matches.push(...result.rows);
    }
    count("Input", matches.length);
    cache?.set(keyOf(cells), matches);
    return matches;
  }
  row.addRepeated(added, positions, async (_, cells, run) => {
    const matches = cache?.get(keyOf(cells)) ?? (await matchesOf(cells, run));
    return matches.length === 0 ? noMatch : matches;
  });
  return row.step(handlesErrors);
}

function query(settings: XmlElement, context: ConfigureContext): string {
  return writtenSql(settings, context, "replace_vars");
}

/** `?{name}` stands for that field, and each plain `?` for the next listed one. */
function readQuery(
  settings: XmlElement,
  context: ConfigureContext,
  syntax = connectionOf(settings, context).dialect.syntax,
): { sql: string; names: string[] } {
  const listed = settings.children("parameter/field").map((field) => field.text("name") ?? "");
  const sql = query(settings, context);
  const [start, ...parts] = splitAtPlaceholders(sql, syntax);
  const named = parts.map((part) => /^\{([^}]*)\}/.exec(part));
  if (!named.some(Boolean) || !hopDoes(context.environment, "namedParameters")) return { sql, names: listed };
  return {
    sql: [start, ...parts.map((part, at) => part.slice(named[at]?.[0].length))].join("?"),
    names: named.map((match) => match?.[1].trim() ?? listed.shift() ?? ""),
  };
}

function passes(step: StepFacts): Passage[] {
  const { settings, inputFields } = step;
  const positions =
    unlessFaulty(() => positionsOf(inputFields, readQuery(settings, step.context).names)) ??
    namedBy(step, "parameter/field/name");
  const given = (row: Row): string =>
    positions.length > 0 ? ` for ${step.words.at(inputFields, positions, row)}` : "";
  const isInner = !settings.flag("outer_join");
  return [
    {
      ...reading(step, positions, true),
      fills: isInner ? undefined : step.outputFields.slice(inputFields.length).map(({ name }) => name),
      explainer: {
        readsOutput: !isInner,
        explain({ row, exit, output }) {
          if (isInner) return exit ? undefined : { text: `No partner: its query gives no row${given(row)}.` };
          const isBlank =
            exit?.id.kind !== "ERROR" && output?.slice(inputFields.length).every((value) => value === null);
          return isBlank
            ? { text: `No partner: its query gives no row, or only nulls${given(row)}.` }
            : undefined;
        },
      },
      multiplies: (row, count) => `Its query gives ${countLabel(count)}${given(row)}.`,
    },
  ];
}
