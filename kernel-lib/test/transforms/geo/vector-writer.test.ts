import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SqliteDatabase } from "../../../src/system/sqlite";
import { BigDecimal } from "../../../src/values/big-decimal";
import type { Case } from "../../differential/support/case";
import { readLazily } from "../../differential/support/lazy-cases";
import { runBothWays } from "../../support/geoprocessing";
import { opened, readBy, saved, written } from "../../support/geodata";
import { folderWith, grid, runStream, runStreams } from "../../support/pipelines";

const FIELDS = ["id:Integer", "geometry:Geometry"];
const point = (n: number) => [n, `SRID=4326;POINT (${n} ${n})`];
const target = (name: string) => join(folderWith(), name);
const read = (fileName: string, settings = {}) => readBy("SOGIS_VECTOR_READER", { fileName, ...settings });

test.each(["a.gpkg", "a.shp", "a.gdb", "a.gen"])(
  "held, it touches nothing for %s and gives no rows",
  async (name) => {
    const path = target(name);
    const run = await runStreams(
      {
        transforms: {
          Source: grid(FIELDS, [point(1)]),
          Write: { type: "SOGIS_VECTOR_WRITER", fileName: path },
        },
      },
      ["Write"],
    );
    expect([run.error, run.held, run.streams[0].rows, readdirSync(dirname(path))]).toEqual([
      undefined,
      ["Write"],
      [],
      [],
    ]);
  },
);

test.each([
  ["a.gdb", {}, "Writing File Geodatabase is not supported"],
  ["a.gen", {}, "Writing ArcInfo Generate is not supported"],
  ["a.parquet", { parquetLogicalType: "GEOGRAPHY" }, "GEOGRAPHY"],
])("really writing %s %j is refused by name", (name, settings, message) =>
  expect(written(target(name), settings, FIELDS, [point(1)])).rejects.toThrow(message),
);

describe.each(["gpkg", "shp", "geojson", "fgb", "parquet"])(".%s", (ending) => {
  test("takes lazily read rows as it takes others", async () => {
    const Source = grid(
      ["id:Integer", "name", "share:Number", "day:Date", "open:Boolean", "geometry:Geometry"],
      [
        ["007", "Zürich", "1.50", "2024/01/02 00:00:00.000", "Y", point(1)[1]],
        [null, null, null, null, null, point(2)[1]],
      ],
    );
    const contents = [];
    for (const variant of [(spec: Case) => spec, readLazily]) {
      const fileName = target(`a.${ending}`);
      const spec = variant({ transforms: { Source, Write: { type: "SOGIS_VECTOR_WRITER", fileName } } });
      expect((await runStreams(spec, [], { write: "all", files: spec.files })).error).toBeUndefined();
      contents.push((await opened(fileName)).rows);
    }
    expect(contents[1]).toEqual(contents[0]);
    expect(contents[0]).toHaveLength(2);
  });

  test("appears only after success", async () => {
    const path = target(`a.${ending}`);
    await expect(written(path, {}, FIELDS, [point(1), [2, "SRID=2056;POINT (1 1)"]])).rejects.toThrow(
      /Row 2: .*SRID 2056/,
    );
    expect(readdirSync(dirname(path))).toEqual([]);
  });

  test("replaces a file only if it may", async () => {
    const path = target(`a.${ending}`);
    await written(path, {}, FIELDS, [point(1)]);
    await expect(written(path, {}, FIELDS, [point(2)])).rejects.toThrow("exists already");
    if (ending !== "gpkg") await written(path, { overwrite: true }, FIELDS, [point(3)]);
    expect((await opened(path)).rows.map((row) => row.at(-1))).toEqual([point(ending === "gpkg" ? 1 : 3)[1]]);
  });
});

test("a GeoPackage takes layers and features, and a failed append leaves it as it was", async () => {
  const path = target("a.gpkg");
  const append = { geoPackageWriteMode: "APPEND_FEATURES", layerName: "A" };
  await written(path, { geoPackageCreateSpatialIndex: false }, FIELDS, [[0, null], point(1)]);
  await written(path, { geoPackageWriteMode: "ADD_LAYER", layerName: 'b"; --' }, FIELDS, [point(9)]);
  await written(path, append, ["ID:Number", "geometry:Geometry"], [[2, "POINT (2 2)"]]);
  await written(path, append, FIELDS, [point(3)]);
  expect((await read(path)).rows).toEqual([[0n, null], ...[1, 2, 3].map((n) => [BigInt(n), point(n)[1]])]);
  expect((await read(path, { layerName: 'b"; --' })).rows).toHaveLength(1);

  const before = readFileSync(path);
  const many = Array.from({ length: 3000 }, (_, n) => point(n));
  await expect(written(path, append, FIELDS, [...many, [1, "LINESTRING (0 0, 1 1)"]])).rejects.toThrow(
    "Row 3001: The geometry is a LineString",
  );
  await expect(written(path, append, ["fid:Integer", "geometry:Geometry"], [point(1)])).rejects.toThrow(
    'its key "fid"',
  );
  await expect(written(path, append, ["id:Number", "geometry:Geometry"], [["1.5", null]])).rejects.toThrow(
    "cannot hold 1.5",
  );
  await expect(written(path, { geoPackageWriteMode: "ADD_LAYER" }, FIELDS, [point(1)])).rejects.toThrow(
    "already",
  );
  expect(readFileSync(path).equals(before)).toBe(true);

  const database = await SqliteDatabase.openReadOnly(path);
  const state =
    await database.get(`SELECT (SELECT group_concat(id) FROM rtree_a_geometry) AS indexed, min_x, max_y,
    (SELECT count(*) FROM sqlite_master WHERE type = 'trigger' AND tbl_name = 'a') AS triggers FROM gpkg_contents WHERE table_name = 'a'`);
  await database.close();
  expect(state).toEqual({ indexed: "2,3,4", min_x: 1, max_y: 3, triggers: 6 });
});

test("a GeoPackage takes a BigNumber only if it is a double's shortest spelling", async () => {
  const write = (path: string, digits: string) =>
    written(path, {}, ["area:BigNumber", "geometry:Geometry"], [[digits, point(1)[1]]]);
  const path = target("a.gpkg");
  await write(path, "87.8800");
  expect((await read(path)).rows[0][0]).toBe(87.88);
  await expect(write(target("a.gpkg"), "87.879999999999995")).rejects.toThrow("exactly");
});

describe("Shapefile", () => {
  const polygon = "POLYGON ((0 0, 0 9, 9 9, 0 0), (1 5, 4 8, 1 8, 1 5))";
  async function parcels() {
    const path = target("parcels.shp");
    const fields = [
      "Grundstücksnummer:Integer",
      "name",
      "area:Number",
      { name: "day", type: "Date", format: "yyyy-MM-dd" },
      "ok:Boolean",
      "geometry:Geometry",
    ];
    const mapping = {
      field: [
        { source: "name", target: "label", width: 2 },
        { source: "area", width: 8, scale: 1 },
      ],
    };
    const notes = await written(path, { shapefileFields: mapping, timezone: "Europe/Zurich" }, fields, [
      [9007199254740993n, "Zürich", "1.25", "2024-03-31", "Y", `SRID=2056;${polygon}`],
      [null, null, null, null, null, null],
    ]);
    return { path, notes };
  }

  test("the Vector Reader gives the plugin's columns, and the writer says what it changed", async () => {
    const { path, notes } = await parcels();
    expect(notes).toMatch(/written as "Grundstuck"[^]*cut to 2 bytes[^]*rounded to 1 decimals/);
    expect(await read(path, { timezone: "Europe/Zurich" })).toMatchObject({
      layout: "Grundstuck:Integer label:String area:BigNumber day:Date ok:Boolean the_geom:Geometry",
      rows: [
        [
          9007199254740993n,
          "Z",
          BigDecimal.parse("1.3"),
          new Date("2024-03-30T23:00Z"),
          true,
          `SRID=2056;MULTIPOLYGON (${polygon.slice(8)})`,
        ],
        [null, "", null, null, null, null],
      ],
    });
  });

  test("the Vector Reader skips a deleted record", async () => {
    const { path } = await parcels();
    const table = readFileSync(path.replace(/shp$/, "dbf"));
    table.write("*", table.readUInt16LE(8));
    writeFileSync(path.replace(/shp$/, "dbf"), table);
    expect((await read(path)).rows.map(([id]) => id)).toEqual([null]);
  });

  test("GIS File Input gives its own columns, with its zeros for what it cannot read", async () => {
    const settings = {
      inputFormat: "ESRI_SHP",
      inputFileName: (await parcels()).path,
      geometryFieldName: "geom",
    };
    expect(await readBy("GisFileInput", settings)).toEqual({
      layout: "geom:Geometry Grundstuck:Integer label:String area:Number day:Date ok:String",
      rows: [
        [polygon, 0n, "Z", 1.3, new Date("2024-03-31"), "T"],
        ["MULTIPOLYGON EMPTY", 0n, "", NaN, null, "?"],
      ],
      notes: expect.stringContaining("more than 32 bits"),
    });
    const params = { param: { key: "FORCE_TO_MULTIGEOMETRY", value: "TRUE" } };
    expect(
      (await readBy("GisFileInput", { ...settings, params, rowLimit: 1 })).rows.map(([geom]) => geom),
    ).toEqual([`MULTIPOLYGON (${polygon.slice(8)})`]);
    await expect(readBy("GisFileInput", { ...settings, inputFormat: "DXF" })).rejects.toThrow(
      "The format DXF is not supported",
    );
  });
});

describe("GeoJSON", () => {
  const properties = '{"n":0.12345678901234567890123,"a":{"b":[7,"x"]}}';
  const FG = "http://www.opengis.net/spec/json-fg-1/1.0/conf/";
  const source = (root: string, members: string) =>
    saved(
      "in.geojson",
      `{"type":"FeatureCollection","features":[{"type":"Feature","id":${"9".repeat(30)},"properties":${properties},${members}}],"title":"T"${root}}`,
    );
  const DOCUMENTS = [
    ["RFC7946", "", '"geometry":{"type":"Point","coordinates":[7,47]}', "SRID=4326;POINT (7 47)"],
    [
      "LEGACY2008",
      ',"crs":{"type":"name","properties":{"name":"EPSG:2056"}}',
      '"geometry":{"type":"Point","coordinates":[1,2,3]}',
      "SRID=2056;POINT Z (1 2 3)",
    ],
    [
      "JSONFG10",
      `,"conformsTo":["${FG}core","${FG}measures","${FG}circular-arcs"],"coordRefSys":"http://www.opengis.net/def/crs/EPSG/0/3035"`,
      '"measures":{"enabled":true},"geometry":null,"place":{"type":"CircularString","coordinates":[[0,0,5],[1,1,6],[0,2,7]]}',
      "SRID=3035;CIRCULARSTRING M (0 0 5, 1 1 6, 2 0 7)",
    ],
  ];

  test.each(DOCUMENTS)(
    "%s passes through reader and writer exactly",
    async (geoJsonProfile, root, members, wkt) => {
      const [fileName, copy] = [source(root, members), target("out.geojson")];
      const transforms = {
        Read: { type: "SOGIS_VECTOR_READER", fileName },
        Write: { type: "SOGIS_VECTOR_WRITER", fileName: copy, geoJsonProfile },
      };
      expect((await runStreams({ transforms }, [], { write: "all" })).error).toBeUndefined();
      for (const path of [fileName, copy]) {
        const { layout, rows } = await read(path);
        expect(layout).toBe(
          "geometry:Geometry geometry_wgs84:Geometry properties_json:String feature_id_json:String geojson_context_json:String",
        );
        expect(rows).toEqual([
          [wkt, null, properties, "9".repeat(30), expect.stringContaining('"title":"T"')],
        ]);
      }
    },
  );

  test("mappings read and write places within the properties", async () => {
    const mappings = (...list: string[][]) =>
      JSON.stringify(list.map(([pointer, field, type]) => ({ pointer, field, type })));
    const fileName = source("", DOCUMENTS[0][2]);
    await expect(read(fileName, { geoJsonMappings: mappings(["/n", "n", "NUMBER"]) })).rejects.toThrow(
      "cannot hold exactly",
    );
    const renamed = {
      geometryField: "g",
      fallbackField: "f",
      propertiesField: "p",
      idField: "i",
      contextField: "c",
    };
    const { rows, names } = await runStream({
      transforms: {
        Read: {
          type: "SOGIS_VECTOR_READER",
          fileName,
          geoJsonMappings: mappings(["/a/b/0", "seven", "INTEGER"]),
        },
        Encode: {
          type: "SOGIS_GEOJSON_FEATURE_ENCODER",
          mappingsJson: mappings(["/new/k~1", "seven", "INTEGER"]),
        },
        Decode: { type: "SOGIS_GEOJSON_FEATURE_DECODER", ...renamed },
      },
    });
    expect(rows[0][names.indexOf("p")]).toBe(`${properties.slice(0, -1)},"new":{"k/":7}}`);
  });

  test("GIS File Input lists the properties in Java's order", async () => {
    const inputFileName = saved(
      "a.json",
      '{"type":"FeatureCollection","features":[{"type":"Feature","geometry":null,"properties":{"id":1,"name":"x","area":2.5,"big":3000000000}}]}',
    );
    expect(
      await readBy("GisFileInput", { inputFormat: "GEOJSON", inputFileName, geometryFieldName: "g" }),
    ).toMatchObject({
      layout: "g:Geometry area:Number big:String name:String id:Integer",
      rows: [[null, 2.5, "3000000000", "x", 1n]],
    });
  });
});

test("features are encoded and decoded alike from lazily read rows", async () => {
  const geometry = { type: "Point", coordinates: [1, 2] };
  const feature = JSON.stringify({ type: "Feature", id: 1, geometry, properties: { a: "ü" } });
  const Decode = { type: "SOGIS_GEOJSON_FEATURE_DECODER", inputField: "json" };
  const Encode = { type: "SOGIS_GEOJSON_FEATURE_ENCODER", outputField: "again" };
  const parts = ["geometry:Geometry", "properties_json", "feature_id_json", "geojson_context_json"];
  for (const transforms of [
    { Source: grid(["json"], [[feature], [null]]), Edit: Decode },
    { Source: grid(parts, [[point(1)[1], '{"a":1}', "7", null]]), Edit: Encode },
  ])
    expect((await runBothWays({ transforms }, ["Edit"])).error).toBeUndefined();
});

test("a FlatGeobuf index takes no null geometry, unless such rows are to be left out", async () => {
  const rows = [point(1), [2, null]];
  await expect(written(target("a.fgb"), {}, FIELDS, rows)).rejects.toThrow(
    "cannot hold a null or empty geometry",
  );
  const path = target("a.fgb");
  expect(await written(path, { flatGeobufSkipEmpty: true }, FIELDS, rows)).toContain("left out");
  expect((await opened(path)).rows).toEqual([[1n, point(1)[1]]]);
});

test("a FlatGeobuf index orders features along the rising Hilbert curve, and equal places as they came", async () => {
  const places = ["3 0", "0 3", "0 0", "3 3", "1 0", "0 1", "1 1", "0 0"];
  const path = target("a.fgb");
  await written(
    path,
    {},
    FIELDS,
    places.map((place, id) => [id, `SRID=4326;POINT (${place})`]),
  );
  expect((await opened(path)).rows.map(([id]) => Number(id))).toEqual([2, 7, 4, 6, 5, 1, 3, 0]);
});

test("GeoJSON holds no empty geometry but a collection without members", async () => {
  const write = (wkb: string) => written(target("a.geojson"), {}, FIELDS, [[1, wkb]]);
  const collection = "0107000020E6100000";
  await write(`${collection}00000000`);
  await expect(write(`${collection}01000000010200000000000000`)).rejects.toThrow("cannot hold an empty");
});

test("a .shx file must fit the shapes", async () => {
  const path = target("a.shp");
  await written(path, {}, FIELDS, [point(1), point(2)]);
  const index = path.replace(/shp$/, "shx");
  const bytes = readFileSync(index);
  for (const damaged of [
    bytes.subarray(0, -8),
    Buffer.concat([bytes.subarray(0, -8), bytes.subarray(-16, -8)]),
  ]) {
    writeFileSync(index, damaged);
    await expect(read(path)).rejects.toThrow("a.shx does not fit");
  }
});

test.each([
  ["measures of version 1.0", { measures: { enabled: false } }],
  ["malformed at time.date", { time: { date: "2024-02-30" } }],
  ["in a Feature of a collection", { coordRefSys: "EPSG:2056" }],
  ['what "geometry" can hold', { place: { type: "Point", coordinates: [7, 47] } }],
])("JSON-FG that breaks a rule fails: %s", async (words, members) => {
  const path = target("a.json");
  const conformsTo = ["http://www.opengis.net/spec/json-fg-1/1.0/conf/core"];
  const features = [{ type: "Feature", properties: null, geometry: null, ...members }];
  writeFileSync(path, JSON.stringify({ type: "FeatureCollection", conformsTo, features }));
  await expect(read(path)).rejects.toThrow(words);
});
