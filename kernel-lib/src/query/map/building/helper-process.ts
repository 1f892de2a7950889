import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { registeredCrs } from "../../../geometry/crs-registry";
import { asSpaceError } from "../../../store/out-of-space";
import type { PlacedPart, RowStore } from "../../../store/parts";
import { StoreReader } from "../../../store/store-reader";
import { Database } from "../../../system/duckdb";
import { PRIVATE_FILE } from "../../../system/private-folder";
import { type CallContext, serve } from "../../../system/worker-port";
import { type IndexedPart, PartPlacer } from "./part-placer";

const LIMITS = { memoryMiB: 128, peakMiB: 2048, threads: 1 };

/** All but `part` are the same in every call. */
interface Params {
  readonly workFolder: string;
  readonly store: RowStore;
  readonly field: number;
  readonly assumedSrid?: number;
  readonly handOver: string;
  readonly part: PlacedPart;
}

/** What `Helper` calls. */
export class HelperService {
  #placer?: PartPlacer;

  async place(params: Params, { signal }: CallContext): Promise<IndexedPart> {
    this.#placer ??= await placerFor(params);
    try {
      writeFileSync(params.handOver, "", { mode: PRIVATE_FILE });
      return await this.#placer.place(params.part, signal);
    } catch (error) {
      throw asSpaceError(error, params.handOver);
    }
  }
}

async function placerFor({ workFolder, store, field, assumedSrid, handOver }: Params): Promise<PartPlacer> {
  const database = await Database.open({ workFolder, ...LIMITS });
  return new PartPlacer(
    database,
    new StoreReader(database, store),
    field,
    registeredCrs(assumedSrid),
    (bytes) => {
      const offset = statSync(handOver).size;
      appendFileSync(handOver, bytes);
      return offset;
    },
  );
}

serve(new HelperService());
