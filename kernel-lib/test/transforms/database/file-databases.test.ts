import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BuiltinEngine } from "../../../src/engine/builtin-engine";
import { Database } from "../../../src/formats/database/database";
import { readPipeline } from "../../../src/pipeline/load";
import { registry } from "../../../src/transforms/registry";
import { behavesAsADatabase } from "../../support/database-behaviour";
import {
  connectionFiles,
  connectionTo,
  execute,
  select,
  tableInput,
  tableOutput,
} from "../../support/databases";
import { folderWith, grid, runStream, savePipeline, sourceOf } from "../../support/pipelines";

const COUNTING = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c)";

describe.each([
  {
    pluginId: "SQLITE",
    log: "-wal",
    endless: `${COUNTING} SELECT n FROM c`,
    slow: `${COUNTING} SELECT count(*) AS n FROM c`,
    failsLate: `${COUNTING} SELECT json(iif(n < 5500, '1', '{')) FROM c`,
    writesFile: ["ATTACH 'OTHER' AS other", "VACUUM INTO 'OTHER'"],
  },
  {
    pluginId: "DuckDB",
    log: ".wal",
    endless: "SELECT range AS n FROM range(1000000000000)",
    slow: "SELECT max(hash(range)) AS n FROM range(1000000000000000)",
    failsLate: "SELECT (CASE WHEN range < 300000 THEN '1' ELSE 'x' END)::INTEGER FROM range(400000)",
    writesFile: [
      "ATTACH 'OTHER' AS other",
      "COPY t TO 'OTHER'",
      "EXPORT DATABASE 'OTHER'",
      "EXPLAIN ANALYZE COPY t TO 'OTHER'",
      "EXPLAIN EXPORT DATABASE 'OTHER'",
    ],
  },
])("$pluginId", ({ pluginId, log, writesFile, ...queries }) => {
  const folder = folderWith();
  const rdbms = { pluginId, databaseName: join(folder, "data.db") };
  const files = connectionFiles(rdbms);
  behavesAsADatabase({ rdbms: () => rdbms, ...queries });

  test("looking changes no byte, and creates no file", async () => {
    const before = readFileSync(rdbms.databaseName);
    await runStream({ transforms: { Read: tableInput("SELECT * FROM v") } }, undefined, { files });
    expect(readFileSync(rdbms.databaseName).equals(before)).toBe(true);
    const missing = connectionFiles({ pluginId, databaseName: join(folder, "absent.db") });
    await expect(
      runStream({ transforms: { Read: tableInput("SELECT 1") } }, undefined, { files: missing }),
    ).rejects.toThrow("absent.db");
    expect(readdirSync(folder)).toEqual(["data.db"]);
  });

  test.each(["read", "read beside writers"] as const)(
    "a session to %s writes nothing, whatever it is given",
    async (access) => {
      for (const sql of [...writesFile, "DELETE FROM t", "SELECT 1) DELETE FROM t WHERE (1"]) {
        const query = sql.replace("OTHER", join(folder, "other"));
        await expect(
          Database.use(connectionTo(rdbms), { access }, (database) => database.all(query)),
        ).rejects.toThrow();
      }
      expect(readdirSync(folder)).toEqual(["data.db"]);
      expect((await select(rdbms, "SELECT * FROM t")).length).toBe(2);
    },
  );

  test("its files decide on freshness", async () => {
    const file = savePipeline({ transforms: { Read: tableInput("SELECT * FROM t") } }, files);
    const section = { running: new Set(["Read"]), feeds: [], streams: [], write: new Set<string>() };
    const run = await new BuiltinEngine(registry).prepare({
      pipeline: readPipeline(sourceOf(file)),
      ...section,
    });
    const { files: read, others } = run.usageOf("Read");
    expect(read.map(({ path }) => path)).toEqual([rdbms.databaseName, rdbms.databaseName + log]);
    expect(others).toEqual([]);
  });
});

test("DuckDB draws from a sequence only when allowed, even through a view", async () => {
  const rdbms = { pluginId: "DuckDB", databaseName: join(folderWith(), "data.db") };
  await execute(rdbms, "CREATE SEQUENCE s", "CREATE VIEW next AS SELECT nextval('s') AS n");
  const read = (sql: string, write: string[] = []) =>
    runStream({ transforms: { Read: tableInput(sql) } }, undefined, { files: connectionFiles(rdbms), write });
  for (const sql of ["SELECT nextval('s')", "SELECT * FROM next"])
    await expect(read(sql)).rejects.toThrow('write: ["Read"]');
  expect((await read("SELECT * FROM next", ["Read"])).rows).toEqual([[1n]]);
  expect((await read("SELECT nextval('s')", ["Read"])).rows).toEqual([[2n]]);
});

test("a table that a held writer would change through a trigger cannot be read", async () => {
  const rdbms = { pluginId: "SQLITE", databaseName: join(folderWith(), "data.db") };
  const trigger = "CREATE TRIGGER copying AFTER INSERT ON a BEGIN INSERT INTO b VALUES (new.id); END";
  await execute(rdbms, "CREATE TABLE a (id int)", "CREATE TABLE b (id int)", trigger);
  const transforms = {
    In: grid(["id:Integer"], [[1]]),
    Write: tableOutput("a"),
    Read: tableInput("SELECT * FROM b WHERE id = ?"),
  };
  await expect(runStream({ transforms }, undefined, { files: connectionFiles(rdbms) })).rejects.toThrow(
    "may depend on the table a",
  );
});

test("DuckDB reads files beside the pipeline", async () => {
  const files = { ...connectionFiles({ pluginId: "DuckDB", databaseName: "memory" }), "in.csv": "a\n7\n" };
  expect(
    (await runStream({ transforms: { Read: tableInput("FROM 'in.csv'") } }, undefined, { files })).rows,
  ).toEqual([[7n]]);
});

test("a SQLite expression whose type shows only with the parameters needs a cast", async () => {
  const files = connectionFiles({ pluginId: "SQLITE", databaseName: ":memory:" });
  const read = (sql: string) =>
    runStream({ transforms: { In: grid(["n:Integer"], [[1]]), Read: tableInput(sql) } }, undefined, {
      files,
    });
  await expect(read("SELECT ? + 1 AS m")).rejects.toThrow("Give it one type with CAST");
  expect((await read("SELECT CAST(? + 1 AS INTEGER) AS m")).rows).toEqual([[2n]]);
});
