import { totalOf } from "../collections";
import { Batch } from "../columns/batch";
import type { LayerInfo } from "../protocol/result";
import type { StoredLayer } from "../query/query-service";
import { newId } from "../store/cache-folder";
import type { RowStore } from "../store/parts";
import { StoreWriter } from "../store/store-writer";
import type { Database } from "../system/duckdb";
import { createPrivateFolder, removeFolder } from "../system/private-folder";
import type { Row } from "../values/value";
import { GeometryFields } from "./geometry-fields";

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
