// Records a CSV file with geometry, beside ogr2ogr. Both start cold.
import assert from "node:assert/strict";
import { join } from "node:path";
import { countries, places } from "../support/data.mjs";
import { bareDuckDb } from "../support/duckdb.mjs";
import { askGeoPackage, toGeoPackage, WITHOUT_GDAL } from "../support/gdal.mjs";
import { commandLine, partsOf } from "../support/kernel.mjs";
import { plainParcels } from "../support/parcels.mjs";
import { csvInput, Project } from "../support/project.mjs";

async function compareWithGdal(bench, work, atMost, { csv, types }) {
  if (WITHOUT_GDAL) return bench.skip(work, WITHOUT_GDAL);
  const file = new Project(bench.folder()).pipeline("record", { Source: csvInput(csv, types) });
  const column = (name) => `${types[name] === "Geometry" ? "t" : "c"}${Object.keys(types).indexOf(name)}`;
  let cache, geoPackage;
  await bench.compare({
    work,
    peer: "ogr2ogr",
    atMost,
    ours: () => commandLine((cache = bench.folder()), "record", file, "Source"),
    theirs: () => toGeoPackage({ csv, types }, (geoPackage = join(bench.folder(), "peer.gpkg"))),
    // The rows, the letters of their names, and their vertices.
    async agree() {
      const vertices = `len(string_split(${column("geometry")}, ','))`;
      const { value } = await bareDuckDb(
        `SELECT count(*), sum(length(${column("name")})), sum(${vertices}) FROM ${partsOf(cache)}`,
      );
      const theirs = "SELECT count(*), sum(length(name)), sum(ST_NPoints(geometry)) FROM features";
      assert.deepEqual(value[0], await askGeoPackage(geoPackage, theirs));
    },
  });
}

export default async function (bench) {
  const { csv, types } = await plainParcels(bench.data, bench.rows(1_000_000));
  await compareWithGdal(bench, "Record polygons as text", 1, { csv, types });
  await compareWithGdal(bench, "Record polygons as Geometry", 1, {
    csv,
    types: { ...types, geometry: "Geometry" },
  });
  await compareWithGdal(bench, "Record GeoNames' places", 1, await places(bench.data));
  await compareWithGdal(bench, "Record Natural Earth's countries", undefined, await countries(bench.data));
}
