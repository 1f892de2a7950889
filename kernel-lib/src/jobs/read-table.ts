import { basename } from "node:path";
import { writeDerivedLayer } from "../capture/derived-layer";
import { ranWithOf } from "../capture/ran-with";
import { copyContext } from "../engine/configure";
import { Topology } from "../engine/topology";
import { readConnection } from "../formats/database/connection";
import { Database } from "../formats/database/database";
import type { Connection } from "../formats/database/dialect";
import { quoteName, quoteTable } from "../formats/database/names";
import { tokenize } from "../formats/database/sql-text";
import { readDefinition } from "../pipeline/definition";
import { type LoadedPipeline, type PipelineSource, readPipeline } from "../pipeline/load";
import { secretMask } from "../pipeline/secret-text";
import { findSecrets } from "../pipeline/secrets";
import { element } from "../pipeline/xml-writer";
import { countLabel } from "../protocol/labels";
import type { StoredLayer } from "../query/query-service";
import { Database as Stores } from "../system/duckdb";
import { temporaryFolder } from "../system/private-folder";
import { checkTypes } from "../transforms/database/source";
import { tableInput } from "../transforms/database/table-input";
import { registry } from "../transforms/registry";
import type { Row } from "../values/value";

const STEP = "Table";
const PROGRESS_MILLISECONDS = 300;

export interface TableRequest {
  readonly connection: string;
  readonly name: string;
  /** The ways to load a project. The first that has the connection counts. Their files need not exist. */
  readonly sources: readonly PipelineSource[];
  readonly assumedSrid?: number;
  readonly workFolder: string;
}

/** Reads a whole table or view as Table input would, in a transaction that cannot write. */
export async function readTable(
  request: TableRequest,
  signal: AbortSignal,
  progress: (text: string) => void,
): Promise<{ layer: StoredLayer; secrets: readonly string[] }> {
  const { name, assumedSrid, workFolder } = request;
  const pipelines = request.sources.map((source) => readingPipeline(source, request.connection));
  const pipeline =
    pipelines.find(({ metadata }) => metadata.has("rdbms", request.connection)) ?? pipelines[0];
  const topology = new Topology(pipeline, registry);
  const secrets = findSecrets(pipeline, registry).values;
  try {
    const connection = readConnection(request.connection, copyContext(topology, STEP, 0));
    const query = `SELECT * FROM ${tableSql(name, connection)}`;
    await using scratch = await temporaryFolder(workFolder, "table");
    using stores = await Stores.open({ workFolder, memoryMiB: 256 });
    const layer = await Database.use(
      connection,
      { access: "read", signal, scratchFolder: scratch.path },
      async (database) => {
        const fields = await database.describe(query);
        async function* batches(): AsyncGenerator<readonly Row[]> {
          let [count, told] = [0, performance.now()];
          for await (const result of database.query(query)) {
            checkTypes(result, fields);
            yield result.rows;
            count += result.rows.length;
            if (performance.now() - told < PROGRESS_MILLISECONDS) continue;
            told = performance.now();
            progress(`Reading ${name}: ${countLabel(count)}`);
          }
        }
        const description = {
          ...{
            fields,
            assumedSrid,
            timeZone: pipeline.source.timeZone,
            ranWith: ranWithOf(topology),
            emptyDiffersFromNull: true,
          },
          stream: { transform: name, kind: "MAIN" as const },
          title: `${name} of "${request.connection}"`,
          capturedAt: new Date().toISOString(),
          notes:
            pipeline === pipelines[0] ? [] : [`The connection is that of ${basename(pipeline.source.file)}.`],
        };
        return writeDerivedLayer(stores, workFolder, description, batches());
      },
    );
    return { layer, secrets };
  } catch (error) {
    if (error instanceof Error) error.message = secretMask(secrets)(error.message);
    throw error;
  }
}

/** A pipeline that only names the connection, by which it has its project's variables and secrets. */
function readingPipeline(source: PipelineSource, connection: string): LoadedPipeline {
  const root = element("pipeline", { transform: { name: STEP, type: tableInput.ids[0], connection } });
  return readPipeline({ ...source, inputs: {} }, { root, definition: readDefinition(root, STEP) });
}

/** A full stop outside quotes ends a schema. Each part is quoted, whatever it holds. */
function tableSql(name: string, connection: Connection): string {
  const parts = [""];
  for (const { text } of tokenize(name, connection.dialect.syntax)) {
    if (text === ".") parts.push("");
    else parts[parts.length - 1] += text;
  }
  return parts.length === 1
    ? quoteTable(undefined, name, connection)
    : parts.map((part) => quoteName(part, connection)).join(".");
}
