import { type DerivedDescription, writeDerivedLayer } from "../../capture/derived-layer";
import { BUILTIN_LABEL } from "../../engine/builtin-engine";
import type { HopCount } from "../../engine/engine";
import { Topology } from "../../engine/topology";
import { ValueWords } from "../../engine/value-words";
import { inContext, messageOf } from "../../errors";
import { type PipelineSource, readPipeline } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import { findSecrets } from "../../pipeline/secrets";
import type { PipelineGraph } from "../../protocol/graph";
import type { StoredLayer } from "../../query/query-service";
import { Database } from "../../system/duckdb";
import { removeFolder, temporaryFolder } from "../../system/private-folder";
import { registry } from "../../transforms/registry";
import type { Row } from "../../values/value";
import { Flow } from "./flow";
import { Scratch } from "./scratch";

/** The other processes of a kernel take about half a GB beside this one. */
const LIMITS = { memoryMiB: 96, peakMiB: 512, threads: 2 };

/** One recorded run to look into. */
export interface Recorded {
  readonly source: PipelineSource;
  readonly layers: readonly StoredLayer[];
  /** The writers that the recording held. */
  readonly held: readonly string[];
  /** Those that it rehearsed, whose database has had its say. */
  readonly rehearsed?: readonly string[];
  readonly workFolder: string;
}

export interface Watch {
  readonly signal: AbortSignal;
  readonly progress: (text: string) => void;
}

export interface Finding {
  readonly layers: StoredLayer[];
  readonly graph: PipelineGraph;
  readonly hops: HopCount[];
  readonly notes: string[];
}

export interface Analysis {
  readonly flow: Flow;
  /** Takes secrets out of a text. */
  readonly mask: (text: string) => string;
  writeLayer(
    description: Omit<DerivedDescription, "timeZone">,
    rows: AsyncIterable<readonly Row[]> | readonly Row[][],
  ): Promise<StoredLayer>;
}

/** Reads the pipeline as it is now. No secret leaves here in a message. */
export async function withPipeline<T>(
  source: PipelineSource,
  work: (topology: Topology, mask: (text: string) => string) => T | Promise<T>,
): Promise<T> {
  const pipeline = readPipeline(source);
  const mask = secretMask(findSecrets(pipeline, registry).values);
  try {
    return await work(new Topology(pipeline, registry), mask);
  } catch (cause) {
    const error = inContext(source.file, cause);
    error.message = mask(messageOf(error));
    throw error;
  }
}

export function analyse<T extends Finding>(
  { source, layers, workFolder }: Recorded,
  signal: AbortSignal,
  work: (analysis: Analysis) => Promise<T>,
): Promise<T> {
  return withPipeline(source, async (topology, mask) => {
    await using folder = await temporaryFolder(workFolder, "lineage");
    using database = await Database.open({ workFolder: folder.path, ...LIMITS });
    // By default DuckDB keeps what it has freed, which doubles what it takes.
    await database.all("SET allocator_bulk_deallocation_flush_threshold = '16MiB'");
    const { capturedAt, timeZone, engine, emptyDiffersFromNull } = layers[0].info;
    const written: StoredLayer[] = [];
    try {
      const finding = await work({
        flow: new Flow(
          new Scratch(database, signal),
          topology,
          layers,
          engine === BUILTIN_LABEL,
          new ValueWords(timeZone, mask),
        ),
        mask,
        async writeLayer(description, rows) {
          const layer = await writeDerivedLayer(
            database,
            workFolder,
            { capturedAt, timeZone, emptyDiffersFromNull, streamEnded: true, ...description },
            rows,
          );
          written.push(layer);
          return layer;
        },
      });
      return { ...finding, notes: finding.notes.map(mask) };
    } catch (error) {
      for (const { store } of written) await removeFolder(store.folder);
      throw error;
    }
  });
}
