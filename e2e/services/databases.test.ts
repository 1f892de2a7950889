import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { inspect } from "node:util";
import pg from "pg";
import { Database } from "../../kernel-lib/src/formats/database/database";
import type { OpenOptions } from "../../kernel-lib/src/formats/database/dialect";
import { geometryText } from "../../kernel-lib/src/geometry/write";
import type { Geometry } from "../../kernel-lib/src/geometry/geometry";
import { tableIn } from "../../kernel-lib/src/session/analyses/table";
import { newSession } from "../../kernel-lib/test/support/built";
import { behavesAsADatabase } from "../../kernel-lib/test/support/database-behaviour";
import {
  connectionFiles,
  connectionTo,
  execute,
  keysOf,
  type Rdbms,
  select,
  tableInput,
  tableOutput,
} from "../../kernel-lib/test/support/databases";
import { jobRunner } from "../../kernel-lib/test/support/jobs";
import {
  folderWith,
  grid,
  type RunSettings,
  runStream,
  savePipeline,
} from "../../kernel-lib/test/support/pipelines";
import { databaseServers, type Server, whyNoMysql, whyNoServers } from "./support/database-servers";
import { PASSWORD } from "./support/loopback";
import { contentOf, describeWithHop, onHop } from "./support/real-hop";

const noMysql = whyNoMysql();
if (noMysql) process.stderr.write(`Skipping the tests on MySQL: ${noMysql}.\n`);
const { postgres, mariadb, mysql, pgbouncer } = databaseServers({ withMysql: !noMysql, withPgBouncer: true });
const describeWithServers = whyNoServers ? describe.skip : describe;

const read = (rdbms: Rdbms, sql: string, settings: RunSettings = {}) =>
  runStream({ transforms: { Read: tableInput(sql) } }, undefined, {
    files: connectionFiles(rdbms),
    ...settings,
  });
const withOptions = ({ rdbms }: Server, options: Record<string, string>, hostname = "127.0.0.1") => ({
  ...rdbms,
  hostname,
  attributes: Object.fromEntries(
    Object.entries(options).map(([name, value]) => [`EXTRA_OPTION_${rdbms.pluginId}.${name}`, value]),
  ),
});

const onPostgres = {
  name: "PostgreSQL",
  server: postgres,
  endless: "SELECT generate_series(1, 1000000000000) AS n",
  slow: "SELECT pg_sleep(10000)::text AS n",
  failsLate: "SELECT 1 / (5500 - n) FROM generate_series(1, 6000) n",
  busy: "SELECT query FROM pg_stat_activity WHERE state = 'active' AND pid <> pg_backend_pid() AND usename = 'hop'",
  sneak: "CREATE FUNCTION sneak() RETURNS int AS 'INSERT INTO u VALUES (1) RETURNING 1' LANGUAGE sql",
  writing: [
    "SELECT set_config('transaction_read_only', 'off', true), sneak()",
    "SELECT nextval('s')",
    "WITH x AS (INSERT INTO u VALUES (1) RETURNING id) SELECT * FROM x",
    "SELECT 1; COMMIT; INSERT INTO u VALUES (1)",
  ],
  toFile: ["COPY t TO 'FILE'", "SELECT lo_export(1, 'FILE')"],
  cipher: "SELECT cipher FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
  tls: { mode: "sslmode", trust: "require", authority: "sslrootcert" },
};
const onMariaDb = {
  name: "MariaDB",
  server: mariadb,
  endless: "SELECT CAST(seq AS SIGNED) AS n FROM seq_1_to_1000000000000",
  slow: "SELECT sleep(10000) AS n",
  failsLate: "SELECT (SELECT id FROM t WHERE seq > 5500) FROM seq_1_to_6000",
  busy: "SELECT info FROM information_schema.processlist WHERE info IS NOT NULL AND id <> connection_id()",
  sneak: "CREATE FUNCTION sneak() RETURNS int BEGIN INSERT INTO u (id) VALUES (1); RETURN 1; END",
  writing: [
    "SET STATEMENT tx_read_only = 0 FOR INSERT INTO u (id) VALUES (1)",
    "SELECT nextval(s)",
    "SELECT 1; COMMIT; INSERT INTO u (id) VALUES (1)",
    "SELECT 1 INTO OUTFILE 'FILE'",
  ],
  toFile: ["SELECT 1 INTO OUTFILE 'FILE'", "SELECT 1 /*!50000INTO DUMPFILE 'FILE' */"],
  cipher: "SELECT variable_value FROM information_schema.session_status WHERE variable_name = 'SSL_CIPHER'",
  tls: { mode: "sslMode", trust: "trust", authority: "serverSslCert" },
};
/** MySQL has no table of numbers, its recursion ends at a depth of 1,000, and its hash joins do not stream. */
const digits = "(VALUES ROW(0), ROW(1), ROW(2), ROW(3), ROW(4), ROW(5), ROW(6), ROW(7), ROW(8), ROW(9))";
const numbers = (places: number) => {
  const powers = [...Array(places).keys()];
  const sum = powers.map((power) => `d${power}.column_0 * ${10 ** power}`).join(" + ");
  return `SELECT /*+ NO_BNL() */ CAST(${sum} + 1 AS SIGNED) AS n FROM ${powers.map((power) => `${digits} d${power}`).join(", ")}`;
};
const onMysql = {
  ...onMariaDb,
  name: "MySQL",
  server: mysql,
  endless: numbers(12),
  failsLate: `SELECT (SELECT id FROM t WHERE n > 5500) FROM (${numbers(4)} ORDER BY 1 LIMIT 6000) numbers`,
  sneak:
    "CREATE FUNCTION sneak() RETURNS int DETERMINISTIC BEGIN INSERT INTO u (id) VALUES (1); RETURN 1; END",
  writing: [
    "SELECT sneak()",
    "SELECT 1; COMMIT; INSERT INTO u (id) VALUES (1)",
    "SELECT 1 INTO OUTFILE 'FILE'",
  ],
  cipher: "SELECT variable_value FROM performance_schema.session_status WHERE variable_name = 'Ssl_cipher'",
};
/** The server sees PgBouncer's connection, and not ours. */
const throughPgBouncer = { ...onPostgres, name: "PgBouncer", server: pgbouncer, cipher: undefined };

describeWithServers.each([onPostgres, throughPgBouncer, onMariaDb, ...(noMysql ? [] : [onMysql])])(
  "$name",
  ({ server, busy, sneak, writing, toFile, cipher, tls, ...queries }) => {
    const { rdbms } = server;
    behavesAsADatabase({ rdbms: () => rdbms, ...queries });
    beforeAll(() =>
      execute(rdbms, "CREATE TABLE u (id bigint)", sneak, ...(server === mysql ? [] : ["CREATE SEQUENCE s"])),
    );
    afterEach(async () => expect(await select(rdbms, busy)).toEqual([]));
    const withFile = (sql: string) => sql.replace("FILE'", `${join(server.folder, "written")}'`);

    test("a function that writes is refused, until write names the transform", async () => {
      await expect(read(rdbms, "SELECT sneak()")).rejects.toThrow(/needs to write.*write: \["Read"\]/);
      expect(await select(rdbms, "SELECT * FROM u")).toEqual([]);
      await read(rdbms, "SELECT sneak()", { write: ["Read"] });
      expect((await select(rdbms, "SELECT * FROM u")).length).toBe(1);
    });

    test("the session itself writes nothing, and no query writes a file", async () => {
      for (const sql of writing.map(withFile)) {
        await expect(
          Database.use(connectionTo(rdbms), { access: "read" }, (database) => database.all(sql)),
        ).rejects.toThrow();
      }
      for (const sql of toFile.map(withFile)) await expect(read(rdbms, sql)).rejects.toThrow();
      expect(await select(rdbms, "SELECT * FROM u")).toEqual([]);
      expect(existsSync(join(server.folder, "written"))).toBe(false);
    });

    test("SQL after connecting may set the session, and must be allowed to write", async () => {
      const setup = (SQL_CONNECT: string) => ({ ...rdbms, attributes: { SQL_CONNECT } });
      await expect(read(setup("DELETE FROM t"), "SELECT * FROM t")).rejects.toThrow('write: ["Read"]');
      const lifted =
        rdbms.pluginId === "POSTGRESQL"
          ? "SET default_transaction_read_only = off"
          : "SET SESSION TRANSACTION READ WRITE";
      await expect(read(setup(lifted), "SELECT sneak()")).rejects.toThrow("needs to write");
      expect((await read(setup(lifted), "SELECT * FROM t")).rows.length).toBe(2);
    });

    test("a held writer opens no connection", async () => {
      const transforms = { Rows: grid(["id:Integer"], [[1]]), Write: tableOutput("t", { truncate: true }) };
      const files = connectionFiles({ ...rdbms, password: "wrong" });
      expect((await runStream({ transforms }, undefined, { files })).rows).toEqual([[1n]]);
    });

    test("no error holds the password", async () => {
      const errors = await Promise.all(
        [
          read({ ...rdbms, password: `${PASSWORD}-wrong` }, "SELECT 1"),
          read({ ...rdbms, username: PASSWORD }, "SELECT 1"),
          read(rdbms, `SELECT * FROM "${PASSWORD}"`),
        ].map((run) => run.catch((error) => inspect(error, { depth: 9 }))),
      );
      for (const error of errors) {
        expect(error).toContain('Connection "db"');
        expect(error).not.toContain("canary");
      }
    });

    if (!cipher) return;
    test("TLS is used and checked as the options say", async () => {
      const cipherWith = async (options: Record<string, string>, host?: string) =>
        (await read(withOptions(server, options, host), cipher)).rows[0][0];
      const authority = { [tls.authority]: server.certificate };
      expect(await cipherWith({ [tls.mode]: "disable" })).toBeFalsy();
      expect(await cipherWith({ [tls.mode]: tls.trust })).toMatch(/TLS/);
      expect(await cipherWith({ [tls.mode]: "verify-ca", ...authority })).toMatch(/TLS/);
      expect(await cipherWith({ [tls.mode]: "verify-full", ...authority }, "localhost")).toMatch(/TLS/);
      await expect(cipherWith({ [tls.mode]: "verify-ca" })).rejects.toThrow("self-signed");
      await expect(cipherWith({ [tls.mode]: "verify-full", ...authority })).rejects.toThrow(/IP/);
    });
  },
);

describeWithServers("Only on PostgreSQL", () => {
  test("a sequence is drawn from only when allowed", async () => {
    await execute(postgres.rdbms, "CREATE SEQUENCE numbers");
    const Next = {
      type: "Sequence",
      use_database: true,
      connection: "db",
      seqname: "numbers",
      valuename: "n",
    };
    const draw = (write: string[]) =>
      runStream({ transforms: { Rows: grid(["a"], [["x"]]), Next } }, undefined, {
        files: connectionFiles(postgres.rdbms),
        write,
      });
    await expect(draw([])).rejects.toThrow('write: ["Next"]');
    await expect(read(postgres.rdbms, "SELECT nextval('numbers')")).rejects.toThrow('write: ["Read"]');
    expect((await draw(["Next"])).rows).toEqual([["x", 1n]]);
    expect((await read(postgres.rdbms, "SELECT nextval('numbers')", { write: ["Read"] })).rows).toEqual([
      [2n],
    ]);
  });

  test("geometry keeps its SRID, Z, M and curves through reading and writing", async () => {
    const { rdbms } = postgres;
    const texts = [
      "SRID=2056;POINT Z (2600000 1200000 5)",
      "POINT M (1 2 9)",
      "CIRCULARSTRING (0 0, 1 1, 2 0)",
      "POINT EMPTY",
    ];
    await execute(
      rdbms,
      "CREATE EXTENSION postgis",
      ...["shapes", "copied"].map((table) => `CREATE TABLE ${table} (id serial, geom geometry)`),
      `INSERT INTO shapes (geom) VALUES ${texts.map((text) => `('${text}')`)}, (NULL)`,
    );
    const transforms = { Read: tableInput("SELECT * FROM shapes ORDER BY id"), Write: tableOutput("copied") };
    const { fields, rows } = await runStream({ transforms }, undefined, {
      files: connectionFiles(rdbms),
      write: "all",
    });
    expect(fields[1].type).toBe("Geometry");
    const compact = (text: string | null) => text?.replace(/\s/g, "");
    expect(rows.map(([, shape]) => compact(shape && geometryText(shape as Geometry)))).toEqual(
      [...texts, null].map(compact),
    );
    const stored = (table: string) => select(rdbms, `SELECT geom::text FROM ${table} ORDER BY id`);
    expect(await stored("copied")).toEqual(await stored("shapes"));

    const { session } = newSession();
    const layer = await tableIn(session, "db", "public.shapes", {
      project: folderWith(connectionFiles(rdbms)),
    });
    expect(layer.info.geometryFields).toEqual([1]);
    expect((await layer.rows()).map(({ geom }) => geom)).toEqual(rows.map(([, shape]) => shape));
    expect([...session.secrets]).toContain(PASSWORD);
  });
});

describeWithServers("Behind PgBouncer", () => {
  const through = (databaseName: string, attributes = {}) => ({
    ...pgbouncer.rdbms,
    databaseName,
    attributes,
  });
  const IN_SALES = { "EXTRA_OPTION_POSTGRESQL.currentSchema": "sales" };
  const open = (rdbms: Rdbms, access: OpenOptions["access"], signal?: AbortSignal) =>
    Database.open(connectionTo(rdbms), { access, signal });
  const SETTINGS =
    "SELECT current_setting('search_path'), current_setting('work_mem'), current_setting('transaction_read_only') FROM pg_sleep(0.1)";
  /** Four clients at once, so that every process of the pool answers. */
  const settingsOfOthers = () =>
    Promise.all(
      [1, 2, 3, 4].map(async () => {
        const { host, port, user, password, database } = connectionTo(pgbouncer.rdbms);
        const client = new pg.Client({ host, port, user, password, database });
        await client.connect();
        return (await client.query({ text: SETTINGS, rowMode: "array" }).finally(() => client.end())).rows[0];
      }),
    );
  const untilRunning = async (sql: string) => {
    const active = `SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND query = '${sql}'`;
    while ((await select(postgres.rdbms, active)).length === 0) await setTimeout(10);
  };

  beforeEach(async () => {
    await execute(
      pgbouncer.rdbms,
      "DROP SCHEMA IF EXISTS sales CASCADE; DROP TABLE IF EXISTS place; CREATE SCHEMA sales",
      ...["sales", "public"].flatMap((schema) => [
        `CREATE TABLE ${schema}.place (id bigint, name text)`,
        `INSERT INTO ${schema}.place VALUES (1, '${schema}')`,
      ]),
    );
    await settingsOfOthers();
  });
  afterEach(async () =>
    expect(await settingsOfOthers()).toEqual(Array(4).fill(['"$user", public', "4MB", "off"])),
  );

  describe.each([
    ["currentSchema", IN_SALES],
    ["SQL after connecting", { SQL_CONNECT: "SET search_path TO sales; SET SESSION work_mem = '8MB'" }],
  ])("%s", (_, attributes) => {
    test.each(["read", "read beside writers", "write"] as const)("holds for every query: %s", (access) =>
      Database.use(connectionTo(through("pooled", attributes)), { access }, async (database) => {
        for (let turn = 0; turn < 5; turn++) {
          const { rows } = await database.all("SELECT name, current_setting('TimeZone') FROM place");
          expect(rows).toEqual([["sales", database.connection.environment.timeZone]]);
          await expect(database.all("SELECT 1 / (id - 1) FROM place")).rejects.toThrow("division by zero");
        }
      }),
    );

    test.each([0, 2])(
      "holds for a writer that commits every %d rows, and a lookup beside it",
      async (commit) => {
        const Rows = grid(["id:Integer"], [[1], [2], [3], [4], [5]]);
        const lookup = { table: "place", key: keysOf("id = id"), value: { name: "name" } };
        const transforms = {
          Rows,
          Look: { type: "DBLookup", connection: "db", lookup },
          Write: tableOutput("place", { commit }),
        };
        const files = connectionFiles(through("pooled", attributes));
        expect((await runStream({ transforms }, undefined, { files, write: "all" })).rows[0]).toEqual([
          1n,
          "sales",
        ]);
        const counts = "SELECT (SELECT count(*) FROM sales.place), (SELECT count(*) FROM public.place)";
        expect(await select(pgbouncer.rdbms, counts)).toEqual([[6n, 1n]]);
      },
    );
  });

  describeWithHop("on a real Hop", () =>
    test("readers cannot write, find their schema, and leave no read-only session to others", async () => {
      await execute(
        pgbouncer.rdbms,
        "CREATE FUNCTION sales.sneak() RETURNS int AS 'DELETE FROM sales.place RETURNING 1' LANGUAGE sql",
      );
      const jobs = await jobRunner();
      const inspected = async (column: string) => {
        const Join = { type: "DBJoin", connection: "db", sql: `SELECT ${column} AS joined FROM place` };
        const transforms = { Read: tableInput("SELECT name FROM place"), Join };
        const file = savePipeline({ transforms }, connectionFiles(through("pooled", IN_SALES)));
        return contentOf(await jobs.inspect(file, ["Join"], {}, onHop()));
      };
      expect(Object.values(await inspected("name"))[0].rows).toEqual([["sales", "sales"]]);
      await expect(inspected("sales.sneak()")).rejects.toThrow("read-only transaction");
      expect(await select(pgbouncer.rdbms, "SELECT name FROM sales.place")).toEqual([["sales"]]);
    }),
  );

  test("a script's own settings and transactions hold for it alone", async () => {
    await execute(
      pgbouncer.rdbms,
      "SET search_path = sales",
      "BEGIN; INSERT INTO place VALUES (2, 'kept'); COMMIT; INSERT INTO place VALUES (3, 'after')",
      ...["BEGIN", "INSERT INTO place VALUES (4, 'taken back')", "ROLLBACK"],
      ...["RESET search_path", "DELETE FROM place"],
    );
    expect(await select(pgbouncer.rdbms, "SELECT id FROM sales.place ORDER BY id")).toEqual([
      [1n],
      [2n],
      [3n],
    ]);
    expect(await select(pgbouncer.rdbms, "SELECT id FROM public.place")).toEqual([]);
  });

  test("what cannot run in a transaction runs, unless it would miss its schema", async () => {
    await execute(pgbouncer.rdbms, "VACUUM place");
    const index = "CREATE INDEX CONCURRENTLY ON place (id)";
    await expect(execute(through("pooled", IN_SALES), index)).rejects.toThrow("behind a pooler");
    await execute({ ...postgres.rdbms, databaseName: "pooled", attributes: IN_SALES }, index);
    const indexed = "SELECT schemaname::text FROM pg_indexes WHERE tablename = 'place'";
    expect(await select(pgbouncer.rdbms, indexed)).toEqual([["sales"]]);
  });

  test.each([
    ["runs", "pooled"],
    ["waits for the pool", "single"],
  ])("cancelling a query that %s leaves another client's query alone", async (state, pool) => {
    const stop = new AbortController();
    const ours = await open(through(pool), "read beside writers", stop.signal);
    await ours.all("SELECT 1");
    // The other clients take every process that we may have used.
    const theirs = Array.from({ length: pool === "single" ? 1 : 6 }, () =>
      select(through(pool), "SELECT 7 FROM pg_sleep(1.5)"),
    );
    await untilRunning("SELECT 7 FROM pg_sleep(1.5)");
    const cancelled = ours.all("SELECT 1 FROM pg_sleep(10000)").catch((error) => error);
    await (state === "runs" ? untilRunning("SELECT 1 FROM pg_sleep(10000)") : setTimeout(50));
    stop.abort("stopped");
    expect(await cancelled).toBe("stopped");
    await ours.close();
    expect(await Promise.all(theirs)).toEqual(theirs.map(() => [[7n]]));
    expect(await select(postgres.rdbms, onPostgres.busy)).toEqual([]);
  });
});

describeWithServers.each([mariadb, ...(noMysql ? [] : [mysql])])(
  "Text and numbers on $rdbms.pluginId",
  (server) => {
    const { rdbms } = server;
    beforeAll(() =>
      execute(
        rdbms,
        "CREATE TABLE measured (id bigint, state int, f float, fixed float(7,4))",
        "INSERT INTO measured VALUES (1, 1, 1234567.875, 1.2345), (2, 0, 0.1, 0), (3, 0, 100000.5, 0)",
        "SET NAMES utf8mb4",
        "CREATE VIEW labelled AS SELECT id, CASE state WHEN 1 THEN 'open' ELSE 'shut' END AS label FROM measured",
      ),
    );

    test("the session has the collation that the server gives its other clients", async () => {
      const { rows } = await read(rdbms, "SELECT @@collation_connection = @@collation_database AS same");
      expect(rows).toEqual([[1n]]);
      for (const sql of [
        "SELECT id FROM labelled WHERE label = 'OPEN'",
        "SELECT id FROM measured WHERE CAST(id AS CHAR) = (SELECT min(CAST(id AS CHAR CHARACTER SET utf8mb4)) FROM measured)",
      ]) {
        expect((await read(rdbms, sql)).rows).toEqual([[1n]]);
      }
      const binary = withOptions(server, { connectionCollation: "utf8mb4_bin" });
      expect((await read(binary, "SELECT 'a' = 'A' AS same")).rows).toEqual([[0n]]);
    });

    test.each([
      ["SHOW TABLES LIKE 'meas%'", "measured"],
      ["DESCRIBE measured", "id"],
      ["EXPLAIN SELECT * FROM measured", "measured"],
    ])("%s is read", async (sql, value) => expect((await read(rdbms, sql)).rows[0]).toContain(value));

    test("a wide DOUBLE has the digits that its driver gives it", async () => {
      await execute(rdbms, "CREATE TABLE wide (d double(30,5))", "INSERT INTO wide VALUES (1.1), (2)");
      expect((await read(rdbms, "SELECT d FROM wide ORDER BY d")).rows.map(String)).toEqual(
        server === mysql ? ["1.1", "2.0"] : ["1.10000", "2.00000"],
      );
    });

    const PRINTED = [1234570, 0.1, 100000];
    const EXACT = [1234567.875, Math.fround(0.1), 100000.5];
    const cursors = server === mysql ? EXACT : PRINTED;
    // What the vendors' JDBC drivers give. Hop sets useCursorFetch in each new MySQL connection.
    test.each([
      [{}, "Y", PRINTED, PRINTED],
      [{ useServerPrepStmts: "true" }, "Y", PRINTED, EXACT],
      [{ useCursorFetch: "true", defaultFetchSize: "500" }, "Y", PRINTED, cursors],
      [{ useCursorFetch: "true", defaultFetchSize: "500" }, "N", cursors, cursors],
    ])("a FLOAT with %j and streaming %s", async (options, STREAM_RESULTS, queried, lookedUp) => {
      const { attributes } = withOptions(server, options);
      const lookup = { table: "measured", key: keysOf("id = id"), value: { name: "f", rename: "found" } };
      const transforms = {
        Read: tableInput("SELECT id, f FROM measured ORDER BY id"),
        Look: { type: "DBLookup", connection: "db", lookup },
        Join: { type: "DBJoin", connection: "db", sql: "SELECT f FROM measured WHERE id = 1" },
      };
      const files = connectionFiles({ ...rdbms, attributes: { ...attributes, STREAM_RESULTS } });
      expect((await runStream({ transforms }, undefined, { files })).rows).toEqual(
        [0, 1, 2].map((index) => [BigInt(index + 1), queried[index], lookedUp[index], lookedUp[0]]),
      );
    });
  },
);
