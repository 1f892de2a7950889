import { statSync } from "node:fs";
import { basename } from "node:path";
import type { ParquetTable } from "../../analysis/sql/parquet-view";
import type { SqlRequest } from "../../analysis/sql/sql-service";
import type { WireOperand } from "../../analysis/sql/statement";
import { inheritedFrom } from "../../capture/inheritance";
import { UsageError } from "../../errors";
import { tokenize } from "../../formats/database/sql-text";
import { dataFormatOf } from "../../pipeline/data-file";
import type { PipelineSource } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import { doubtSentences, layerName } from "../../protocol/labels";
import type { LayerInfo } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import { removeFolder } from "../../system/private-folder";
import { typeOfValue, Unconverted, type Value } from "../../values/value";
import { encodeValue } from "../../values/wire";
import { type CallContext, readNow } from "../calls";
import { isRecord } from "../checker";
import { UNREADABLE } from "../layers/currency";
import { GivenLayers, type LayersLike, namesCaches, withPresentFreshness } from "../layers/given-layers";
import { GivenRows } from "../layers/given-rows";
import { Layer } from "../layers/layer";
import { Pipeline, sourceOf } from "../pipelines/pipeline";
import { currentSurroundings, sourceFor } from "../pipelines/pipeline-source";
import { orderOf, performJob } from "../runs/jobs";
import { reportWithoutRun, Result } from "../runs/result";
import type { Session } from "../session";

/** A smaller Parquet file is recorded like any data file, so that `share` packs it. */
const RECORDED_PARQUET_BYTES = 4_000_000;
const MOST_SINGLE_ITEMS = 1000;

/** A table of a query: what an analysis takes, a data file with its options, or an array of objects. */
export type SqlTable = LayersLike | Pipeline | Promise<Pipeline> | readonly object[];

/** @internal */
export interface SqlQuery {
  readonly text: string;
  readonly values: readonly WireOperand[];
  readonly tables: readonly (readonly [name: string, SqlTable])[];
}

/** @internal Tables become names and values become parameters, so no data is ever part of the text. */
export function templateQuery(strings: TemplateStringsArray, ...given: unknown[]): SqlQuery {
  if (!Array.isArray(strings?.raw))
    throw new UsageError("sql takes a template, as in sql`select * from ${layer}`.");
  // As typed, so that a regular expression keeps its backslashes.
  const pieces = strings.raw.map((piece) => piece.replace(/\\(`|\$\{)/g, "$1"));
  const values: WireOperand[] = [];
  const names = new Map<SqlTable, string>();
  let text = pieces[0];
  for (const [index, part] of given.entries()) {
    if (isTable(part, text)) {
      names.set(part, names.get(part) ?? `input${names.size + 1}`);
      text += `"${names.get(part)}"`;
    } else {
      // The spaces keep it from joining a word or a digit beside it.
      const bind = (value: unknown): string => ` $${values.push(operandOf(value, index))} `;
      const afterIn = Array.isArray(part) && /\bin\s*(\(\s*)?$/i.exec(text);
      text += !afterIn ? bind(part) : afterIn[1] ? itemsSql(part, bind) : `(${itemsSql(part, bind)})`;
    }
    text += pieces[index + 1];
  }
  return { text, values, tables: Array.from(names, ([table, name]) => [name, table]) };
}

/** For IN. One by one, texts are read as the field's type, such as a date. */
function itemsSql(items: readonly unknown[], bind: (value: unknown) => string): string {
  if (items.length === 0) return "SELECT NULL WHERE false";
  return items.length > MOST_SINGLE_ITEMS ? `SELECT unnest(${bind(items)})` : items.map(bind).join(",");
}

/** Whether a table comes next: after FROM or JOIN, or after a comma in that clause. */
function expectsTable(before: string): boolean {
  const words = tokenize(before, "duckdb").flatMap(({ kind, text }) =>
    kind === "space" ? [] : text.toLowerCase(),
  );
  let clause = words.length - 1;
  for (let depth = 0; words.at(-1) === "," && clause >= 0; clause--) {
    depth += Number(words[clause] === ")") - Number(words[clause] === "(");
    if (depth < 0 || (depth === 0 && /^(from|select|by|values)$/.test(words[clause]))) break;
  }
  const isComparison = /^(is|not) distinct$/.test(words.slice(Math.max(0, clause - 2), clause).join(" "));
  return /^(from|join|describe|summarize)$/.test(words[clause] ?? "") && !isComparison;
}

/** A text is a table only where SQL expects one. Anywhere else "a.csv" is a value. */
function isTable(part: unknown, before: string): part is SqlTable {
  const isExpected = expectsTable(before);
  if (typeof part === "string") return isExpected && (dataFormatOf(part) !== undefined || namesCaches(part));
  if (Array.isArray(part))
    return part.length === 0 ? isExpected : isRecord(part[0]) && typeOfValue(part[0]) === undefined;
  const isHandle = isRecord(part) && "id" in part && namesCaches(String(part.id));
  return isHandle || [Layer, Result, Pipeline, Promise].some((kind) => part instanceof kind);
}

function operandOf(value: unknown, index: number): WireOperand {
  if (Array.isArray(value)) return { list: value.map((item) => operandOf(item, index)) };
  const type = value === null ? "String" : typeOfValue(value);
  if (
    type &&
    !(value instanceof Unconverted) &&
    !(type === "Date" && Number.isNaN((value as Date).getTime()))
  )
    return { type, value: encodeValue(value as Value) };
  throw new UsageError(
    `The template's part ${index + 1} is ${value === undefined ? "undefined" : "no table, and no value that SQL has a type for"}.`,
  );
}

/** @internal */
export function sqlIn(session: Session, describe: () => SqlQuery, timeZone?: string): Promise<Layer> {
  const read = readNow(() => {
    const { tables, ...query } = describe();
    return {
      ...query,
      tables: tables.map(
        ([name, table]) => [name, Array.isArray(table) ? new GivenRows(table) : (table as SqlTable)] as const,
      ),
    };
  });
  return session.calls.add(async (context) => {
    const started = performance.now();
    const { tables: given, ...query } = await read;
    session.querier.start();
    const releases: (() => Promise<unknown>)[] = [];
    try {
      const tables: [string, StoredLayer | ParquetTable][] = [];
      for (const [name, table] of given)
        tables.push([name, await openTable(session, table, timeZone, context, releases)]);
      return (await answer(session, { ...query, tables, timeZone }, context.signal, started)).layers[0];
    } finally {
      for (const release of releases) await release();
    }
  });
}

async function openTable(
  session: Session,
  table: SqlTable | GivenRows,
  timeZone: string | undefined,
  context: CallContext,
  releases: (() => Promise<unknown>)[],
): Promise<StoredLayer | ParquetTable> {
  const given = await table;
  if (given instanceof GivenRows) {
    const layer = await given.store(session, { timeZone });
    releases.push(() =>
      session.querier.call("forget", layer.info).then(() => removeFolder(layer.store.folder)),
    );
    return layer;
  }
  if (given instanceof Pipeline || (typeof given === "string" && dataFormatOf(given))) {
    const source =
      given instanceof Pipeline
        ? sourceOf(given)
        : sourceFor(given as string, { timeZone }, currentSurroundings());
    if (!dataFormatOf(source.file))
      throw new UsageError('A pipeline is no table. Give a stream of it, as in record(pipeline, "Result").');
    const inPlace = await parquetInPlace(session, source, context.signal);
    if (inPlace) return inPlace;
    const request = { kind: "record" as const, selectors: [basename(source.file)], reuses: true };
    const recording = await performJob(session, source, orderOf({ request, write: [] }), context);
    const [{ info }] = recording.layers;
    const layer = session.layers.stored(info);
    // The cache is held for this call alone, and not until its object is collected.
    session.layers.hold(layer, "code");
    recording.layers[0].handOver();
    releases.push(() => session.layers.letGo(info.id, "code"));
    return layer;
  }
  const [only, second] = given instanceof Result ? given.layers : [given];
  if (only instanceof Layer && !second) return session.layers.stored(only.info);
  const opened = new GivenLayers(session, given as LayersLike);
  releases.push(() => opened[Symbol.asyncDispose]());
  const layers = await opened.open(context.signal);
  if (layers.length > 1)
    throw new UsageError(
      'A table is one layer, and this has several. Choose one, as in result.layer("Source").',
    );
  return layers[0];
}

async function parquetInPlace(
  session: Session,
  { file: path, data, timeZone }: PipelineSource,
  signal: AbortSignal,
): Promise<ParquetTable | null> {
  const isLarge =
    /\.parquet$/i.test(path) &&
    (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > RECORDED_PARQUET_BYTES;
  if (!isLarge || data?.crs) return null;
  const { folder: workFolder } = await session.workspace();
  const table = await session.querier.call("parquetTable", { path, timeZone, workFolder }, { signal });
  if (table) session.calls.cell?.noteFile(path);
  return table;
}

/** @internal Runs a query on open layers. It needs no turn among the calls. */
export async function answer(
  session: Session,
  { tables, timeZone, ...query }: Pick<SqlRequest, "text" | "values" | "tables"> & { timeZone?: string },
  signal: AbortSignal,
  started = performance.now(),
): Promise<Result> {
  // Their freshness is judged while the query runs.
  const judging = readNow(() =>
    Promise.all(
      tables.map(([, table]) => ("view" in table ? table.info : presentInfo(session, table, signal))),
    ),
  );
  const { folder: workFolder } = await session.workspace();
  const request = {
    ...query,
    tables,
    workFolder,
    timeZone: timeZone ?? tables[0]?.[1].info.timeZone ?? currentSurroundings().timeZone,
  };
  const layer = await session.querier
    .call("sql", request, { signal, killIfStuck: true })
    .catch((error: unknown) => {
      // DuckDB quotes the value that it could not convert.
      if (error instanceof Error) error.message = secretMask([...session.secrets])(error.message);
      throw error;
    });
  session.layers.hold(layer, "code");
  const infos = await judging.catch((error: unknown) =>
    session.layers.close(layer.info.id).then(() => Promise.reject(error)),
  );
  if (infos.length > 0) Object.assign(layer.info, inheritedFrom(infos));
  const notes = infos.flatMap((info) => doubtSentences(`The rows of ${layerName(info)}`, info));
  return new Result(
    session,
    "SQL",
    reportWithoutRun([layer], [...new Set(notes)], (performance.now() - started) / 1000),
  );
}

/** Like a cache, a sample is stale once its pipeline, its sources or its parameters have changed. */
async function presentInfo(session: Session, layer: StoredLayer, signal: AbortSignal): Promise<LayerInfo> {
  const [{ info }] = await withPresentFreshness(session, [layer], signal);
  const open =
    info.kind === "sample" && session.layers.has(info.id) ? session.layers.get(info.id) : undefined;
  if (!open?.madeFrom || !open.source) return info;
  const { changes: reasons } = await session
    .changesSince([open.madeFrom], open.source, signal)
    .catch(() => ({ changes: [UNREADABLE] }));
  return reasons.length > 0 ? { ...info, freshness: { state: "stale", reasons } } : info;
}
