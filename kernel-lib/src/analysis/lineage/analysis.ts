import { type DerivedDescription, writeDerivedLayer } from "../../capture/derived-layer";
import { BUILTIN_LABEL } from "../../engine/builtin-engine";
import type { HopCount } from "../../engine/engine";
import { Topology } from "../../engine/topology";
import { ValueWords } from "../../engine/value-words";
import { inContext, InspectorError, messageOf } from "../../errors";
import { type PipelineSource, readPipeline } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import { findSecrets } from "../../pipeline/secrets";
import type { PipelineGraph } from "../../protocol/graph";
import type { StoredLayer } from "../../query/query-service";
import { Database } from "../../system/duckdb";
import { removeFolder, temporaryFolder } from "../../system/private-folder";
import { registry } from "../../transforms/registry";
import type { Row } from "../../values/value";
import { earlierActions } from "./earlier-actions";
import type { Recordings } from "./plan";
import { Flow } from "./flow";
import { Scratch } from "./scratch";

/** The other processes of a kernel take about half a GB beside this one. */
const LIMITS = { memoryMiB: 96, peakMiB: 512, threads: 2 };

/** One recorded run to look into. */
export interface Recorded {
  readonly source: PipelineSource;
  /** For the pipeline of an action: the workflow with that action, of which `source` is what was reached. */
  readonly asked?: PipelineSource;
  readonly layers: readonly StoredLayer[];
  /** The writers that the recording held. */
  readonly held: readonly string[];
  /** Those that it rehearsed, whose database has had its say. */
  readonly rehearsed?: readonly string[];
  readonly workFolder: string;
}

/** Has further pipelines recorded: those of earlier actions, and children. */
export interface Recorder {
  reach(asked: PipelineSource): Promise<PipelineSource>;
  record(wish: { asked: PipelineSource; source: PipelineSource; choices: Recordings }): Promise<Recorded>;
  childRun(run: {
    source: PipelineSource;
    transform: string;
    number: number;
  }): Promise<{ source: PipelineSource; rowCount: number }>;
}

export interface Watch {
  readonly recorder: Recorder;
  readonly signal: AbortSignal;
  readonly progress: (text: string) => void;
}

export interface Finding {
  readonly layers: StoredLayer[];
  /** For each of those that comes from a further recording, the id of a layer of that. */
  readonly recordings?: readonly string[];
  readonly graph?: PipelineGraph;
  readonly hops: HopCount[];
  readonly notes: string[];
}

export interface Analysis {
  readonly flow: Flow;
  /** Takes secrets out of a text. */
  readonly mask: (text: string) => string;
  readonly workFolder: string;
  readonly recorder: Recorder;
  /** Another pipeline's rows, whose ids follow those so far. */
  record(asked: PipelineSource, plan: (topology: Topology) => Recordings): Promise<Flow>;
  discardOnFailure(folder: string): void;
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
  recorded: Recorded,
  { signal, recorder }: Watch,
  work: (analysis: Analysis) => Promise<T>,
): Promise<T> {
  const { workFolder } = recorded;
  return withPipeline(recorded.source, async (topology, ownMask) => {
    await using folder = await temporaryFolder(workFolder, "lineage");
    using database = await Database.open({ workFolder: folder.path, ...LIMITS });
    // By default DuckDB keeps what it has freed, which doubles what it takes.
    await database.all("SET allocator_bulk_deallocation_flush_threshold = '16MiB'");
    const scratch = new Scratch(database, signal);
    const { capturedAt, timeZone, emptyDiffersFromNull } = recorded.layers[0].info;
    const masks = [ownMask];
    const mask = (text: string): string => masks.reduce((rest, each) => each(rest), text);
    const words = new ValueWords(timeZone, mask);
    let nextId = 0;
    const flowOf = async (of: Topology, { source, asked = source, layers }: Recorded): Promise<Flow> => {
      const isOurs = layers[0].info.engine === BUILTIN_LABEL;
      const flow = new Flow(scratch, of, layers, isOurs, words, asked, await earlierActions(asked), nextId);
      nextId += layers.reduce((count, { info }) => count + info.rowCount, 0);
      return flow;
    };
    const flows = new Map<string, Flow>();
    const folders: string[] = [];
    try {
      const finding = await work({
        ...{ flow: await flowOf(topology, recorded), mask, workFolder, recorder },
        discardOnFailure: (path) => void folders.push(path),
        async record(asked, plan) {
          const source = await recorder.reach(asked);
          return withPipeline(source, async (other, otherMask) => {
            const choices = plan(other);
            const key = JSON.stringify([asked, choices]);
            if (!flows.has(key)) {
              masks.push(otherMask);
              if (choices[0].length === 0) throw new InspectorError("It has no rows to record.");
              flows.set(key, await flowOf(other, await recorder.record({ asked, source, choices })));
            }
            return flows.get(key) as Flow;
          });
        },
        async writeLayer(description, rows) {
          const layer = await writeDerivedLayer(
            database,
            workFolder,
            { capturedAt, timeZone, emptyDiffersFromNull, streamEnded: true, ...description },
            rows,
          );
          folders.push(layer.store.folder);
          return layer;
        },
      });
      return { ...finding, notes: finding.notes.map(mask) };
    } catch (error) {
      for (const path of folders) await removeFolder(path);
      if (error instanceof InspectorError) error.message = mask(error.message);
      throw error;
    }
  });
}
