import { totalOf } from "../collections";
import { Batch } from "../columns/batch";
import { streamLabel } from "../protocol/labels";
import type { LayerInfo } from "../protocol/result";
import type { StoredLayer } from "../query/query-service";
import { newId } from "../store/cache-folder";
import type { RowStore } from "../store/parts";
import { StoreReader } from "../store/store-reader";
import { StoreWriter } from "../store/store-writer";
import type { Database } from "../system/duckdb";
import { createPrivateFolder, removeFolder } from "../system/private-folder";
import type { Row } from "../values/value";
import { GeometryFields } from "./geometry-fields";
import { inheritedFrom } from "./inheritance";

/** Its id, kind, counts and ending follow from writing it. */
export type DerivedDescription = Required<Pick<LayerInfo, "stream" | "fields" | "timeZone" | "title">> &
  Partial<Omit<LayerInfo, "id" | "kind" | "rowCount" | "streamRowCount" | "ending">>;

/** Writes a finding's rows into the work folder as a layer. */
export async function writeDerivedLayer(
  database: Database,
  workFolder: string,
  description: DerivedDescription,
  batches: AsyncIterable<readonly Row[]> | Iterable<readonly Row[]>,
): Promise<StoredLayer> {
  const { fields } = description;
  const writer = new StoreWriter(database, await createPrivateFolder(workFolder, "derived"), fields);
  const geometry = new GeometryFields(fields);
  try {
    for await (const rows of batches) {
      const batch = Batch.ofRows(rows);
      geometry.observe(batch);
      await writer.append(batch);
    }
    await writer.finish();
  } catch (error) {
    await writer.finish().catch(() => {});
    await removeFolder(writer.folder);
    throw error;
  }
  return derivedLayer(
    { geometryFields: geometry.positions, ...description },
    { folder: writer.folder, fields, parts: writer.parts },
  );
}

export function derivedLayer(description: DerivedDescription, store: RowStore): StoredLayer {
  const rowCount = totalOf(store.parts, "rows");
  return {
    store,
    info: {
      notes: [],
      geometryFields: [],
      capturedAt: new Date().toISOString(),
      // A layer with a basis counts as a part of something, unless it says otherwise.
      streamEnded: description.basis === undefined,
      ...description,
      id: newId("derived"),
      kind: "derived",
      rowCount,
      streamRowCount: rowCount,
      ending: "completed",
    },
  };
}

export interface JoinRequest {
  /** The verified layers of one stream, a copy of its transform each. */
  readonly copies: readonly StoredLayer[];
  /** Whether they hold every row of the stream. */
  readonly isWhole: boolean;
  readonly workFolder: string;
}

/** One layer with the rows of all copies, one copy after the other. */
export function joinCopies(
  database: Database,
  { copies, isWhole, workFolder }: JoinRequest,
  signal: AbortSignal,
): Promise<StoredLayer> {
  const infos = copies.map(({ info }) => info);
  const { fields, timeZone, assumedSrid, emptyDiffersFromNull } = infos[0];
  const stream = { ...infos[0].stream, copy: undefined };
  async function* batches(): AsyncGenerator<Row[]> {
    for (const { store } of copies) yield* new StoreReader(database, store).scan(undefined, signal);
  }
  const description = {
    ...{ stream, fields, timeZone, assumedSrid, emptyDiffersFromNull },
    title: streamLabel(stream),
    basis: isWhole ? undefined : `part of the rows of its ${copies.length} copies`,
    ...inheritedFrom(infos),
    notes: [`The rows of ${copies.length} copies, one after the other.`],
  };
  return writeDerivedLayer(database, workFolder, description, batches());
}
