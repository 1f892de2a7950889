import fc from "fast-check";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { InspectorError } from "../../../src/errors";
import { describeLayer } from "../../../src/formats/geopackage/layer";
import { featureBatches } from "../../../src/formats/geopackage/reader";
import { BATCH_BYTES, BATCH_ROWS } from "../../../src/formats/geopackage/records";
import { SqliteDatabase } from "../../../src/system/sqlite";
import { saved, withWkt } from "../../support/geodata";
import { changedSample, moreValues, SAMPLE } from "./sample";

async function read(path: string, name?: string) {
  const layer = await describeLayer(path, name);
  const batches = [];
  for await (const batch of featureBatches(layer)) batches.push(batch);
  const columns = layer.attributes.map((field) => `${field.name}:${field.type}`);
  return {
    layer,
    columns,
    sizes: batches.map((batch) => batch.length),
    rows: withWkt(batches.flat()),
  };
}

const fileWith = (content: string | Uint8Array) => saved("a.gpkg", content);

describe("what GDAL wrote", () => {
  test("every column type is exact, and may be null", async () => {
    const { columns, rows } = await read(SAMPLE, "values");
    expect(columns.join(" ")).toBe(
      "name:String big:Integer small:Integer ratio:Number flag:Boolean day:Date moment:Date bytes:Binary",
    );
    expect(rows).toEqual([
      [
        "Zürich 𝄞",
        9007199254740993n,
        -7n,
        3.14,
        true,
        new Date("2024-03-31T00:00Z"),
        new Date("2024-03-31T01:30:15.250Z"),
        new Uint8Array([0, 255, 16]),
        "SRID=2056;POINT (2600000 1200000)",
      ],
      [
        "Genève",
        -(2n ** 63n),
        0n,
        1e17,
        false,
        new Date("1500-01-01T00:00Z"),
        new Date("2024-03-31T10:00Z"),
        new Uint8Array(),
        "SRID=2056;POINT (2600001.5 1200001.25)",
      ],
      Array(9).fill(null),
    ]);
  });

  test("empty, null and curved geometry", async () => {
    expect((await read(SAMPLE, "Shapes")).rows.map((row) => row[1])).toEqual([
      "SRID=2056;POINT EMPTY",
      "SRID=2056;POLYGON EMPTY",
      null,
      "SRID=2056;POLYGON ((0 0, 4 0, 4 4, 0 0), (2 1, 3 1, 3 2, 2 1))",
      "SRID=2056;CIRCULARSTRING (0 0, 1 1, 2 0)",
      "SRID=2056;MULTISURFACE (CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (0 0, 1 1, 2 0), (2 0, 0 0))))",
    ]);
  });

  test("Z and M, without a coordinate system", async () => {
    const { layer, rows } = await read(SAMPLE, "heights");
    expect(layer.allowsZOrM).toBe(true);
    expect(rows).toEqual([["measured", "LINESTRING ZM (0 0 1 2, 1 1 3 4)"]]);
  });

  test("a view keeps its order and its id column", async () => {
    const { columns, rows } = await read(SAMPLE, "named");
    expect(columns).toEqual(["fid:Integer", "name:String", "big:Integer"]);
    expect(rows.map((row) => row.slice(0, 3))).toEqual([
      [2n, "Genève", -(2n ** 63n)],
      [1n, "Zürich 𝄞", 9007199254740993n],
    ]);
  });

  test("names of tables and columns stay data", async () => {
    const { layer, rows } = await read(SAMPLE, `odd "name" 'ä'`);
    expect(layer.attributes.map((field) => field.name)).toEqual([
      'a"; DROP TABLE values; --',
      "rowid",
      "__proto__",
      "Höhe ü. M.",
    ]);
    expect(rows).toEqual([
      ["first", "z", "p", "432", "SRID=4326;POINT (7.53 47.21)"],
      ["second", "a", "q", "433", "SRID=4326;POINT (7.54 47.22)"],
    ]);
  });

  test("a layer is the first by name, or named in any case", async () => {
    expect((await describeLayer(SAMPLE)).name).toBe("Shapes");
    expect((await describeLayer(SAMPLE, "VALUES")).name).toBe("values");
    await expect(describeLayer(SAMPLE, "notes")).rejects.toThrow(
      'has no layer "notes". Its layers with geometry are: "Shapes", "heights", "named"',
    );
  });
});

describe("batches", () => {
  test.each(["values", "named"])("of %s are capped by rows, and the last few appear", async (name) => {
    const { sizes, rows } = await read(
      await changedSample(`DELETE FROM "values"; ${moreValues(2 * BATCH_ROWS + 37)}`),
      name,
    );
    expect(sizes).toEqual([BATCH_ROWS, BATCH_ROWS, 37]);
    expect(new Set(rows.map(String)).size).toBe(rows.length);
  });

  test.each(["values", "named"])("of %s are capped by bytes", async (name) => {
    const path = await changedSample(
      `DELETE FROM "values"; ${moreValues(5, `hex(zeroblob(${BATCH_BYTES / 4}))`)}`,
    );
    expect((await read(path, name)).sizes).toEqual([2, 2, 1]);
  });

  test("ids at both ends of 64 bits are neither skipped nor repeated", async () => {
    const path = await changedSample(`DELETE FROM "values";
      WITH RECURSIVE c(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c LIMIT 1100)
      INSERT INTO "values" (fid, small) SELECT 9223372036854775807 - n, 1100 - n FROM c;
      INSERT INTO "values" (fid, small) VALUES (-9223372036854775808, 0)`);
    expect((await read(path, "values")).rows.map((row) => Number(row[2]))).toEqual([...Array(1101).keys()]);
  });

  test("the first does not touch the rest of the file", async () => {
    const path = await changedSample(moreValues(20_000, "hex(zeroblob(20))"));
    const bytes = readFileSync(path);
    writeFileSync(path, bytes.fill(0xff, bytes.length - 100 * 512, bytes.length - 90 * 512));
    const batches = featureBatches(await describeLayer(path, "values"));
    expect((await batches.next()).value).toHaveLength(BATCH_ROWS);
    await batches.return();
    await expect(read(path, "values")).rejects.toThrow("is damaged or cut short");
  });

  test("a layer may have no rows, or 1,500 columns", async () => {
    expect((await read(await changedSample("DELETE FROM Shapes"))).sizes).toEqual([]);
    const columns = Array.from({ length: 1500 }, (_, i) => `c${i} TEXT DEFAULT '${i}'`);
    const path = await changedSample(
      `DROP TABLE Shapes; CREATE TABLE Shapes (shape, ${columns}); INSERT INTO Shapes DEFAULT VALUES`,
    );
    expect((await read(path)).rows[0].slice(-2)).toEqual(["1499", null]);
  });
});

describe("reading writes nothing", () => {
  test.each(["DELETE", "WAL"])("in journal mode %s, in a read-only folder", async (mode) => {
    const path = await changedSample(`PRAGMA journal_mode = ${mode}`);
    const before = readFileSync(path);
    chmodSync(path, 0o400);
    chmodSync(dirname(path), 0o500);
    try {
      expect((await read(path)).rows).toHaveLength(6);
    } finally {
      chmodSync(dirname(path), 0o700);
    }
    expect(readdirSync(dirname(path))).toEqual(["copy.gpkg"]);
    expect(readFileSync(path).equals(before)).toBe(true);
  });

  test("and a change during it never gives a mix of two states", async () => {
    const path = await changedSample(`${moreValues(3000)} PRAGMA journal_mode = WAL`);
    const batches = featureBatches(await describeLayer(path, "values"));
    await batches.next();
    const writer = await SqliteDatabase.openReadWrite(path);
    await writer.exec(`UPDATE "values" SET name = 'changed by someone else'`);
    await writer.close();
    await expect(batches.next()).rejects.toThrow("is being written by another program");
  });
});

describe("bad files", () => {
  test("each gets its cause", async () => {
    await expect(read(fileWith(readFileSync(SAMPLE).subarray(0, 9000)))).rejects.toThrow(
      "a.gpkg is damaged or cut short.",
    );
    await expect(read(fileWith("id;name\n1;Bern\n"))).rejects.toThrow(
      "is no GeoPackage: it is not an SQLite file.",
    );
    await expect(read(fileWith(""))).rejects.toThrow("is no GeoPackage: it is empty.");
    await expect(read(`${SAMPLE}x`)).rejects.toThrow("does not exist");
  });

  test.each([
    ["DROP TABLE gpkg_contents", "it is an SQLite file without the table gpkg_contents"],
    ["DROP TABLE gpkg_geometry_columns", "has no layer with geometry"],
    ['DROP TABLE "values"', "its table is missing"],
    ["UPDATE gpkg_geometry_columns SET column_name = 'x'", 'its geometry column "x" is missing'],
    [`UPDATE "values" SET day = '2023-02-30' WHERE fid = 2`, 'row 2, column "day": "2023-02-30" is neither'],
    [`UPDATE "values" SET moment = '2024-03-31T08:30:00'`, "nor a time with its zone"],
    [`UPDATE "values" SET geom = 'POINT (1 2)'`, "does not start with a GeoPackage geometry header"],
    [`UPDATE "values" SET geom = x'475000030808000000'`, "ends within its header"],
    [`UPDATE "values" SET geom = x'475000210808000000'`, "flags that are not standard"],
    [`UPDATE "values" SET geom = x'47500000000010e600'`, "has the SRID 4326, but its layer has 2056"],
  ])("%s", async (sql, message) => {
    await expect(read(await changedSample(sql), "values")).rejects.toThrow(message);
  });

  test("changed bytes give rows or a clear error", async () => {
    const original = readFileSync(SAMPLE);
    const path = fileWith("");
    const change = fc.tuple(fc.noBias(fc.nat(original.length - 1)), fc.nat(255));
    await fc.assert(
      fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 30 }), async (changes) => {
        const bytes = Buffer.from(original);
        for (const [offset, byte] of changes) bytes[offset] = byte;
        writeFileSync(path, bytes);
        await read(path, "values").catch((error) => expect(error).toBeInstanceOf(InspectorError));
      }),
      { seed: 1, numRuns: 150 },
    );
  });
});
