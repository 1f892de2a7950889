import { runOnHop } from "../../kernel-lib/src/apache-hop/local-run";
import { Topology } from "../../kernel-lib/src/engine/topology";
import { readCubeFile } from "../../kernel-lib/src/formats/cube-file";
import { readPipeline } from "../../kernel-lib/src/pipeline/load";
import { registry } from "../../kernel-lib/src/transforms/registry";
import {
  folderWith,
  grid,
  type PipelineSpec,
  savePipeline,
  sourceOf,
} from "../../kernel-lib/test/support/pipelines";
import { describeWithHop, hopHome } from "./support/real-hop";

function run(
  spec: PipelineSpec,
  taps: string[],
  { files = {}, parameters = {}, signal = undefined as AbortSignal | undefined } = {},
) {
  const pipeline = readPipeline(sourceOf(savePipeline(spec, files), { parameters }));
  return runOnHop(new Topology(pipeline, registry), { hopHome, taps, folder: folderWith(), signal });
}

async function rowsIn([file]: readonly string[] = []) {
  const rows = [];
  const environment = { timeZone: "UTC", locale: "en-US", emptyStringDiffersFromNull: false };
  for await (const batch of readCubeFile(file, environment)) rows.push(...batch.rows);
  return rows;
}

describeWithHop("a local run", () => {
  test("sees the project, parameters and zone, and a tap keeps the distribution", async () => {
    const Read = {
      type: "CSVInput",
      filename: "${Internal.Entry.Current.Folder}/${STEM}.${KIND}",
      ignoreFields: true,
      schemaDefinition: "Days",
      fields: grid(["x"], []).fields,
    };
    const { succeeded, log, files } = await run(
      { transforms: { Read, A: { type: "Dummy" }, B: { type: "Dummy" } }, hops: ["Read > A", "Read > B"] },
      ["Read", "B"],
      {
        parameters: { STEM: "days" },
        files: {
          "days.csv": "2024-01-01\n2024-07-01\n",
          "project-config.json": JSON.stringify({
            metadataBaseFolder: "${PROJECT_HOME}/metadata",
            config: { variables: [{ name: "KIND", value: "csv" }] },
          }),
          "metadata/schema-definition/Days.json": JSON.stringify({
            name: "Days",
            fieldDefinitions: [{ name: "day", hopType: "Date", formatMask: "yyyy-MM-dd" }],
          }),
        },
      },
    );
    expect({ succeeded, log }).toMatchObject({ succeeded: true, log: expect.not.stringContaining("ERROR") });
    const days = [[new Date("2023-12-31T23:00Z")], [new Date("2024-06-30T22:00Z")]];
    expect(await rowsIn(files.get("Read"))).toEqual(days);
    expect(await rowsIn(files.get("B"))).toEqual([days[1]]);
  });

  test("reports a failure with Hop's log", async () => {
    const { succeeded, log } = await run({ transforms: { Grid: grid(["n:Integer"], [["twelve"]]) } }, [
      "Grid",
    ]);
    expect(succeeded).toBe(false);
    expect(log).toContain("twelve");
  });

  test("stops when aborted", async () => {
    const endless = { transforms: { Tick: { type: "RowGenerator", never_ending: true } } };
    expect((await run(endless, [], { signal: AbortSignal.timeout(2000) })).succeeded).toBe(false);
  });
});
