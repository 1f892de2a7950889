// Only the compiled package has the threads.
import { availableParallelism } from "node:os";
import { DIST, script } from "../../support/built";
import { inputFields } from "../../support/input-files";
import { type PipelineSpec, savePipeline, sourceOf } from "../../support/pipelines";

const COUNT = 5000;
const line = (id: number) =>
  [
    id,
    id % 700 === 650 ? "soon" : id % 9 === 0 ? "" : `${id % 97}.25`,
    `Zürich ${id}@x`,
    id % 1500 === 1400 ? `POINT(${id} 0)` : `POLYGON((${id} 0, ${id + 2} 0, ${id} 3, ${id} 0))`,
  ].join(";");

const fields = (...field: object[]) => ({ fields: { field } });
const STEPS: PipelineSpec["transforms"] = {
  Convert: { type: "SelectValues", fields: { meta: { name: "price", rename: "price", type: "Number" } } },
  Calculate: {
    type: "Calculator",
    calculation: {
      field_name: "total",
      calc_type: "MULTIPLY",
      field_a: "price",
      field_b: "id",
      value_type: "BigNumber",
    },
  },
  Formula: {
    type: "Formula",
    formulas: { formula: { field_name: "net", formula: "[price] * ${RATE}", value_type: 1 } },
  },
  Replace: {
    type: "ReplaceString",
    ...fields({
      in_stream_name: "name",
      use_regex: true,
      replace_string: "\\d(?=@)",
      replace_by_string: "#",
    }),
  },
  Match: {
    ...{ type: "RegexEval", matcher: "name", resultfieldname: "fits", allowcapturegroups: true },
    ...{ script: "(.+) \\d+#.*", ...fields({ name: "town", type: "String" }) },
  },
  Digest: {
    type: "CheckSum",
    checksumtype: "MD5",
    resultType: "binary",
    resultfieldName: "sum",
    ...fields({ name: "town" }, { name: "net" }),
  },
  Area: {
    ...{ type: "GEOMETRY_CALCULATOR_TRANSFORM", operationId: "AREA", inputGeometryFieldName: "wkt" },
    ...{ outputFieldName: "area", outputType: "NUMBER" },
  },
  Buffer: {
    ...{ type: "GEOMETRY_OPERATION_TRANSFORM", operationId: "buffer", primaryGeometryFieldName: "wkt" },
    ...{ distanceValue: 1, outputMode: "REPLACE" },
  },
};

/** Runs it alone, and then with threads that get a share of every batch but the first. */
function runTwice(hasErrorHop: boolean) {
  const Source = {
    ...{
      type: "CSVInput",
      filename: "${PROJECT_HOME}/in.csv",
      separator: ";",
      encoding: "UTF-8",
      buffer_size: 50000,
    },
    fields: inputFields("id:Integer", "price", "name", "wkt"),
  };
  const bad = hasErrorHop ? line : (id: number) => line(id).replace("soon", id > 3000 ? "soon" : "1");
  const file = savePipeline(
    {
      transforms: { Source, ...STEPS, Rejected: { type: "Dummy" } },
      hops: [["Source", ...Object.keys(STEPS)].join(" > "), ...(hasErrorHop ? ["Convert > Rejected"] : [])],
      errors: hasErrorHop ? [{ source_transform: "Convert", target_transform: "Rejected" }] : [],
      parameters: { RATE: "1.081" },
    },
    { "in.csv": Array.from({ length: COUNT }, (_, id) => bad(id)).join("\n") },
  );
  return script(`
    const from = (path) => require(${JSON.stringify(DIST)} + "/" + path);
    const { Helpers } = from("transforms/steps/helper-threads");
    const { measure, claim, results } = Helpers.prototype;
    const [all, helpedSteps] = [new Set(), new Set()];
    async function run() {
      const pipeline = from("pipeline/load").readPipeline(${JSON.stringify(sourceOf(file))});
      const streams = ["Buffer", "Rejected"].map((transform) => ({ transform, kind: "MAIN" }));
      const engine = new (from("engine/builtin-engine").BuiltinEngine)(from("transforms/registry").registry);
      const prepared = await engine.prepare({ pipeline, running: new Set(pipeline.graph.order), feeds: [], streams, write: new Set() });
      const [hash, counts] = [require("node:crypto").createHash("md5"), [0, 0]];
      const taps = streams.map((stream, at) => ({
        stream,
        async accept(batch) {
          const writer = new (from("system/row-bytes").RowWriter)();
          for (const row of batch) writer.write(row);
          hash.update(writer.bytes);
          counts[at] += batch.length;
          while ([...all].some(({ state }) => state === "starting")) await new Promise((done) => setTimeout(done, 10));
        },
      }));
      const { notes, error } = await prepared.execute(taps, { signal: new AbortController().signal, scratchFolder: "." });
      return { counts, digest: hash.digest("hex"), notes, error: error?.message };
    }
    Helpers.prototype.measure = () => {};
    const alone = await run();
    Object.assign(Helpers.prototype, {
      measure(rows) {
        all.add(this);
        measure.call(this, rows, 1000);
      },
      claim(slice) {
        while (this.claims && Atomics.load(this.claims, this.claims.length - 1) === 0);
        return claim.call(this, slice);
      },
      async results(slice) {
        const batch = await results.call(this, slice);
        if (batch) helpedSteps.add(this);
        return batch;
      },
    });
    return { alone, helped: await run(), helpedSteps: helpedSteps.size };`);
}

const withCores = availableParallelism() > 1 ? test : test.skip;

withCores("helped steps give the same rows, rejected rows and notes", async () => {
  const { alone, helped, helpedSteps } = await runTwice(true);
  expect(alone).toMatchObject({
    counts: [COUNT - 7, 7],
    notes: expect.arrayContaining([expect.stringContaining("AREA is null")]),
  });
  expect(helped).toEqual(alone);
  expect(helpedSteps).toBe(Object.keys(STEPS).length);
});

withCores("a helped step fails at the same row, after the same rows", async () => {
  const { alone, helped } = await runTwice(false);
  expect(alone).toMatchObject({ counts: [3450, 0], error: expect.stringContaining("Input row 3451") });
  expect(helped).toEqual(alone);
});
