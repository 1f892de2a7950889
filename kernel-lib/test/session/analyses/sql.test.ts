import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RESULT_MIME_TYPE, type SavedResult } from "../../../src/protocol/result";
import { diffIn } from "../../../src/session/analyses/diff";
import { lostIn } from "../../../src/session/analyses/lineage";
import { sqlIn, templateQuery } from "../../../src/session/analyses/sql";
import { tableIn } from "../../../src/session/analyses/table";
import { type Displayable, toMimeBundle } from "../../../src/session/display";
import { cli, jsonLines, newSession } from "../../support/built";
import { connectionFiles, execute } from "../../support/databases";
import { folderWith, grid, savePipeline } from "../../support/pipelines";
import { testDatabase } from "../../support/stores";

const { session, inspect, record, caches, loadPipeline } = newSession();
const sql = (strings: TemplateStringsArray, ...parts: unknown[]) =>
  sqlIn(session, () => templateQuery(strings, ...parts));
const saved = async (value: Displayable) => (await value[toMimeBundle]())[RESULT_MIME_TYPE] as SavedResult;
const sales = () =>
  savePipeline({
    transforms: {
      Source: grid(
        ["id:Integer", "canton"],
        [
          [1, "SO"],
          [2, "SO"],
          [3, "BE"],
        ],
      ),
    },
  });

test("it joins results, cache ids, data files and arrays, and records a file only once", async () => {
  const file = join(folderWith({ "names.csv": "code;name\nSO;Solothurn\nBE;Bern\n" }), "names.csv");
  const recorded = record(sales(), "Source");
  const counts = await sql`select name, count(*) * rate as due from ${recorded} join ${file} on code = canton
    join ${[{ code: "SO", rate: 10n }]} using (code) group by name, rate`;
  expect(await counts.rows()).toEqual([{ name: "Solothurn", due: 20n }]);
  expect(counts.info.basis).toBeUndefined();
  const { id } = (await recorded).layers[0];
  expect(
    await (
      await sql`select count(*) as n from ${id}, ${file}, ${counts} where ${file} in (${file}, ${file})`
    ).rows(),
  ).toEqual([{ n: 6n }]);
  expect(await caches(file)).toHaveLength(1);
});

test("it says when an input is a sample, or has gone stale", async () => {
  const file = sales();
  const [sample, cache] = [await inspect(file, "Source", { size: 1 }), await record(file, "Source")];
  expect((await sql`from ${await sql`from ${sample}`}`).label).toContain("sample: first 1");
  writeFileSync(file, readFileSync(file, "utf8").replace("BE", "ZH"));
  const stale = { state: "stale", reasons: [expect.stringContaining("Source")] };
  for (const input of [sample, cache]) {
    const answer = await sql`from ${input}`;
    expect(answer.info.freshness).toEqual(stale);
    expect((await sql`from ${answer}`).info.freshness).toEqual(stale);
  }
});

test("secrets stay out of its output, its errors and its chart", async () => {
  session.secrets.add("hunter2-hunter2");
  const given = await inspect([{ word: "hunter2-hunter2" }]);
  const shown = (await sql`select 'is ' || word as said from ${given}`).show({ chart: { by: "said" } });
  expect(JSON.stringify(await shown[toMimeBundle]())).not.toContain("hunter2");
  await expect(sql`select word::integer from ${given}`).rejects.toThrow(/convert string '\*\*\*'/);
});

test("a chart is saved with the figures of all rows", async () => {
  const layer = await sql`select range % 2 as odd, range as id from range(3000)`;
  const shown = layer.show({ where: { id: { ge: 1 } }, chart: { by: "odd", sum: "id" } });
  expect((await saved(shown)).layers[0].chart?.shown?.groups).toMatchObject([
    { count: 1499, sum: "2248500" },
    { count: 1500, sum: "2250000" },
  ]);
  expect((await shown[toMimeBundle]())["text/html"]).toMatch(/Sum of id by odd.*2250000/);
  expect(() => layer.show({ chart: { kind: "scatter", by: "id" } })).toThrow("two fields");
});

test("inspect takes an array of objects", async () => {
  const rows = [
    { id: 1n, amount: 1n, at: "POINT(1 2)" },
    { id: 2n, amount: 0.5, note: "" },
  ];
  const [layer] = (await inspect(rows, { crs: 2056 })).layers;
  expect(layer.fields.map(({ type }) => type)).toEqual(["Integer", "BigNumber", "String", "String"]);
  expect(layer.info).toMatchObject({ geometryFields: [2], assumedSrid: 2056 });
  expect(Object.values((await layer.rows())[1]).map(String)).toEqual(["2", "0.5", "null", ""]);
  expect((await saved(await inspect([]))).layers[0].rows).toEqual([]);
  await expect(inspect([{ id: 1 }, { id: "x" }])).rejects.toThrow('Row 2 of the array has a String in "id"');
});

test.each(["SQLITE", "DUCKDB"])(
  "table reads a table or view of %s for diff and lost, and changes nothing",
  async (pluginId) => {
    const rdbms = { pluginId, databaseName: join(folderWith(), "sales.db") };
    await execute(
      rdbms,
      'CREATE TABLE "my sales" (id bigint, canton varchar)',
      `INSERT INTO "my sales" VALUES (1, 'SO'), (3, 'ZH')`,
      'CREATE VIEW v AS SELECT * FROM "my sales"',
    );
    const bytes = readFileSync(rdbms.databaseName);
    const file = savePipeline(
      {
        transforms: {
          Source: grid(
            ["id:Integer", "canton"],
            [
              [1, "SO"],
              [2, "SO"],
              [3, "BE"],
            ],
          ),
          Result: { type: "Dummy" },
        },
      },
      connectionFiles(rdbms),
    );
    const project = dirname(file);
    const { counts } = await diffIn(
      session,
      tableIn(session, "db", "my sales", { project }),
      record(file, "Source"),
      { key: "id" },
    );
    expect(counts).toMatchObject({ added: 1, changed: 1, removed: 0 });
    const pipeline = await loadPipeline(file);
    const missing = await lostIn(session, pipeline, {
      from: "Source",
      to: tableIn(session, "db", "main.v"),
      via: "Result",
      key: "id",
    });
    expect(await missing.layers[0].rows()).toMatchObject([{ id: 2n }]);
    await expect(tableIn(session, "db", "v; drop table v", { project })).rejects.toThrow("v; drop table v");
    await expect(tableIn(session, "bd", "v", { project })).rejects.toThrow('"bd"');
    expect(readFileSync(rdbms.databaseName).equals(bytes)).toBe(true);
  },
);

test("the command line prints and exports an answer", async () => {
  const cwd = folderWith({ "a.csv": "id,day\n9007199254740993,2024-03-31\n1,2024-04-01\n" });
  const run = (query: string, ...more: string[]) =>
    cli(["sql", query, "--table", "a=a.csv", ...more], { cwd });
  const printed = await run(
    "select sum(id)::varchar as total, month(min(day)) as first from a",
    "--format",
    "jsonl",
    "--time-zone",
    "Pacific/Auckland",
  );
  expect(jsonLines(printed.stdout)).toEqual([{ total: "9007199254740994", first: 3 }]);
  expect((await run("from a", "--output", "a.xlsx")).stderr).toContain("Wrote 2 rows");
  expect(await run("from 'a.csv'")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("reads only the tables"),
  });
});

test("a large Parquet file is read where it lies, and gives what its recording gives", async () => {
  const file = join(folderWith(), "[large].parquet");
  const columns =
    "range::integer as id, md5(range::varchar) as text, range / 4 as share, (range / 8)::decimal(12, 3) as price, date '1850-01-01' + id as day, to_timestamp(-4e9 + id) as time";
  await (await testDatabase()).all(`COPY (SELECT ${columns} FROM range(150000)) TO '${file}'`);
  const answers = [];
  for (const table of [
    () => loadPipeline(file, { timeZone: "Europe/Zurich" }),
    () => record(file, { timeZone: "Europe/Zurich" }),
  ]) {
    const layer =
      await sql`select *, year(day), max(share) over () from ${table()} where id % 50000 = 1 order by id`;
    answers.push({ fields: layer.fields, rows: await layer.rows() });
    expect(await caches(file)).toHaveLength(answers.length - 1);
  }
  expect(answers[0]).toEqual(answers[1]);
});
