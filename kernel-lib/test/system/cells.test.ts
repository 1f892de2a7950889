import { BIGINT, BLOB, DOUBLE, DuckDBDataChunk, VARCHAR } from "@duckdb/node-api";
import fc from "fast-check";
import { join } from "node:path";
import { sqlPath } from "../../src/system/duckdb";
import { visitRawBytes } from "../../src/system/raw-vectors";
import { readCells } from "../../src/system/read-cells";
import { writeCells } from "../../src/system/write-cells";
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
  ["nulls of another type", BLOB, fc.constant(null)],
])("%s are written and read as the driver does it", (_, type, cell) => {
  const property = fc.property(columnOf(cell), (cells) => {
    const [ours, theirs] = [0, 1].map(() => DuckDBDataChunk.create([type], cells.length));
    writeCells(ours, 0, type, cells as never);
    theirs.setColumnValues(0, cells as never);
    const expected = new DuckDBDataChunk(theirs.chunk).getColumnValues(0);
    expect(new DuckDBDataChunk(ours.chunk).getColumnValues(0)).toEqual(expected);
    expect(readCells(ours, 0)).toEqual(expected);
    expect(readCells(theirs, 0)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("an integer beyond 64 bits is refused", () => {
  expect(() => writeCells(DuckDBDataChunk.create([BIGINT], 1), 0, BIGINT, [2n ** 63n])).toThrow("range");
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
