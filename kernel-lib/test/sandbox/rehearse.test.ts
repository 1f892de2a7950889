import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { diffIn } from "../../src/session/analyses/diff";
import { lostIn, traceIn } from "../../src/session/analyses/lineage";
import { checkIn } from "../../src/session/check/check";
import type { Layer } from "../../src/session/layers/layer";
import type { Rehearsal } from "../../src/session/rehearsals/rehearsal";
import { rehearseIn } from "../../src/session/rehearsals/rehearse";
import { cli, jsonLines, newSession } from "../support/built";
import { connectionFiles, execute, keysOf, tableInput, tableOutput } from "../support/databases";
import { counting, csvSource, DUMMY, idFilter, SAVE } from "../support/jobs";
import { textSource } from "../support/input-files";
import { savedResultOf } from "../support/outputs";
import { folderWith, grid, type PipelineSpec, pipelineXml, savePipeline } from "../support/pipelines";
import { stateBelow } from "../support/sandboxes";
import { webServer } from "../support/web-server";
import { calling, PROJECT, workflowXml } from "../support/workflows";

const { session, inspect, record, run, loadPipeline, loadWorkflow } = newSession();
const rehearse = (...given: Parameters<typeof rehearseIn> extends [unknown, ...infer Rest] ? Rest : never) =>
  rehearseIn(session, ...given);
const valuesOf = async (layer: Layer | undefined) => (await layer!.rows()).map((row) => Object.values(row));
const countsOf = ({ targets }: Rehearsal) =>
  targets.map(({ target, inserted, updated, deleted }) => [
    target.replace(/.*test-\w+\//, ""),
    inserted,
    updated,
    deleted,
  ]);
const failureOf = (call: Promise<unknown>) =>
  call.then(
    () => Promise.reject(new Error("It succeeded.")),
    (error) => error,
  );

const TOWNS = grid(
  ["id:Integer", "name"],
  [
    [1, "Olten"],
    [2, "Solothurn"],
    [3, "Grenchen"],
  ],
);
const upsert = (table: string) => ({
  type: "InsertUpdate",
  connection: "db",
  commit: 100,
  lookup: {
    table,
    key: keysOf("id = id"),
    value: ["id", "name"].map((name) => ({ name, rename: name, update: true })),
  },
});
const sql = (text: string) => ({ type: "ExecSql", connection: "db", sql: text });
const waitFor = (name: string) => ({
  type: "BlockUntilTransformsFinish",
  transforms: { transform: { name, CopyNr: 0 } },
});

async function project(spec: PipelineSpec, pluginId = "SQLITE", files = {}) {
  const file = savePipeline(spec, {
    ...files,
    ...connectionFiles({ pluginId, databaseName: "${PROJECT_HOME}/db" }),
  });
  const folder = dirname(file);
  await execute(
    { pluginId, databaseName: join(folder, "db") },
    "CREATE TABLE town (id INTEGER PRIMARY KEY, name TEXT CHECK (name <> 'bad'))",
    "CREATE TABLE loose (id INTEGER, name TEXT)",
    "CREATE TABLE other (id INTEGER)",
    ...["town", "loose"].map(
      (table) => `INSERT INTO ${table} VALUES (1, 'Olten'), (2, 'Soleure'), (9, 'Gone')`,
    ),
  );
  const before = stateBelow(folder);
  return { file, folder, expectUntouched: () => expect(stateBelow(folder)).toEqual(before) };
}

describe("rehearse", () => {
  it.each(["SQLITE", "DUCKDB"])(
    "shows each table of %s by its key, or else the writer's",
    async (pluginId) => {
      const transforms = {
        Clean: sql("DELETE FROM town WHERE id = 9"),
        Towns: TOWNS,
        Keyed: upsert("town"),
        Loose: upsert("loose"),
        Done: DUMMY,
      };
      const { file, expectUntouched } = await project(
        { transforms, hops: ["Towns > Keyed > Loose", "Clean > Done"] },
        pluginId,
      );
      const trial = await rehearse(file);
      expect(countsOf(trial)).toEqual([
        ["loose", 1, 1, 0],
        ["town", 1, 1, 1],
      ]);
      expect(await valuesOf(trial.table("TOWN"))).toEqual([
        [1n, "Olten"],
        [2n, "Solothurn"],
        [3n, "Grenchen"],
      ]);
      expect(await valuesOf(trial.changes("town").removed)).toEqual([[9n, "Gone", "removed"]]);
      expect(trial.table("town").label).toContain("rehearsed");
      expect(() => trial.changes("other")).toThrow('wrote nothing to "other". It wrote to "loose", "town".');
      const saved = await savedResultOf(trial);
      expect(saved.status).toMatchObject({
        written: [],
        rehearsed: expect.arrayContaining(["Clean", "Keyed", "Loose"]),
      });
      expect(saved.status.notes).toContain("town: 1 inserted, 1 updated, 1 deleted (by id).");
      expect(saved.layers).toHaveLength(5);
      expectUntouched();
      // It starts from the real rows again.
      expect(countsOf(await rehearse(file))).toEqual(countsOf(trial));
      await trial.close();
    },
  );

  it.each(["SQLITE", "DUCKDB"])("shows the row that fails a load on %s, with its cause", async (pluginId) => {
    const Rows = grid(
      ["id:Integer", "name"],
      [
        [4, "good"],
        [5, "bad"],
        [6, "fine"],
      ],
    );
    const { file, expectUntouched } = await project(
      { transforms: { Rows, Load: tableOutput("town") } },
      pluginId,
    );
    const { result, message } = await failureOf(rehearse(file));
    expect(await valuesOf(result.rejected[0])).toEqual([
      [5n, "bad", expect.stringMatching(/CHECK constraint/i)],
    ]);
    expect(result.targets).toEqual([]);
    expect(message).not.toContain("sandbox-");
    expectUntouched();
  });

  it("shows files as a run writes them, whatever their format", async () => {
    const Rows = grid(
      ["id:Integer", "name", "geom:Geometry"],
      [
        [1, "Olten", "SRID=2056;POINT (2635000 1244000)"],
        [2, "Biel", "SRID=2056;POINT (2585000 1220000)"],
      ],
    );
    const text = (name: string, extention: string, more = {}, file = {}) => ({
      ...SAVE,
      ...more,
      file: { name: `\${PROJECT_HOME}/${name}`, extention, ...file },
    });
    const vector = (name: string) => ({
      type: "SOGIS_VECTOR_WRITER",
      fileName: `\${PROJECT_HOME}/${name}`,
      geometryField: "geom",
      layerName: "towns",
      overwrite: true,
    });
    const writers = {
      Append: text("log", "csv", { header: false }, { append: true }),
      Plain: text("new/plain", "dat"),
      Zip: text("packed", "csv", { compression: "Zip" }),
      ...Object.fromEntries(
        ["shp", "gpkg", "parquet", "fgb"].map((ending) => [ending, vector(`towns.${ending}`)]),
      ),
    };
    const spec = {
      transforms: { Rows: { ...Rows, distribute: false }, ...writers },
      hops: Object.keys(writers).map((name) => `Rows > ${name}`),
    };
    const { file, folder, expectUntouched } = await project(spec, "SQLITE", { "log.csv": "0;Bern;\n" });
    const trial = await rehearse(file);
    expectUntouched();
    expect(countsOf(trial).sort()).toEqual(
      ["log.csv", "new/plain.dat", "packed.zip", "towns.fgb", "towns.gpkg", "towns.parquet", "towns.shp"].map(
        (name) => [name, 2, 0, 0],
      ),
    );
    expect(trial.changes("towns.shp").added.info.geometryFields).toHaveLength(1);
    expect(trial.status.notes.join()).toMatch(/Folders that would be created: ".*new"/);
    await run(file);
    expect(await valuesOf(trial.table(join(folder, "new/plain.dat")))).toEqual(
      readFileSync(join(folder, "new/plain.dat"), "utf8")
        .split("\n")
        .slice(1, -1)
        .map((line) => [line]),
    );
  });

  it("shows a table and a file that keep none of their columns", async () => {
    const Anew = sql("DROP TABLE loose; CREATE TABLE loose AS SELECT 5 AS n");
    const spec = {
      transforms: { Anew, Done: DUMMY, Towns: TOWNS, SAVE },
      hops: ["Anew > Done", "Towns > SAVE"],
    };
    const trial = await rehearse((await project(spec, "SQLITE", { "out.csv": "x;y\n1;2\n" })).file);
    expect(countsOf(trial).sort()).toEqual([
      ["loose", 1, 0, 3],
      ["out.csv", 3, 0, 1],
    ]);
  });

  it("shows as text a table that Hop could not read", async () => {
    const { file } = await project(
      { transforms: { Make: sql("CREATE TABLE odd AS SELECT {'a': 1} AS s, 2 AS n"), Done: DUMMY } },
      "DUCKDB",
    );
    expect(await valuesOf((await rehearse(file)).table("odd"))).toEqual([["{'a': 1}", "2"]]);
  });

  it("compares two rehearsals", async () => {
    const Rows = { ...tableInput("SELECT 2 AS id, '${NAME}' AS name"), variables_active: true };
    const { file } = await project({ transforms: { Rows, Save: upsert("town") } });
    const [first, second] = ["Soleure", "Soletta"].map((NAME) =>
      rehearse(loadPipeline(file, { parameters: { NAME } })),
    );
    expect((await first).status.notes).toContain("No table and no file would change.");
    const difference = await diffIn(session, await first, await second);
    expect(difference.counts).toEqual({ added: 0, removed: 0, changed: 1, same: 2 });
  });

  describe("with steps that have no private copy", () => {
    const requests: string[] = [];
    const address = webServer(({ method }, response) => response.end(String(requests.push(method!))));
    const post = () => ({ type: "HttpPost", url: address(), result: { name: "answer" } });

    it("lists them, and sends nothing", async () => {
      const transforms = {
        Towns: TOWNS,
        Queue: { type: "KafkaProducerOutput" },
        Save: upsert("town"),
        Post: post(),
        Mail: { type: "Mail" },
      };
      const trial = await rehearse((await project({ transforms })).file);
      expect(trial.status.notRehearsed?.sort()).toEqual(["Mail", "Post", "Queue"]);
      expect(countsOf(trial)).toEqual([["town", 1, 1, 0]]);
      expect(requests).toEqual([]);
    });

    it("refuses what depends on their answer", async () => {
      const { file } = await project({ transforms: { Towns: TOWNS, Post: post(), Save: upsert("town") } });
      await expect(rehearse(file)).rejects.toThrow(/"Post" may write, since it sends POST/);
      expect(requests).toEqual([]);
    });
  });

  describe("with a target in a bucket", () => {
    const methods = new Set<string>();
    const address = webServer(({ method }, response) => {
      methods.add(method!);
      response.writeHead(method === "HEAD" ? 404 : 200).end("<ListBucketResult></ListBucketResult>");
    });
    const writing = (name: string) => ({ ...SAVE, file: { name, extention: "csv" } });

    it("writes it in private, and reads it back", async () => {
      const folder = folderWith({
        ...PROJECT,
        "put.hpl": pipelineXml({ transforms: { Towns: TOWNS, File: writing("s3://shop/out/towns") } }),
        "get.hpl": pipelineXml({
          transforms: { Read: textSource("s3://shop/out", { filemask: ".*csv" }), File: SAVE },
        }),
        "main.hwf": workflowXml({ actions: { Put: calling("put.hpl"), Get: calling("get.hpl") } }),
      });
      const variables = {
        AWS_ENDPOINT_URL: address(),
        AWS_ACCESS_KEY_ID: "id",
        AWS_SECRET_ACCESS_KEY: "hidden-key",
      };
      const trial = await rehearse(loadWorkflow(join(folder, "main.hwf"), { variables }));
      expect(countsOf(trial)).toEqual([
        ["out.csv", 3, 0, 0],
        ["s3:///shop/out/towns.csv", 3, 0, 0],
      ]);
      expect(trial.table("s3://shop/out/towns.csv").rowCount).toBe(3);
      expect([...methods].filter((method) => !/GET|HEAD/.test(method))).toEqual([]);
    });

    it("refuses one at an HTTP address, as a run does", async () => {
      const { file } = await project({ transforms: { Towns: TOWNS, File: writing(`${address()}/towns`) } });
      await expect(rehearse(file)).rejects.toThrow("Only local files can be written");
    });
  });

  it("stops when it outgrows the budget", async () => {
    const { file, expectUntouched } = await project({ transforms: { ...counting(), File: SAVE } });
    const small = newSession({ HOP_INSPECTOR_CACHE_BYTES: "100000" }).session;
    await expect(rehearseIn(small, file)).rejects.toThrow(
      /What this rehearsal writes needs .* HOP_INSPECTOR_CACHE_BYTES/,
    );
    expectUntouched();
  });

  it("can be cancelled, and leaves nothing behind", async () => {
    const { file, expectUntouched } = await project({
      transforms: { ...counting(), Load: tableOutput("other") },
    });
    const { result } = await failureOf(rehearse(file, { timeout: 0.5 }));
    expect(result.status.ending).toBe("timeout");
    expect(
      readdirSync((await session.workspace()).folder).filter((name) => name.startsWith("sandbox")),
    ).toEqual([]);
    expectUntouched();
  });

  it("is a command", async () => {
    const { file, folder } = await project({
      transforms: { Towns: TOWNS, Save: upsert("town"), File: SAVE },
    });
    const printed = (...more: string[]) =>
      cli(["rehearse", file, "--format", "jsonl", ...more], { cwd: folder });
    expect(jsonLines((await printed()).stdout)).toMatchObject([
      { target: "town", inserted: 1, updated: 1, deleted: 0 },
      { target: "out.csv", inserted: 3, updated: 0, deleted: 0 },
    ]);
    expect(jsonLines((await printed("--show", "town")).stdout)).toMatchObject([
      { id: 3, change: "added" },
      { id: 2, change: "changed" },
    ]);
    writeFileSync(file, readFileSync(file, "utf8").replace("Grenchen", "bad"));
    const failed = await printed("--rejected");
    expect([failed.code, jsonLines(failed.stdout)]).toMatchObject([1, [{ id: 3, name: "bad" }]]);
  });
});

describe("a look", () => {
  const keyed = tableOutput("town", { return_keys: true, return_field: "key" });

  it("rehearses the writers that its stream depends on, and holds the others", async () => {
    const transforms = {
      Names: grid(["name"], [["a"], ["b"]]),
      File: SAVE,
      Load: keyed,
      Later: tableOutput("loose"),
    };
    const { file, expectUntouched } = await project({ transforms });
    for (const look of [inspect, record]) {
      const { layers, status } = await look(file, "Load");
      expect(await valuesOf(layers[0])).toEqual([
        ["a", 10n],
        ["b", 11n],
      ]);
      expect(status).toMatchObject({ rehearsed: ["Load"], held: ["File"], written: [] });
      expect(layers[0].label).toContain("rehearsed");
      expect(layers[0].info.freshness?.state).not.toBe("fresh");
    }
    expectUntouched();
  });

  it("reads behind a wait what was written before it", async () => {
    const transforms = {
      ...{
        Towns: TOWNS,
        File: SAVE,
        Done: DUMMY,
        Name: grid(["path"], [["out.csv"]]),
        Wait: waitFor("Done"),
      },
      Full: {
        type: "GetVariable",
        fields: { field: { name: "file", variable: "${PROJECT_HOME}/out.csv", type: "String" } },
      },
      Read: csvSource("", { filename_field: "file" }),
    };
    const { file, expectUntouched } = await project({
      transforms,
      hops: ["Towns > File > Done", "Name > Wait > Full > Read"],
    });
    expect(await valuesOf((await inspect(file, "Read")).layers[0])).toEqual([
      [1n, "Olten"],
      [2n, "Solothurn"],
      [3n, "Grenchen"],
    ]);
    expectUntouched();
  });

  it("gives the rows that a database rejects", async () => {
    const { file, expectUntouched } = await project({
      transforms: { Towns: TOWNS, Load: tableOutput("town", { use_batch: false }), Rejected: DUMMY },
      errors: [{ source_transform: "Load", target_transform: "Rejected" }],
    });
    const cause = `Connection "db": ${dirname(file)}/db: UNIQUE constraint failed: town.id.`;
    expect(await valuesOf((await inspect(file, "Rejected")).layers[0])).toEqual([
      [1n, "Olten", 1n, cause, "TOP001"],
      [2n, "Solothurn", 1n, cause, "TOP001"],
    ]);
    expectUntouched();
  });

  it("follows rows through a rehearsed writer, and check sees no obstacle", async () => {
    const Names = grid(["name"], [["a"], ["b"]]);
    const Load = { ...keyed, return_field: "id" };
    const { file, expectUntouched } = await project({
      transforms: { Names, Load, Filter: idFilter("=", 10), End: DUMMY },
    });
    const { steps } = await lostIn(session, file, { from: "Names", to: "End", key: "name" });
    expect(steps.filter(({ lost }) => lost > 0)).toMatchObject([{ transform: "Filter", lost: 1 }]);
    expect(String(await valuesOf((await traceIn(session, file, { name: "b" })).layers[0]))).toMatch(
      /new id = 11,It goes to "Filter"/,
    );
    expect((await checkIn(session, file))[0].obstacles).toEqual([]);
    expectUntouched();
  });

  it("is refused where another writer really writes", async () => {
    const { file, expectUntouched } = await project({
      transforms: { Towns: grid(["name"], [["a"]]), Load: keyed, File: SAVE },
    });
    await expect(record(file, "File", { write: ["File"] })).rejects.toThrow(
      /"Load" writes, and cannot be held/,
    );
    expectUntouched();
  });
});
