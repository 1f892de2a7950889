// The first 1,000 rows of a large file, from the call to the cell's output, in a warm kernel.
import assert from "node:assert/strict";
import { join } from "node:path";
import { digestOfBinaryFile, digestOfRows } from "../support/agreement.mjs";
import { madeOnce } from "../support/data.mjs";
import { toGeoPackage, WITHOUT_GDAL } from "../support/gdal.mjs";
import { inWarmKernel } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { plainParcels } from "../support/parcels.mjs";
import { csvInput, Project, WITHOUT_HOP } from "../support/project.mjs";

const SAMPLE_ROWS = 1000;
/** Such short times need more rounds. */
const ROUNDS_PER_ROUND = 7;

/** The value is the sample's rows. */
async function firstRows({ inspector }, ...args) {
  const { value: result, ...cost } = await measure(async () => {
    const result = await inspector.inspect(...args);
    await result[Symbol.for("hop-inspector.toMimeBundle")]();
    return result;
  });
  const rows = [];
  for await (const row of result.layers[0].rows()) rows.push(Object.values(row));
  await result.close();
  assert.equal(rows.length, SAMPLE_ROWS);
  return { ...cost, value: rows };
}

/** `argsOf` gives the arguments of `inspect` for a file. */
async function compareSizes(bench, session, work, [large, small], argsOf) {
  const [largeArgs, smallArgs] = [argsOf(large), argsOf(small)];
  await firstRows(session, ...smallArgs);
  await bench.compare({
    work,
    peer: "ourselves at 100,000 rows",
    atMost: 1.2,
    rounds: bench.rounds * ROUNDS_PER_ROUND,
    ours: () => firstRows(session, ...largeArgs),
    theirs: () => firstRows(session, ...smallArgs),
    agree: assert.deepEqual,
  });
}

/** Hop's copy of the pipeline numbers the rows, and stops at the first one too many. */
async function compareWithHop(bench, session, work, project, Source) {
  if (WITHOUT_HOP) return bench.skip(work, WITHOUT_HOP);
  const limit = { name: "constant", type: "Integer", text: SAMPLE_ROWS, isnull: "N", mask: "#" };
  const condition = { negated: "N", leftvalue: "line", function: "<=", value: limit };
  const transforms = {
    Source,
    Number: {
      type: "Sequence",
      valuename: "line",
      use_counter: "Y",
      start_at: 1,
      increment_by: 1,
      max_value: 1e15,
    },
    Limit: { type: "FilterRows", send_true_to: "Drop", send_false_to: "Stop", compare: { condition } },
    Drop: { type: "SelectValues", fields: { remove: { name: "line" } } },
    Save: project.serializer,
    Stop: { type: "Abort", row_threshold: 0, abort_option: "SAFE_STOP" },
  };
  const file = project.pipeline(
    "limited",
    transforms,
    ["Source", "Number", "Limit", "Drop", "Save"],
    ["Limit", "Stop"],
  );
  await firstRows(session, file, "Source");
  await bench.compare({
    work,
    peer: "hop-run",
    atMost: 0.1,
    ours: () => firstRows(session, file, "Source"),
    theirs: () => project.runOnHop(file),
    // Hop may stop before it has written the last few.
    async agree(rows) {
      const theirs = await digestOfBinaryFile(project.binaryFile);
      assert.deepEqual(await digestOfRows([rows.slice(0, theirs.count)]), theirs);
    },
  });
}

export default async function (bench) {
  const project = new Project(bench.folder());
  const sizes = [bench.rows(10_000_000), 100_000];
  const tables = [await plainParcels(bench.data, sizes[0]), await plainParcels(bench.data, sizes[1])];
  let count = 0;
  const pipelineOf = (Source) => [project.pipeline(`source-${++count}`, { Source }), "Source"];

  await inWarmKernel(bench.folder(), async (session) => {
    const csvSource = ({ csv, types }) => csvInput(csv, types);
    await compareSizes(bench, session, "First rows of a CSV file", tables, (table) =>
      pipelineOf(csvSource(table)),
    );
    await compareSizes(bench, session, "The same without a pipeline", tables, ({ csv }) => [csv]);
    await compareWithHop(bench, session, "First rows of a CSV file", project, csvSource(tables[0]));
    if (WITHOUT_GDAL) return bench.skip("First rows of a GeoPackage", WITHOUT_GDAL);

    const files = [];
    for (const table of tables)
      files.push(await madeOnce(table.csv.replace(/csv$/, "gpkg"), (path) => toGeoPackage(table, path)));
    const vectorSource = (fileName) =>
      pipelineOf({ type: "SOGIS_VECTOR_READER", fileName, layerName: "features" });
    await compareSizes(bench, session, "First rows of a GeoPackage", files, vectorSource);
    await compareSizes(bench, session, "The same without a pipeline", files, (path) => [path]);

    // A Hop without plugins reads a GeoPackage as the SQLite database that it is.
    const rdbms = { SQLITE: { pluginId: "SQLITE", accessType: 0, databaseName: files[0] } };
    project.write(join("metadata", "rdbms", "parcels.json"), { name: "parcels", rdbms });
    const table = {
      type: "TableInput",
      connection: "parcels",
      sql: "SELECT id, name, zone, area, hex(geometry) AS geometry FROM features",
    };
    await compareWithHop(bench, session, "First rows of a GeoPackage", project, table);
  });
}
