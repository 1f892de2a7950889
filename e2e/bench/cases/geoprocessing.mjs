// Area, buffer and a spatial join, from CSV to Parquet, beside GeoPandas. Both start cold.
import assert from "node:assert/strict";
import { join } from "node:path";
import { bareDuckDb } from "../support/duckdb.mjs";
import { pythonWithGeoPandas } from "../support/geopandas.mjs";
import { commandLine, partsOf } from "../support/kernel.mjs";
import { measureCommand } from "../support/measure.mjs";
import { Project } from "../support/project.mjs";
import { zoning } from "../support/zoning.mjs";

const PEER = `import sys, geopandas, pandas
def read(path):
    rows = pandas.read_csv(path, engine="pyarrow")
    return geopandas.GeoDataFrame(rows, geometry=geopandas.GeoSeries.from_wkt(rows.pop("geometry")))
parcels, squares = map(read, sys.argv[1:3])
parcels["measured"] = parcels.area
parcels.geometry = parcels.buffer(5, 8)
parcels.sjoin(squares).to_parquet(sys.argv[3], compression="zstd")`;

export default async function (bench) {
  const { transforms, chains, files } = await zoning(bench.data, bench.rows(500_000));
  const file = new Project(bench.folder()).pipeline("work", transforms, ...chains);
  const python = pythonWithGeoPandas(bench.data);
  const parquet = join(bench.folder(), "peer.parquet");
  let cache;
  await bench.compare({
    work: "Area, buffer, spatial join",
    peer: "GeoPandas",
    atMost: 1.5,
    ours: () => commandLine((cache = bench.folder()), "record", file, "Last"),
    theirs: () => measureCommand(python, ["-c", PEER, ...files, parquet]),
    async agree() {
      const ours = await bareDuckDb(`SELECT count(*), sum(c6), sum(c7) FROM ${partsOf(cache)}`);
      const theirs = await bareDuckDb(`SELECT count(*), sum(measured), sum(square) FROM '${parquet}'`);
      assert.deepEqual(ours.value, theirs.value);
    },
  });
}
