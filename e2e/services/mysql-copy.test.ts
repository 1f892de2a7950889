import { execute, type Rdbms, select } from "../../kernel-lib/test/support/databases";
import { folderWith } from "../../kernel-lib/test/support/pipelines";
import { databaseServers, whyNoMysql, whyNoServers } from "./support/database-servers";
import { PASSWORD } from "./support/loopback";
import { copyOf, labelled, realOutcomes, rowsOf } from "./support/server-copies";

const noMysql = whyNoMysql();
const { mariadb, mysql } = databaseServers({ withMysql: !noMysql });

/** The real schemas are `shop` and `dw`. */
const CASES: Record<string, { setup: string[]; steps: string[]; copied?: string[] }> = {
  "values, defaults and generated keys": {
    setup: [
      `CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, f float, d double, n decimal(30, 10), b bit(9), x blob, l varchar(9) CHARSET latin1 UNIQUE,
        u text, e enum('a', 'b') DEFAULT 'b', z timestamp(3) NULL, w datetime(6), y year, g point, j json, twice double AS (d * 2) STORED, CONSTRAINT big CHECK (n > 0)) AUTO_INCREMENT = 40`,
      `INSERT INTO t (f, d, n, b, x, l, u, z, w, y, g, j) VALUES (1.2345678, 0.1e0 + 0.2e0, 12345678901234567890.0123456789, b'100000001', x'00ff27', 'é', 'a\\\\''😀',
        '2020-06-01 10:00:00.123', '0001-01-01 00:00:00.000001', 1999, POINT(1, 2), '{"a": "é"}'), (NULL, NULL, NULL, NULL, '', '', '', NULL, NULL, NULL, NULL, NULL)`,
      "UPDATE t SET id = 0 WHERE id = 41",
    ],
    steps: [
      ...[
        "INSERT INTO t (n) VALUES (1)",
        "SELECT LAST_INSERT_ID()",
        "INSERT INTO t (l) VALUES ('É')",
        "INSERT INTO t (e) VALUES ('c')",
      ],
      "SELECT id, f + 0e0, twice, n, HEX(b), HEX(x), l, u, e, UNIX_TIMESTAMP(z), CAST(w AS char), ST_AsText(g) FROM t ORDER BY id",
    ],
  },
  "keys, triggers, views and routines over two schemas": {
    setup: [
      ...[
        "CREATE TABLE canton (id int PRIMARY KEY)",
        "CREATE TABLE dw.canton (id int)",
        "CREATE TABLE dw.log (what text)",
        "CREATE TABLE big (id int)",
      ],
      "CREATE TABLE town (id int PRIMARY KEY, big int, c int, FOREIGN KEY (c) REFERENCES canton (id) ON DELETE CASCADE)",
      ...[
        "INSERT INTO canton VALUES (1), (2)",
        "INSERT INTO town VALUES (1, 0, 1), (2, 0, 2)",
        "INSERT INTO dw.canton VALUES (7)",
      ],
      "CREATE TRIGGER noted AFTER INSERT ON town FOR EACH ROW INSERT INTO dw.log VALUES (CONCAT('town ', NEW.id))",
      "CREATE VIEW dw.towns AS SELECT id, c AS big FROM shop.town",
      "CREATE PROCEDURE wipe() BEGIN DELETE FROM shop.canton WHERE id = 2; END",
      "CREATE FUNCTION size() RETURNS int READS SQL DATA RETURN (SELECT count(*) FROM dw.towns)",
    ],
    steps: [
      ...[
        "INSERT INTO shop.town (id, big, c) VALUES (3, 0, 1)",
        "INSERT IGNORE INTO `shop` . town VALUES (4, 0, 9)",
        "SELECT * FROM dw.log",
      ],
      ...[
        "SELECT shop.town.big FROM town ORDER BY id",
        "SELECT shop.id FROM town shop ORDER BY 1",
        "SELECT id AS town FROM big",
        "CALL wipe()",
        "SELECT size() AS n",
      ],
      ...[
        "USE dw",
        "SELECT * FROM canton",
        "UPDATE towns SET id = 9 WHERE id = 3",
        "SELECT * FROM shop.town ORDER BY id",
      ],
    ],
    copied: ["dw.log", "shop.canton", "shop.town"],
  },
  "scripts, temporary tables and transactions": {
    setup: [
      ...[
        "CREATE TABLE stage (id int AUTO_INCREMENT PRIMARY KEY)",
        "CREATE TABLE a (id int)",
        "CREATE TABLE b (id int)",
        "CREATE TABLE gone (id int)",
      ],
      ...["INSERT INTO stage VALUES (5)", "INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (2)"],
    ],
    steps: [
      ...[
        "TRUNCATE TABLE stage",
        "BEGIN",
        "INSERT INTO stage VALUES (NULL)",
        "INSERT INTO stage SELECT id + 10 FROM b",
        "B: SELECT * FROM stage",
        "ROLLBACK",
      ],
      ...[
        "SET @n = (SELECT max(id) FROM b)",
        "SELECT @n + id FROM a",
        "CREATE TEMPORARY TABLE gone AS SELECT 3 AS id",
        "SELECT * FROM gone",
        "B: SELECT * FROM gone",
      ],
      ...[
        "B: DROP TABLE gone",
        "CREATE TABLE shop.fresh (shop int)",
        "INSERT INTO shop.fresh (shop) VALUES (4)",
        "RENAME TABLE a TO old, fresh TO a",
      ],
      ...[
        "ALTER TABLE old ADD name text",
        "SELECT * FROM a, old",
        "SET div_precision_increment = 1",
        "SELECT id / 3 FROM old",
      ],
    ],
    copied: ["shop.a", "shop.b"],
  },
};

(whyNoServers ? describe.skip : describe).each([
  ["MariaDB", mariadb],
  ...(noMysql ? [] : [["MySQL", mysql] as const]),
])("the copy of a %s database", (_, server) => {
  const at = (databaseName: string): Rdbms => ({ ...server.rdbms, databaseName });
  const schemas = async () => (await select(server.rdbms, "SHOW DATABASES")).flat();
  const tableNames = async (...names: string[]) =>
    (
      await select(
        server.rdbms,
        `SELECT CONCAT(table_schema, '.', table_name) FROM information_schema.tables WHERE table_type <> 'VIEW' AND table_schema IN ('${names.join("','")}')`,
      )
    ).flat();
  async function content() {
    const tables: Record<string, unknown> = {};
    for (const name of await tableNames("shop", "dw"))
      tables[String(name)] = (await rowsOf([
        { rows: await select(at("shop"), `SELECT * FROM ${name}`) },
      ] as never))!.sort();
    return tables;
  }
  async function reset(...setup: string[]) {
    await execute(
      server.rdbms,
      ...["shop", "dw", "scratch"].flatMap((name) => [
        `DROP DATABASE IF EXISTS ${name}`,
        `CREATE DATABASE ${name}`,
      ]),
    );
    await execute(at("shop"), ...setup);
  }

  test.each(Object.entries(CASES))(
    "behaves as the server, which it shares: %s",
    async (_, { setup, steps, copied }) => {
      await reset(...setup);
      const [before, databases] = [await content(), await schemas()];
      const rehearsal = await copyOf(at("shop"), { scratch: at("scratch") });
      const after = { ...before };
      let results;
      try {
        results = await rehearsal.run(...steps);
        for (const table of await rehearsal.copy.writtenTables()) {
          const name = `${table.schema}.${table.name}`;
          expect((await rowsOf(table.before?.()))?.sort()).toEqual(before[name]);
          after[name] = (await rowsOf(table.after?.()))?.sort();
        }
      } finally {
        await rehearsal.copy.close(false);
      }
      expect([await content(), await schemas(), await tableNames("scratch")]).toEqual([
        before,
        databases,
        [],
      ]);
      expect(labelled(steps, results)).toEqual(labelled(steps, await realOutcomes(at("shop"), steps)));
      expect(after).toEqual(await content());
      if (copied) expect(rehearsal.copied()).toEqual(copied);
      expect(rehearsal.remarks).toEqual([]);
    },
  );

  test("refuses by name what would get past the scratch database", async () => {
    await reset(
      "CREATE TABLE t (id int)",
      "CREATE PROCEDURE hidden() BEGIN PREPARE s FROM 'DROP TABLE shop.t'; EXECUTE s; END",
    );
    const { run, copy } = await copyOf(at("shop"), { scratch: at("scratch") });
    const steps = [
      ...[
        "DROP DATABASE shop",
        "CALL hidden()",
        "/*!50000 DROP TABLE shop.t */",
        "SET GLOBAL max_connections = 151",
      ],
      ...[`SELECT 1 INTO OUTFILE '${server.folder}/out'`, "DELETE FROM mysql.db WHERE false"],
    ];
    const results = await run(...steps).finally(() => copy.close(false));
    expect(results.filter((result) => !result.includes("cannot be rehearsed"))).toEqual([]);
    expect(results[1]).toContain("in the procedure shop.hidden");
    expect(await tableNames("shop")).toEqual(["shop.t"]);
  });

  test("needs a scratch database only to write, and takes only one that is empty and not the real one", async () => {
    await reset("CREATE TABLE dw.t (id int)");
    const attempt = async (scratch?: Rdbms) => {
      const { run, copy } = await copyOf(at("shop"), { scratch });
      return run("SELECT count(*) FROM dw.t", "CREATE TABLE t (id int)").finally(() => copy.close(false));
    };
    expect(await attempt()).toEqual(["[0]", expect.stringContaining('sandbox: { "db"')]);
    expect((await attempt({ ...at("shop"), hostname: "localhost" }))[1]).toContain("is the real database");
    expect((await attempt(at("dw")))[1]).toContain("is not empty: it holds table t");
    expect(await tableNames("shop", "dw")).toEqual(["dw.t"]);
  });

  test("goes on with a kept copy while its tables are the same, and clears what another left", async () => {
    await reset("CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE dw.u (id int)");
    const folder = folderWith();
    const session = async (settings: object, keep: boolean, ...steps: string[]) => {
      const { run, copy } = await copyOf(at("shop"), { scratch: at("scratch"), ...settings });
      const result = { rows: await run(...steps), proof: await copy.proof() };
      await copy.close(keep);
      return result;
    };
    const first = await session({ folder }, true, "INSERT INTO t VALUES (1)", "INSERT INTO dw.u VALUES (1)");
    expect(await session({ folder }, true, "SELECT * FROM t")).toEqual({
      rows: ["[1]"],
      proof: first.proof ?? "none",
    });
    await execute(at("shop"), "INSERT INTO t VALUES (2)");
    expect((await session({ folder }, true)).proof).not.toBe(first.proof);
    expect(
      (await session({}, false, "INSERT INTO t VALUES (1)", "SELECT count(*) FROM dw.u, t")).rows,
    ).toEqual(["1", "[0]"]);
    expect((await schemas()).filter((name) => String(name).startsWith("scratch_"))).toEqual([]);
    expect((await session({ folder }, false)).proof).toBeUndefined();
  });

  test("works for a user who may only read, and says what that user cannot see", async () => {
    await reset(...CASES["keys, triggers, views and routines over two schemas"].setup);
    await execute(
      server.rdbms,
      `CREATE USER reader@'127.0.0.1' IDENTIFIED BY '${PASSWORD}'`,
      "GRANT SELECT ON shop.* TO reader@'127.0.0.1'",
      "GRANT SELECT ON dw.* TO reader@'127.0.0.1'",
    );
    const { run, copy, remarks } = await copyOf(
      { ...at("shop"), username: "reader" },
      { scratch: at("scratch") },
    );
    const results = await run(
      "DELETE FROM canton WHERE id = 1",
      "SELECT id FROM town",
      "SELECT * FROM dw.towns",
    ).finally(() => copy.close(false));
    expect(results).toEqual(["1", "[2]", expect.stringContaining("what the view dw.towns reaches")]);
    expect(remarks[0]).toContain("lacks the right TRIGGER");
  });
});
