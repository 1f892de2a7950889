import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { DUMMY, idFilter, type JobSettings, jobRunner, SAVE } from "../../kernel-lib/test/support/jobs";
import { grid, type PipelineSpec, savePipeline } from "../../kernel-lib/test/support/pipelines";
import { example, janino } from "./support/hop-cases";
import { hopServer, runConfiguration } from "./support/hop-server";
import { contentOf, hopHome, onHop, processesIn } from "./support/real-hop";

/** The Hop in a variable, or else in HOP_HOME, if it has the engine's plugin. */
function homeWith(variable: string, plugin: string) {
  const home =
    process.env[variable] ?? (hopHome && existsSync(join(hopHome, "plugins/engines", plugin)) ? hopHome : "");
  return { home, describe: home ? describe : describe.skip };
}
const spark = homeWith("HOP_SPARK_HOME", "spark");

const sparkConfigs = [
  "driver.host=127.0.0.1",
  "driver.bindAddress=127.0.0.1",
  "ui.enabled=false",
  "sql.shuffle.partitions=2",
]
  .map((setting) => `spark.${setting}`)
  .join("\n");
const SPARK = { SparkPipelineEngine: { sparkMaster: "local[2]", sparkAppName: "test", sparkConfigs } };
const LOOPBACK = { SPARK_LOCAL_IP: "127.0.0.1" };

function onThisMachine(home: string): JobSettings {
  const { processEnvironment } = onHop(home);
  return { engine: "auto", runConfig: "workers", processEnvironment: { ...processEnvironment, ...LOOPBACK } };
}

const sorted = (content: Awaited<ReturnType<typeof contentOf>>) =>
  Object.entries(content).map(([label, { fields, rows }]) => [label, fields, rows.map(String).sort()]);

spark.describe("Spark in local mode", () => {
  const ids = (from: number) => `id\n${Array.from({ length: 50 }, (_, index) => from + index).join("\n")}\n`;
  const DATA = { "data/a.csv": ids(1), "data/b.csv": ids(51) };
  const Source = {
    ...{
      type: "SparkFileInput",
      file_path: "${PROJECT_HOME}/data",
      file_format: "csv",
      header: true,
      separator: ",",
    },
    fields: { field: { name: "id", type: "Integer" } },
  };

  test("gives one layer from two partitions, for the built-in engine to replay", async () => {
    const jobs = await jobRunner();
    const Filter = idFilter(">", 40, { send_true_to: "Save", send_false_to: "Small" });
    const file = savePipeline(
      {
        transforms: { Source, Filter, Small: DUMMY, Save: SAVE },
        hops: ["Source > Filter > Save", "Filter > Small"],
      },
      { ...DATA, ...runConfiguration("workers", SPARK) },
    );
    const before = readdirSync(dirname(file));
    const report = await jobs.record(
      file,
      ["Source", { transform: "Filter", target: "Small" }, "Save"],
      onThisMachine(spark.home),
    );
    expect(report.status).toMatchObject({ ending: "completed", held: ["Save"] });
    expect(report.status.notes).toContain("Source · MAIN came in 2 parts.");
    expect(report.layers.map(({ info }) => [info.rowCount, info.engine])).toEqual(
      [100, 40, 60].map((rows) => [rows, "Apache Hop with Spark"]),
    );
    expect([readdirSync(dirname(file)), processesIn(jobs.cache.root)]).toEqual([before, []]);
    expect(sorted(await contentOf(await jobs.replay(file, { from: "Filter", to: "Save" })))[0]).toEqual(
      sorted(await contentOf(report))[2],
    );
  });

  describe("behind a Hop Server", () => {
    let server: Awaited<ReturnType<typeof hopServer>>;
    let jobs: Awaited<ReturnType<typeof jobRunner>>;
    const REMOTE: JobSettings = { engine: "auto", runConfig: "remote" };
    const files = () => ({ ...DATA, ...server.files(), ...runConfiguration("there", SPARK) });
    const save = (spec: PipelineSpec) => savePipeline(spec, files());
    beforeAll(async () => {
      [server, jobs] = [await hopServer(spark.home), await jobRunner()];
      await server.start();
    });
    afterAll(() => server.kill());

    test("gives an example's rows, and samples", async () => {
      const file = example("swiss-places/linear.hpl", files());
      expect(await contentOf(await jobs.record(file, ["Result"], REMOTE))).toEqual(
        await contentOf(await jobs.record(file, ["Result"])),
      );
      const sampling = { mode: "first" as const, size: 5 };
      const { status, layers } = await jobs.inspect(
        save({ transforms: { Source, None: idFilter("<", 0) } }),
        ["Source", "None"],
        { sampling },
        REMOTE,
      );
      expect([
        status.error ?? status.ending,
        ...layers.map(({ info }) => [info.rowCount, info.streamEnded]),
      ]).toEqual(["limit", [5, false], [0, true]]);
    });

    test("names the transform of a failed job", async () => {
      const file = save({ transforms: { Source, Divide: janino("q", "10 / (id - 70)") } });
      const { status, layers } = await jobs.record(file, ["Divide"], { ...REMOTE, trust: ["Divide"] });

      expect({ status, layers }).toMatchObject({
        layers: [],
        status: { error: expect.stringContaining('Transform "Divide" failed') },
      });
    });

    test("makes no complete cache if a part is missing", async () => {
      let removed = 0;
      const removeOnePart = () => {
        const part = readdirSync(server.shared, { recursive: true }).find((name) =>
          String(name).endsWith("tap-0-1"),
        );
        if (part && ++removed) rmSync(join(server.shared, String(part)));
      };
      const { status, layers } = await jobs.record(save({ transforms: { Source } }), undefined, {
        ...REMOTE,
        onProgress: removeOnePart,
      });
      expect(status.error).toContain(
        "wrote 100 rows of Source · MAIN, and its parts hold 50 rows. Parts are missing",
      );
      expect([removed, layers.map(({ info }) => info.ending)]).toEqual([1, ["failed"]]);
      expect([readdirSync(server.shared), await server.pipelines()]).toEqual([[], []]);
    });
  });
});

for (const [engine, variable, settings] of [
  ["BeamSparkPipelineEngine", "HOP_BEAM_HOME", { sparkMaster: "local[2]" }],
  ["BeamFlinkPipelineEngine", "HOP_FLINK_HOME", { flinkMaster: "[local]", flinkParallelism: "2" }],
  ["BeamDirectPipelineEngine", "HOP_BEAM_HOME", { number_of_workers: "2" }],
] as const) {
  const beam = homeWith(variable, "beam");
  beam.describe(engine, () => {
    const files = runConfiguration("workers", {
      [engine]: { userAgent: "Hop", tempLocation: "file://${java.io.tmpdir}", ...settings },
    });

    test("gives an example's rows", async () => {
      const [jobs, file] = [await jobRunner(), example("swiss-places/branch.hpl", files)];
      const report = await jobs.record(file, ["Result"], onThisMachine(beam.home));

      expect(sorted(await contentOf(report))).toEqual(
        sorted(await contentOf(await jobs.record(file, ["Result"]))),
      );
      expect(processesIn(jobs.cache.root)).toEqual([]);
    });

    test("names the transform of a failed job", async () => {
      const file = savePipeline(
        { transforms: { Grid: grid(["id:Integer"], [[0]]), Divide: janino("q", "10 / id") } },
        files,
      );
      const { status, layers } = await (
        await jobRunner()
      ).record(file, ["Divide"], { ...onThisMachine(beam.home), trust: ["Divide"] });

      expect({ status, layers }).toMatchObject({
        layers: [],
        status: { error: expect.stringMatching(/Transform "Divide" failed[^]*by zero/) },
      });
    });
  });
}
