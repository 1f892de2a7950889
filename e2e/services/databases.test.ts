import { existsSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { Database } from "../../kernel-lib/src/formats/database/database";
import { geometryText } from "../../kernel-lib/src/geometry/write";
import type { Geometry } from "../../kernel-lib/src/geometry/geometry";
import { behavesAsADatabase } from "../../kernel-lib/test/support/database-behaviour";
import {
  connectionFiles,
  connectionTo,
  execute,
  type Rdbms,
  select,
  tableInput,
  tableOutput,
} from "../../kernel-lib/test/support/databases";
import { grid, type RunSettings, runStream } from "../../kernel-lib/test/support/pipelines";
import { databaseServers, type Server, whyNoServers } from "./support/database-servers";
import { PASSWORD } from "./support/loopback";

const { postgres, mariadb } = databaseServers();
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

describeWithServers.each([
  {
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
  },
  {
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
  },
])("$name", ({ server, busy, sneak, writing, toFile, cipher, tls, ...queries }) => {
  const { rdbms } = server;
  behavesAsADatabase({ rdbms: () => rdbms, ...queries });
  beforeAll(() => execute(rdbms, "CREATE TABLE u (id bigint)", sneak, "CREATE SEQUENCE s"));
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
      server === postgres ? "SET default_transaction_read_only = off" : "SET SESSION TRANSACTION READ WRITE";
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
});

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
  });
});
