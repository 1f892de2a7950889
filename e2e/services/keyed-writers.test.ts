import { connectionFiles, execute, keysOf, select } from "../../kernel-lib/test/support/databases";
import { grid, runStream } from "../../kernel-lib/test/support/pipelines";
import { databaseServers, whyNoServers } from "./support/database-servers";

const { postgres } = databaseServers();

const TRIGGER = `CREATE OR REPLACE FUNCTION echo() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO t VALUES ('c', 0); RETURN NULL; END $$;
  CREATE TRIGGER echo AFTER INSERT ON t FOR EACH ROW WHEN (NEW.k = 'b') EXECUTE FUNCTION echo()`;

/** Insert / update on a table that starts with one row. */
async function upsert(definition: string, keys: string[], commit: number) {
  await execute(postgres.rdbms, "DROP TABLE IF EXISTS t", definition, "INSERT INTO t VALUES ('a', 0)");
  const lookup = {
    ...{ table: "t", key: keysOf("k = k") },
    value: ["k", "v"].map((name) => ({ name, rename: name, update: name === "v" ? "Y" : "N" })),
  };
  const transforms = {
    Rows: grid(
      ["k", "v:Integer"],
      keys.map((key, index) => [key, index + 1]),
    ),
    Write: { type: "InsertUpdate", connection: "db", commit, lookup },
  };
  const fault = await runStream({ transforms }, undefined, {
    files: connectionFiles(postgres.rdbms),
    write: ["Write"],
  }).then(
    () => undefined,
    (error: Error) => error.message,
  );
  return { fault, rows: (await select(postgres.rdbms, "SELECT trim(k) || v FROM t ORDER BY 1")).join(" ") };
}

(whyNoServers ? describe.skip : describe)("rows that are sent to PostgreSQL together", () => {
  test.each([
    ["a key that comes again", "CREATE TABLE t (k text, v int)", ["a", "b", "b", "c", "a"], "a5 b3 c4"],
    ["keys that differ in padding", "CREATE TABLE t (k char(3), v int)", ["b", "b ", "a"], "a3 b2"],
    ["a trigger", `CREATE TABLE t (k text, v int); ${TRIGGER}`, ["b", "c"], "a0 b1 c2"],
  ])("end as if each were sent alone: %s", async (_, definition, keys, rows) => {
    expect(await upsert(definition, keys, 100)).toEqual({ fault: undefined, rows });
  });

  test("name the row that fails, and keep what was committed before it", async () => {
    expect(await upsert("CREATE TABLE t (k text, v int CHECK (v <> 5))", [..."abcdef"], 3)).toEqual({
      fault: expect.stringMatching(/Input row 5.*check constraint/),
      rows: "a1 b2 c3",
    });
  });
});
