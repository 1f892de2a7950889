import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../../src/errors";
import { geoPackageSource } from "../../../src/transforms/geo/vector-sources/geopackage";
import { SqliteDatabase } from "../../../src/system/sqlite";
import { changedSample, moreValues, SAMPLE } from "../../formats/geopackage/sample";
import { withWkt } from "../../support/geodata";
import { runStream, runStreams, type RunSettings } from "../../support/pipelines";

const reader = (settings: object) => ({
  transforms: { Read: { type: "SOGIS_VECTOR_READER", fileName: SAMPLE, ...settings } },
});
const read = (settings: object, run?: RunSettings) => runStream(reader(settings), "Read", run);

test("gives the first layer without its key, with the geometry last under its own name", async () => {
  const { fields, rows } = await read({ format: "AUTO", layerName: null, geometryFieldName: null });
  expect(fields).toEqual([
    { name: "kind", type: "String" },
    { name: "shape", type: "Geometry" },
  ]);
  expect(withWkt(rows)[4]).toEqual(["arc", "SRID=2056;CIRCULARSTRING (0 0, 1 1, 2 0)"]);
});

test("options take variables, and a chosen format needs no extension", async () => {
  const { names, rows } = await read(
    {
      fileName: "${PROJECT_HOME}/data.bin",
      format: "GEOPACKAGE",
      layerName: " ${LAYER} ",
      geometryFieldName: "${FIELD}",
    },
    { files: { "data.bin": readFileSync(SAMPLE) }, parameters: { LAYER: "named", FIELD: "place" } },
  );
  expect(names).toEqual(["fid", "name", "big", "place"]);
  expect(rows).toHaveLength(2);
});

test.each([
  ["EPSG:21781", "SRID=21781;POINT (2600000 1200000)"],
  ["4326", "SRID=4326;POINT (2600000 1200000)"],
  ['LOCAL_CS["site"]', "POINT (2600000 1200000)"],
])("the CRS override %s labels, and does not reproject", async (crsOverride, text) => {
  expect(withWkt((await read({ layerName: "values", crsOverride })).rows)[0].at(-1)).toBe(text);
});

test("a sample ends the reading", async () => {
  const fileName = await changedSample(
    `${moreValues(50_000)} UPDATE "values" SET day = 'bad' WHERE fid = 50000`,
  );
  const run = await runStreams(reader({ fileName, layerName: "values" }), ["Read"], { limit: 1000 });
  expect(run.error).toBeFalsy();
  expect(run.streams[0].rows).toHaveLength(1000);
});

test.each([
  ["0101000000", "Malformed WKB at byte 6: the data ends 16 bytes too early"],
  [`01e9030000${"00".repeat(24)}`, "The geometry is XYZ"],
  ["010700000001000000010800000000000000", "curves within a GeometryCollection"],
])("stops where Hop does, after the rows before: %s", async (wkb, message) => {
  const fileName = await changedSample(`UPDATE Shapes SET shape = x'4750000108080000${wkb}' WHERE fid = 4`);
  const run = await runStreams(reader({ fileName }), ["Read"]);
  expect(run.error?.message).toContain('layer "Shapes", row 4, column "shape"');
  expect(run.error?.message).toContain(message);
  expect(run.streams[0].rows).toHaveLength(3);
});

test.each([
  [{ layerName: "heights" }, "declares Z or M"],
  [{ geometryFieldName: "KIND" }, 'cannot be named "KIND"'],
  [{ fileName: null }, "No file name is set"],
  [{ fileName: "${NOWHERE}/a.gpkg" }, "NOWHERE"],
  [{ fileName: "gone.gpkg" }, "gone.gpkg does not exist"],
  [{ fileName: "a.txt" }, "names no vector format"],
  [{ fileName: "a.fgb" }, "cannot read FlatGeobuf"],
])("%j fails with its cause", async (settings, message) => {
  await expect(read(settings)).rejects.toThrow(message);
});

test("an unknown format is refused by name", async () => {
  await expect(read({ format: "KML" })).rejects.toThrow(Refusal);
  await expect(read({ format: "KML" })).rejects.toThrow("The format KML is not supported");
});

test("edits that are still in the log are read, and the log counts as a source", async () => {
  const path = await changedSample("PRAGMA journal_mode = WAL");
  const dataset = geoPackageSource({ path } as never, undefined as never, undefined as never);
  expect(dataset.files()).toEqual([path]);
  const editor = await SqliteDatabase.openReadWrite(path);
  try {
    await editor.exec("DELETE FROM Shapes WHERE fid > 1");
    expect((await read({ fileName: path })).rows).toHaveLength(1);
    expect(dataset.files()).toEqual([path, expect.stringMatching(/copy\.gpkg-wal$/)]);
  } finally {
    await editor.close();
  }
});

test("reads the example's countries", async () => {
  const { rows } = await read({
    fileName: join(__dirname, "../../../../examples/swiss-places/data/countries.gpkg"),
  });
  expect(rows.map((row) => row[0])).toEqual([
    "Austria",
    "France",
    "Germany",
    "Italy",
    "Liechtenstein",
    "Switzerland",
  ]);
});
