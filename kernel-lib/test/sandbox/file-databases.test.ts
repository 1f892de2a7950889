import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../src/errors";
import { Database } from "../../src/formats/database/database";
import { readFile } from "../../src/system/disk";
import { connectionTo, execute, select } from "../support/databases";
import { folderWith } from "../support/pipelines";
import { newSandbox, stateBelow } from "../support/sandboxes";

describe.each(["SQLITE", "DUCKDB"])("%s", (pluginId) => {
  async function database(files = {}) {
    const folder = folderWith(files);
    const at = (name: string) => ({ pluginId, databaseName: join(folder, name) });
    for (const name of ["db", "other"])
      await execute(at(name), "CREATE TABLE t (id INTEGER)", "INSERT INTO t VALUES (1)");
    return { folder, at, rdbms: at("db"), before: stateBelow(folder) };
  }

  it("is copied at the first write, and a reader that is open sees that", async () => {
    const { folder, rdbms, before } = await database();
    const sandbox = newSandbox();
    await sandbox.during(() =>
      Database.use(connectionTo(rdbms), { access: "read beside writers" }, async (reader) => {
        expect((await reader.all("SELECT id FROM t")).rows).toEqual([[1n]]);
        expect(sandbox.hasChanges).toBe(false);
        await execute(rdbms, "INSERT INTO t VALUES (2)");
        expect((await reader.all("SELECT id FROM t")).rows).toEqual([[1n], [2n]]);
      }),
    );
    expect(stateBelow(folder)).toEqual(before);
  });

  it("has the rows that are only in the log", async () => {
    const { folder, at, rdbms } = await database();
    const log = pluginId === "SQLITE" ? "-wal" : ".wal";
    await Database.use(connectionTo(rdbms), { access: "write" }, async (writer) => {
      if (pluginId === "SQLITE") await writer.execute("PRAGMA journal_mode = WAL");
      await writer.execute("INSERT INTO t VALUES (2)");
      for (const ending of ["", log])
        copyFileSync(join(folder, `db${ending}`), join(folder, `left${ending}`));
    });
    const before = stateBelow(folder);
    await newSandbox().during(async () => {
      await execute(at("left"), "INSERT INTO t VALUES (3)");
      expect(await select(at("left"), "SELECT id FROM t")).toEqual([[1n], [2n], [3n]]);
    });
    expect(stateBelow(folder)).toEqual(before);
  });

  it("attaches private copies, and makes a new database in private", async () => {
    const { folder, at, rdbms, before } = await database();
    await newSandbox().during(async () => {
      await execute(
        rdbms,
        `/* x */ ATTACH DATABASE '${folder}/other' AS o`,
        "INSERT INTO o.t VALUES (2)",
        "DETACH o",
      );
      expect(await select(at("other"), "SELECT id FROM t")).toEqual([[1n], [2n]]);
      await execute(at("new"), "CREATE TABLE n AS SELECT 5 AS id");
      expect(await select(at("new"), "SELECT id FROM n")).toEqual([[5n]]);
    });
    expect(stateBelow(folder)).toEqual(before);
  });

  if (pluginId === "SQLITE") {
    it("keeps VACUUM INTO private, and refuses a path that is worked out", async () => {
      const { folder, at, rdbms, before } = await database();
      await newSandbox().during(async () => {
        await execute(rdbms, "VACUUM", `VACUUM main INTO '${folder}/backup'`);
        expect(await select(at("backup"), "SELECT id FROM t")).toEqual([[1n]]);
        for (const sql of [
          `; ATTACH '${folder}/' || 'other' AS o`,
          `VACUUM INTO ('${folder}/b')`,
          `ATTACH 'file:${folder}/c' AS c`,
        ])
          await expect(execute(rdbms, sql)).rejects.toThrow(Refusal);
      });
      expect(stateBelow(folder)).toEqual(before);
    });
  } else {
    it("keeps COPY and EXPORT private, reads what they wrote, and refuses other ways to a file", async () => {
      const { folder, at, rdbms, before } = await database({ "in/a.csv": "id\n7\n", "out.csv": "id\n0\n" });
      await newSandbox().during(async () => {
        await execute(rdbms, `COPY t FROM '${folder}/in/a.csv'`, `COPY (FROM t) TO '${folder}/out.csv'`);
        await execute(
          rdbms,
          `EXPORT DATABASE '${folder}/dump'`,
          `COPY (SELECT 8 AS id) TO '${folder}/in/b.csv'`,
        );
        expect(String(await readFile(join(folder, "out.csv")))).toBe("id\n1\n7\n");
        expect(String(await readFile(join(folder, "dump/schema.sql")))).toContain("CREATE TABLE t");
        for (const reader of [rdbms, at("other")]) {
          expect(await select(reader, `FROM '${folder}/out.csv'`)).toEqual([[1n], [7n]]);
          expect(await select(reader, `FROM read_csv(['${folder}/in/*.csv'])`)).toEqual([[7n], [8n]]);
        }
        await expect(execute(rdbms, `COPY t TO $$${folder}/x.csv$$`)).rejects.toThrow(Refusal);
        await expect(execute(rdbms, "SET enable_external_access = true")).rejects.toThrow();
      });
      expect(stateBelow(folder)).toEqual(before);
    });
  }
});
