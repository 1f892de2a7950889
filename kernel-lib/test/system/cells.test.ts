import { BIGINT, BLOB, blobValue, DOUBLE, DuckDBDataChunk, INTEGER, VARCHAR } from "@duckdb/node-api";
import fc from "fast-check";
import { join } from "node:path";
import { sqlPath } from "../../src/system/duckdb";
import { visitRawBytes } from "../../src/system/raw-vectors";
import { readCells } from "../../src/system/read-cells";
import { cellWriter } from "../../src/system/write-cells";
import { folderWith } from "../support/pipelines";
import { testDatabase } from "../support/stores";

const HALVES = ["\ud83d", "\ude00"];
const text = fc.oneof(
  fc.string({ maxLength: 30, size: "max" }),
  fc.string({ unit: "binary", maxLength: 8 }).map((tail) => `a${tail}`),
  fc.constantFrom("", "\0", "123456789012", "1234567890123", "x".repeat(9000), "ä".repeat(6), ...HALVES),
);
const columnOf = (cell: fc.Arbitrary<unknown>) =>
  fc.oneof(
    ...[cell, fc.option(cell), fc.constant(null)].map((one) =>
      fc.array(one, { minLength: 1, maxLength: 150, size: "max" }),
    ),
  );

test.each([
  ["texts", VARCHAR, text],
  ["ASCII texts", VARCHAR, fc.string({ maxLength: 20, size: "max" })],
  ["integers", BIGINT, fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)],
  ["numbers", DOUBLE, fc.double()],
  ["small integers", INTEGER, fc.integer()],
  ["bytes", BLOB, fc.uint8Array({ maxLength: 30 }).map(blobValue)],
])("%s are written and read as the driver does it", (_, type, cell) => {
  const property = fc.property(columnOf(cell), (cells) => {
    const [ours, theirs] = [0, 1].map(() => DuckDBDataChunk.create([type], cells.length));
    cellWriter(type, cells as never)(ours, 0);
    theirs.setColumnValues(0, cells as never);
    const expected = new DuckDBDataChunk(theirs.chunk).getColumnValues(0);
    expect(new DuckDBDataChunk(ours.chunk).getColumnValues(0)).toEqual(expected);
    expect(readCells(ours, 0)).toEqual(expected);
    expect(readCells(new DuckDBDataChunk(theirs.chunk), 0)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("an integer beyond 64 bits is refused", () => {
  expect(() => cellWriter(BIGINT, [2n ** 63n])(DuckDBDataChunk.create([BIGINT], 1), 0)).toThrow("range");
});

test("a statement reads lent rows in their order, and fails on one that cannot be written", async () => {
  const database = await testDatabase();
  const columns = [{ name: "a", type: BIGINT }];
  const chunkOf = (...cells: bigint[]) => ({ rowCount: cells.length, writers: [cellWriter(BIGINT, cells)] });
  const keep = (table: string, ...chunks: ReturnType<typeof chunkOf>[]) =>
    database.runOn({ columns, chunks }, (rows) => `CREATE TABLE ${table} AS FROM ${rows}`);
  await Promise.all([keep("one", chunkOf(3n, 1n), chunkOf(2n)), keep("other", chunkOf(7n))]);
  expect(await database.all("FROM one UNION ALL FROM other")).toEqual([[3n], [1n], [2n], [7n]]);
  await expect(keep("third", chunkOf(2n ** 63n))).rejects.toThrow("range");
});

test("texts from Parquet's dictionaries, a sort and a constant are read as the driver reads them", async () => {
  const database = await testDatabase();
  const file = sqlPath(join(folderWith(), "texts.parquet"));
  const cells =
    "repeat('é', range * 7919 % 900) AS repeated, CASE WHEN range % 3 > 0 THEN md5(range::TEXT) END AS own";
  await database.all(`COPY (SELECT ${cells} FROM range(6000)) TO ${file}`);
  let count = 0;
  for (const order of ["", "ORDER BY own"]) {
    for await (const chunk of database.chunks(
      `SELECT *, 'one and the same text', 1::INTEGER FROM ${file} ${order}`,
    )) {
      for (const column of [0, 1, 2, 3])
        expect(readCells(chunk, column)).toEqual(chunk.getColumnValues(column));
      count += chunk.rowCount;
    }
  }
  expect(count).toBe(12_000);
});

test("numbers are never taken for texts", () => {
  const chunk = DuckDBDataChunk.create([BIGINT], 1);
  expect(() => visitRawBytes(chunk, 0, () => {})).toThrow("holds BIGINT in place of text");
});
