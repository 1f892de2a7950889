import { type DerivedDescription, derivedLayer, writeDerivedLayer } from "../../capture/derived-layer";
import { GeometryFields } from "../../capture/geometry-fields";
import { inheritedFrom } from "../../capture/inheritance";
import { InspectorError, messageOf } from "../../errors";
import { basisLabel, countLabel, extentLabel, layerName } from "../../protocol/labels";
import { isWhole, type LayerInfo } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import type { StoreSource } from "../../query/store-source";
import { StoreReader } from "../../store/store-reader";
import { Database, sqlName, sqlPath } from "../../system/duckdb";
import { createPrivateFolder, removeFolder } from "../../system/private-folder";
import type { CallContext } from "../../system/worker-port";
import { decodeRow, type WireRow } from "../../values/wire";
import { ProfilingService } from "../profile/profiling-service";
import { inputView, type Survey, surveyOf } from "./input-view";
import { storeTable } from "./result-store";
import { boundValue, checkedQuery, readsOthers, type WireOperand } from "./statement";
import { SqlTimes } from "./times";

/** With the query process around it and the kernel, that stays under 1 GB. */
const MEMORY = { memoryMiB: 400, peakMiB: 2048 };
const ANSWER = '"hop-inspector answer"';

export interface SqlRequest {
  readonly text: string;
  /** For `$1`, `$2` and so on. */
  readonly values: readonly WireOperand[];
  readonly tables: readonly (readonly [name: string, StoredLayer])[];
  readonly timeZone: string;
  readonly workFolder: string;
}

/** Runs users' SQL in the query process, which has checked the layers' files already. Each query has a database of its own. */
export class SqlService extends ProfilingService {
  readonly #surveys = new WeakMap<StoreSource, Survey>();

  async sql(request: SqlRequest, { signal }: CallContext): Promise<StoredLayer> {
    const { tables, timeZone, workFolder } = request;
    using database = await Database.open({ workFolder, ...MEMORY });
    const query = await checkedQuery(database, request.text, request.values.length, signal);
    const times = new SqlTimes(timeZone);
    const infos = tables.map(([, { info }]) => info);
    const notes = new Set(infos.flatMap(notesOn));
    const [views, folders] = [[] as string[], new Set<string>()];
    for (const [name, layer] of tables) {
      const source = await this.sourceOf({ layer, workFolder }, signal);
      const survey = this.#surveys.get(source) ?? (await surveyOf(database, source.reader, signal));
      this.#surveys.set(source, survey);
      views.push(
        `CREATE VIEW ${sqlName(name)} AS ${inputView(layer.info, source.reader.table(), survey, times, notes)}`,
      );
      folders.add(layer.store.folder);
    }
    const folder = await createPrivateFolder(workFolder, "derived");
    try {
      const setup = [
        `SET GLOBAL TimeZone = ${sqlPath(timeZone)}`,
        "SET GLOBAL Calendar = 'gregorian'",
        "SET GLOBAL parquet_metadata_cache = true",
        // A part's path is read as a pattern, which is judged as it is spelled.
        `SET allowed_directories = [${[...folders, folder]
          .flatMap((path) => [path, path.replace(/[[*?]/g, "[$&]")])
          .map(sqlPath)
          .join(", ")}]`,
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
    }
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
    ...(infos.length > 0 && inheritedFrom(infos)),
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
