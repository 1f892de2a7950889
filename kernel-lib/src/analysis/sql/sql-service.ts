import { type DerivedDescription, derivedLayer, writeDerivedLayer } from "../../capture/derived-layer";
import { GeometryFields } from "../../capture/geometry-fields";
import { InspectorError, messageOf } from "../../errors";
import { literalPattern } from "../../formats/parquet/stored-values";
import { basisLabel, countLabel, extentLabel, layerName } from "../../protocol/labels";
import { isWhole, type LayerInfo } from "../../protocol/result";
import { sqlName } from "../../protocol/view-sql";
import type { LayerParams, StoredLayer } from "../../query/query-service";
import type { StoreSource } from "../../query/store-source";
import { StoreReader } from "../../store/store-reader";
import { Database, sqlPath } from "../../system/duckdb";
import { createPrivateFolder, removeFolder } from "../../system/private-folder";
import type { CallContext } from "../../system/worker-port";
import { decodeRow, type WireRow } from "../../values/wire";
import { ProfilingService } from "../profile/profiling-service";
import { inputView, type Survey, surveyOf } from "./input-view";
import { type ParquetTable, parquetTable } from "./parquet-view";
import { storeTable } from "./result-store";
import { boundValue, checkedQuery, readsOthers, type WireOperand } from "./statement";
import { SqlTimes } from "./times";

/** With the query process around it and the kernel, that stays under 1 GB. */
const MEMORY = { memoryMiB: 256, peakMiB: 2048 };
const ANSWER = '"hop-inspector answer"';

export interface SqlRequest {
  readonly text: string;
  /** For `$1`, `$2` and so on. */
  readonly values: readonly WireOperand[];
  readonly tables: readonly (readonly [name: string, StoredLayer | ParquetTable])[];
  readonly timeZone: string;
  readonly workFolder: string;
}

/** Runs users' SQL in the query process, which has checked the layers' files already. Each query has a database of its own. */
export class SqlService extends ProfilingService {
  readonly #surveys = new WeakMap<StoreSource, Survey & { timeZone: string }>();
  /** Opened for the next query, since that takes as long as a small query does. */
  #spare?: Promise<Database>;

  async sql(request: SqlRequest, { signal }: CallContext): Promise<StoredLayer> {
    const { tables, timeZone, workFolder } = request;
    const opening = this.#spare ?? Database.open({ workFolder, ...MEMORY });
    this.#spare = undefined;
    using database = await opening;
    const query = await checkedQuery(database, request.text, request.values.length, signal);
    const times = new SqlTimes(timeZone);
    await database.all(
      `SET GLOBAL TimeZone = ${sqlPath(timeZone)}; SET GLOBAL Calendar = 'gregorian'; SET GLOBAL parquet_metadata_cache = true`,
    );
    const infos = tables.map(([, { info }]) => info);
    const notes = new Set(infos.flatMap(notesOn));
    const [views, folders, files]: string[][] = [[], [], []];
    for (const [name, table] of tables) {
      if ("view" in table) files.push(table.path);
      else folders.push(table.store.folder);
      const view =
        "view" in table
          ? table.view
          : await this.#viewOf({ layer: table, workFolder }, database, times, notes, signal);
      views.push(`CREATE VIEW ${sqlName(name)} AS ${view}`);
    }
    const folder = await createPrivateFolder(workFolder, "derived");
    try {
      // A path is read as a pattern, which is judged as it is spelled.
      const listOf = (paths: string[]): string =>
        `[${paths
          .flatMap((path) => [path, literalPattern(path)])
          .map(sqlPath)
          .join(", ")}]`;
      const setup = [
        `SET allowed_directories = ${listOf([...folders, folder])}`,
        `SET allowed_paths = ${listOf(files)}`,
        "SET enable_external_access = false",
      ];
      await database.all([...setup, ...views].join("; "), signal);
      const bound = request.values.map((value) => boundValue(value, timeZone));
      await database
        .all(`CREATE TABLE ${ANSWER} AS FROM (\n${query}\n)`, signal, bound)
        .catch((error: unknown) => {
          signal.throwIfAborted();
          throw queryFault(error);
        });
      const known = infos.flatMap(({ fields }) => fields);
      const store = await storeTable(database, ANSWER, { known, times, folder }, signal);
      const geometry = new GeometryFields(store.fields);
      const names = infos.flatMap(({ fields, geometryFields }) =>
        geometryFields.map((field) => fields[field].name),
      );
      if (store.fields.some(({ type }) => type === "String" || type === "Binary"))
        await geometry.inherit(
          new StoreReader(database, store),
          [...store.fields.keys()].filter((field) => names.includes(store.fields[field].name)),
        );
      return derivedLayer(
        {
          ...descriptionOf(infos),
          fields: [...store.fields],
          geometryFields: geometry.positions,
          timeZone,
          notes: [...notes],
        },
        store,
      );
    } catch (error) {
      await removeFolder(folder);
      throw error;
    } finally {
      // The query that takes it reports a failure.
      (this.#spare ??= Database.open({ workFolder, ...MEMORY })).catch(() => {});
    }
  }

  async parquetTable(
    { path, timeZone, workFolder }: { path: string; timeZone: string; workFolder: string },
    { signal }: CallContext,
  ): Promise<ParquetTable | null> {
    return parquetTable(await this.databaseIn(workFolder), path, timeZone, signal);
  }

  /** Rows that a cell gave, as a layer. */
  async storeRows({
    rows,
    workFolder,
    ...description
  }: DerivedDescription & { rows: readonly WireRow[]; workFolder: string }): Promise<StoredLayer> {
    const decoded = rows.map((row) => decodeRow(row, description.fields));
    return writeDerivedLayer(await this.databaseIn(workFolder), workFolder, description, [decoded]);
  }

  async #viewOf(
    params: LayerParams,
    database: Database,
    times: SqlTimes,
    notes: Set<string>,
    signal: AbortSignal,
  ): Promise<string> {
    const source = await this.sourceOf(params, signal);
    const { timeZone } = times;
    let survey = this.#surveys.get(source);
    if (survey?.timeZone !== timeZone)
      survey = { ...(await surveyOf(database, source.reader, times, signal)), timeZone };
    this.#surveys.set(source, survey);
    return inputView(params.layer.info, source.reader.table(), survey, times, notes);
  }
}

function descriptionOf(infos: readonly LayerInfo[]): Omit<DerivedDescription, "fields" | "timeZone"> {
  const srids = new Set(infos.flatMap(({ assumedSrid }) => assumedSrid ?? []));
  const parts = infos.map((info) =>
    isWhole(info) ? undefined : `${layerName(info)} (${extentLabel(info)})`,
  );
  const withoutFile = [...new Set(infos.flatMap((info) => info.withoutFile ?? []))];
  return {
    stream: { transform: "SQL", kind: "MAIN" },
    title: infos.length > 0 ? `SQL on ${[...new Set(infos.map(layerName))].join(", ")}` : "SQL",
    basis: basisLabel([...new Set(parts)]),
    ...(srids.size === 1 && { assumedSrid: [...srids][0] }),
    ...(withoutFile.length > 0 && { withoutFile }),
    emptyDiffersFromNull: infos.length === 0 || infos.some((info) => info.emptyDiffersFromNull),
  };
}

function notesOn(info: LayerInfo): string[] {
  const count = info.unconvertedCount;
  return count
    ? [`SQL sees null for ${countLabel(count, "value")} of ${layerName(info)} that could not be converted.`]
    : [];
}

/** DuckDB's message, in the lines of the user's own text. */
function queryFault(error: unknown): Error {
  const message = messageOf(error).replace(/^Failed to [^:]*: /, "");
  if (/^Permission Error|^IO Error: No files found/.test(message)) return readsOthers("other files");
  return new InspectorError(message.replace(/^LINE (\d+):/m, (_, line) => `LINE ${line - 1}:`));
}
