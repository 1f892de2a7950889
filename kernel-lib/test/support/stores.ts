import { Batch } from "../../src/columns/batch";
import type { LayerInfo } from "../../src/protocol/result";
import { StoreSource } from "../../src/query/store-source";
import { Database } from "../../src/system/duckdb";
import { StoreWriter } from "../../src/store/store-writer";
import type { Field } from "../../src/values/field";
import type { Row } from "../../src/values/value";
import { folderWith } from "./pipelines";

export const TIME_ZONE = "Europe/Zurich";

let opened: Promise<Database> | undefined;
afterAll(async () => (await opened)?.close());

export function testDatabase() {
  return (opened ??= Database.open({ workFolder: folderWith(), memoryMiB: 256 }));
}

export async function storeWith(
  fields: Field[],
  rows: readonly Row[],
  { partBytes = Infinity, folder = folderWith(), geometryFields = [] as number[] } = {},
) {
  const database = await testDatabase();
  const writer = new StoreWriter(database, folder, fields, { partBytes });
  await writer.append(Batch.ofRows(rows));
  await writer.finish();
  const source = new StoreSource(database, writer, TIME_ZONE, undefined, geometryFields);
  return { store: writer, source, reader: source.reader, database };
}

export function infoOf(fields: Field[], rowCount: number, more: Partial<LayerInfo> = {}): LayerInfo {
  return {
    id: "sample-0000000000000000",
    stream: { transform: "Source", kind: "MAIN" },
    kind: "sample",
    sampling: { mode: "first", size: 1000 },
    fields,
    rowCount,
    streamRowCount: rowCount,
    streamEnded: true,
    ending: "completed",
    capturedAt: "2026-01-01T00:00:00.000Z",
    timeZone: TIME_ZONE,
    geometryFields: [],
    notes: [],
    ...more,
  };
}

export async function allRows(batches: AsyncIterable<Iterable<Row>>) {
  const rows: Row[] = [];
  for await (const batch of batches) rows.push(...batch);
  return rows;
}
