import { chunksOf } from "../collections";
import { type Batch, rowsIn } from "../columns/batch";
import type { Feed } from "../engine/engine";
import type { GivenRows } from "../engine/transform";
import { inContext, InspectorError } from "../errors";
import { openDataFile } from "../formats/data-file/open";
import type { PipelineInput } from "../pipeline/inputs";
import type { LoadedPipeline } from "../pipeline/load";
import { type Cache, storeOf } from "../store/cache-folder";
import { type RowStore, verifyStore } from "../store/parts";
import { type PartCheck, StoreReader } from "../store/store-reader";
import { Database } from "../system/duckdb";
import { decodeValue } from "../values/wire";

const BATCH_ROWS = 1024;

/** No transform may take the end of a stream's first rows for that of the stream. */
export const HEAD_ENDED = "The rows that were kept of it have run out.";

/** Streams a store whose parts have been verified. With `positions`, the other fields are null. */
export async function* storedRows(
  store: RowStore,
  spillFolder: string,
  positions?: readonly number[],
  verify?: PartCheck,
): AsyncGenerator<Batch> {
  using database = await Database.open({ workFolder: spillFolder, memoryMiB: 256, threads: 1 });
  yield* new StoreReader(database, store).scanForEngine(positions, verify);
}

/** The inputs of the running transforms. Only a data file is opened now, to learn its fields. */
export async function givenRows(
  { inputs, source }: LoadedPipeline,
  running: ReadonlySet<string>,
  spillFolder: string,
): Promise<Map<string, GivenRows>> {
  const given = new Map<string, GivenRows>();
  for (const [name, input] of inputs) {
    if (!running.has(name)) continue;
    try {
      given.set(name, await rowsOf(input, source.timeZone, spillFolder));
    } catch (error) {
      throw inContext(`The input of "${name}"`, error);
    }
  }
  return given;
}

async function rowsOf(
  { fields, content, typed }: PipelineInput,
  timeZone: string,
  spillFolder: string,
): Promise<GivenRows> {
  if ("file" in content) {
    const data = await openDataFile(content.file, {}, timeZone);
    return { fields: data.fields, hasOwnTypes: data.declaresTypes, isFile: true, batches: data.batches };
  }
  return {
    fields,
    asTheyAre: typed,
    hasOwnTypes: typed || "layer" in content,
    async *batches({ signal }) {
      if ("layer" in content) {
        const store = { ...content, fields };
        await verifyStore(store, signal);
        return yield* rowsIn(storedRows(store, spillFolder));
      }
      for (const rows of chunksOf(content.rows, BATCH_ROWS))
        yield rows.map((row) => row.map(([type, wire]) => decodeValue(wire, type)));
    },
  };
}

export function feedOf(cache: Cache, spillFolder: string, verify?: PartCheck): Feed {
  return {
    stream: cache.manifest.stream,
    fields: cache.manifest.fields,
    async *batches() {
      yield* storedRows(storeOf(cache), spillFolder, undefined, verify);
      if (cache.manifest.kept?.isHead) throw new InspectorError(HEAD_ENDED);
    },
    // A recording counts the values that lazy conversion left as text, so it must see them.
    ...(!cache.manifest.unconvertedCount &&
      !cache.manifest.kept?.isHead && {
        narrowBatches: (positions) => storedRows(storeOf(cache), spillFolder, positions, verify),
      }),
  };
}
