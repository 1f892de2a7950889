import { join } from "node:path";
import { Geometry } from "../../src/geometry/geometry";
import { exportRows } from "../../src/query/export/export-rows";
import { BigDecimal } from "../../src/values/big-decimal";
import type { Field } from "../../src/values/field";
import { Timestamp } from "../../src/values/timestamp";
import { type Row, Unconverted } from "../../src/values/value";
import { folderWith } from "../support/pipelines";
import { infoOf, testDatabase } from "../support/stores";

async function exported(fields: Field[], rows: Row[], geometryFields: number[] = []) {
  const path = join(folderWith(), `${fields[0].name}.parquet`);
  const database = await testDatabase();
  async function* batches() {
    yield rows;
  }
  const notes = await exportRows({
    info: infoOf(fields, rows.length, { geometryFields }),
    batches,
    count: async () => rows.length,
    path,
    database,
  });
  const query = (columns: string) => database.all(`SELECT ${columns} FROM '${path}'`);
  const [geo] = await database.all(`SELECT decode(value) FROM parquet_kv_metadata('${path}')`);
  const groups = await database.count(`SELECT num_row_groups FROM parquet_file_metadata('${path}')`);
  return { notes, query, groups, geo: geo && JSON.parse(geo[0] as string) };
}

test("keeps every value, and says where a type had to change", async () => {
  const late = Date.parse("9999-12-31T23:59:59.999Z");
  const { notes, query, geo } = await exported(
    [
      { name: "id", type: "Integer" },
      { name: "ID", type: "Number" },
      { name: "price", type: "BigNumber" },
      { name: "long", type: "BigNumber" },
      { name: "day", type: "Date" },
      { name: "nanos", type: "Timestamp" },
      { name: "far", type: "Timestamp" },
      { name: 'la"zy', type: "Integer" },
    ],
    [
      [
        9007199254740993n,
        -0,
        BigDecimal.parse("12345678901234567890.5"),
        BigDecimal.parse(`1.${"3".repeat(40)}`),
        new Date(late),
        new Timestamp(1_000_000_001n),
        new Timestamp(BigInt(late) * 1_000_000n + 1n),
        new Unconverted("n/a", ""),
      ],
      [null, 0, BigDecimal.parse("0.001"), null, null, null, null, 7n],
      ...Array.from({ length: 50 }, () => [null, 0, null, null, null, null, null, null]),
    ],
  );
  const rows = await query(`id, ID_1, price::VARCHAR, long, epoch_ms(day), epoch_ns(nanos), far, "la""zy"`);
  expect(rows.slice(0, 2)).toEqual([
    [
      9007199254740993n,
      -0,
      "12345678901234567890.500",
      `1.${"3".repeat(40)}`,
      BigInt(late),
      // As the clocks of Zurich show it.
      3_601_000_000_001n,
      "9999-12-31T23:59:59.999000001Z",
      "n/a",
    ],
    [null, 0, "0.001", null, null, null, null, "7"],
  ]);
  expect(notes.map((note) => /"(.+?)" /.exec(note)?.[1])).toEqual(["long", "nanos", "far", 'la"zy', "ID"]);
  expect(geo).toBeUndefined();
});

test("describes each geometry field, with its coordinate system", async () => {
  const { notes, geo } = await exported(
    [
      { name: "geom", type: "Geometry" },
      { name: "wkt", type: "String" },
    ],
    [
      [new Geometry("POINT Z (2600000 1200000 5)", 2056), "LINESTRING (0 0, 1 2)"],
      [new Geometry("POLYGON EMPTY"), ""],
      [null, null],
    ],
    [0, 1],
  );
  expect(notes).toEqual([]);
  expect(geo).toMatchObject({
    version: "1.1.0",
    primary_column: "geom",
    columns: {
      geom: {
        encoding: "WKB",
        geometry_types: ["Point Z", "Polygon"],
        crs: {
          type: "ProjectedCRS",
          conversion: { method: { id: { code: 9815 } } },
          id: { authority: "EPSG", code: 2056 },
        },
      },
      wkt: { geometry_types: ["LineString"], crs: null, bbox: [0, 0, 1, 2] },
    },
  });
});

test("keeps what GeoParquet cannot hold in columns beside the geometry", async () => {
  const texts = [
    "SRID=2056;CIRCULARSTRING(0 0,1 1,2 0)",
    "SRID=4326;POINT M (1 2 9)",
    "broken",
    "POINT (1 1)",
  ];
  const { notes, geo, query } = await exported(
    [{ name: "odd", type: "String" }],
    texts.map((text) => [text]),
    [0],
  );
  expect(await query("odd IS NULL, odd_original, odd_srid")).toEqual([
    [false, texts[0], 2056n],
    [false, texts[1], 4326n],
    [true, "broken", null],
    [false, null, null],
  ]);
  expect(geo.columns.odd).toMatchObject({ crs: null, geometry_types: ["LineString", "Point"] });
  expect(notes).toHaveLength(4);
});

test("large rows keep their order, in row groups of a bounded size", async () => {
  const bytes = new Uint8Array(1_000_000);
  const rows = Array.from({ length: 40 }, (_, n) => [BigInt(n), bytes]);
  const { query, groups } = await exported(
    [
      { name: "n", type: "Integer" },
      { name: "bytes", type: "Binary" },
    ],
    rows,
  );
  expect([(await query("n")).flat(), groups]).toEqual([rows.map(([n]) => n), 3]);
});
