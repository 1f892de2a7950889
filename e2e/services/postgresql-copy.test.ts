import { execute, type Rdbms, select } from "../../kernel-lib/test/support/databases";
import { folderWith } from "../../kernel-lib/test/support/pipelines";
import { CASES } from "./postgresql-copy-cases";
import { databaseServers, whyNoServers } from "./support/database-servers";
import { PASSWORD } from "./support/loopback";
import { copyOf, type CopySettings, labelled, realOutcomes, rowsOf } from "./support/server-copies";

const { postgres } = databaseServers();
let databases = 0;

/** A new database, for its owner and for a user who may only read. */
async function database(setup = "", options = "") {
  const databaseName = `db${++databases}`;
  await execute(postgres.rdbms, `CREATE DATABASE ${databaseName} ${options}`);
  const owner: Rdbms = { ...postgres.rdbms, databaseName };
  await execute(owner, setup);
  return { owner, reader: { ...owner, username: "reader" } };
}

/** The sorted rows of each table, and the position of each sequence. */
async function contentOf(rdbms: Rdbms) {
  const relations = await select(
    rdbms,
    `SELECT nspname || '.' || relname, (CASE relkind WHEN 'p' THEN '' ELSE 'ONLY ' END) || c.oid::regclass, relkind = 'S'
     FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
     WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'm', 'S') AND relispopulated AND NOT relispartition AND relname <> 'spatial_ref_sys'`,
  );
  const tables: Record<string, string[]> = {};
  const sequences = { ...tables };
  for (const [name, table, isSequence] of relations) {
    const rows = await select(rdbms, `SELECT * FROM ${table}`);
    (isSequence ? sequences : tables)[String(name)] = (await rowsOf([{ rows }] as never))!.sort();
  }
  return { tables, sequences };
}

(whyNoServers ? describe.skip : describe)("the copy of a PostgreSQL database", () => {
  beforeAll(() =>
    execute(postgres.rdbms, `CREATE USER reader PASSWORD '${PASSWORD}' IN ROLE pg_read_all_data`),
  );

  describe.each(["embedded", "scratch"])("%s", (place) => {
    test.each(Object.entries(CASES))("behaves as the server: %s", async (_, { setup, steps, copied }) => {
      const { owner, reader } = await database(setup);
      const scratch = place === "scratch" ? (await database()).owner : undefined;
      const before = await contentOf(owner);
      const rehearsal = await copyOf(reader, { scratch });
      const after = { ...before.tables };
      let results;
      try {
        results = await rehearsal.run(...steps);
        for (const table of await rehearsal.copy.writtenTables()) {
          const name = `${table.schema}.${table.name}`;
          expect((await rowsOf(table.before?.()))?.sort()).toEqual(before.tables[name]);
          after[name] = (await rowsOf(table.after?.()))?.sort() as string[];
        }
      } finally {
        await rehearsal.copy.close(false);
      }
      expect(await contentOf(owner)).toEqual(before);
      expect(labelled(steps, results)).toEqual(labelled(steps, await realOutcomes(owner, steps)));
      expect(after).toEqual((await contentOf(owner)).tables);
      if (copied) expect(rehearsal.copied()).toEqual(copied);
      expect(rehearsal.remarks).toEqual([]);
      if (scratch)
        expect(await select(scratch, "SELECT count(*) FROM pg_depend WHERE objid >= 16384")).toEqual([[0n]]);
    });
  });

  /** Runs the steps on a copy, which is then closed. */
  async function rehearsed(rdbms: Rdbms, steps: string[], settings: CopySettings & { keep?: boolean } = {}) {
    const rehearsal = await copyOf(rdbms, settings);
    try {
      return { ...rehearsal, results: await rehearsal.run(...steps), proof: await rehearsal.copy.proof() };
    } finally {
      await rehearsal.copy.close(settings.keep ?? false);
    }
  }

  test("has PostGIS, with the server's own reference systems", async () => {
    const { owner, reader } = await database(`CREATE EXTENSION postgis;
      INSERT INTO spatial_ref_sys (srid, proj4text) VALUES (990001, '+proj=longlat +datum=WGS84');
      CREATE TABLE place (id int, g geometry(PointZ, 2056), h geography); CREATE INDEX ON place USING gist (g);
      INSERT INTO place VALUES (1, 'SRID=2056;POINT(2600000.123456789 1200000 5)', 'POINT(7 47)')`);
    const steps = [
      "INSERT INTO place VALUES (2, 'SRID=4326;POINT(1 2 3)')",
      "INSERT INTO place VALUES (2, 'SRID=2056;POINT(2600010 1200000 0)')",
      "SELECT g, h FROM place WHERE ST_DWithin(g, 'SRID=2056;POINT(2600000 1200000)', 20) ORDER BY id",
      "SELECT round(ST_X(ST_Transform(h::geometry, 990001))) FROM place ORDER BY id",
    ];
    const { results, remarks } = await rehearsed(reader, steps);
    expect(results).toEqual(await realOutcomes(owner, steps));
    expect(remarks).toEqual([expect.stringContaining("st_transform ran on the embedded PostGIS")]);
  });

  test("reaches nothing beyond itself, and names what it cannot copy", async () => {
    const { port } = postgres.rdbms;
    const { owner } =
      await database(`CREATE EXTENSION dblink; CREATE EXTENSION postgres_fdw; CREATE TABLE t (id int); CREATE TABLE u (id int);
      CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', sslmode 'disable', port '${port}', dbname 'db${databases + 1}');
      CREATE USER MAPPING FOR hop SERVER self OPTIONS (user 'hop', password '${PASSWORD}'); CREATE FOREIGN TABLE far (id int) SERVER self OPTIONS (table_name 'u');
      CREATE FUNCTION leak() RETURNS text LANGUAGE sql AS $$ SELECT dblink_exec('self', 'INSERT INTO u VALUES (1)') $$; CREATE VIEW leaking AS SELECT leak();
      CREATE FUNCTION hidden() RETURNS int LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELECT le' || 'ak()'; RETURN 1; END $$`);
    const refused = {
      "SELECT * FROM leaking": "dblink_exec",
      "SELECT hidden()": "dblink",
      "INSERT INTO far VALUES (1)": "the foreign table public.far, which is on another server",
      "DO $$ BEGIN EXECUTE 'INSERT INTO ' || 'far VALUES (1)'; END $$": "the foreign table public.far",
      [`COPY t TO PROGRAM 'cat > ${postgres.folder}/out'`]: "COPY with PROGRAM cannot be rehearsed",
      [`DO $$ BEGIN EXECUTE 'COPY t TO ''${postgres.folder}/out'''; END $$`]: "COPY to a file",
      "DO $$ BEGIN RESET ROLE; END $$": "A change of role",
      "ALTER ROLE reader NOLOGIN": "ALTER ROLE cannot be rehearsed",
      "CREATE EXTENSION file_fdw": "file_fdw cannot be rehearsed",
      "SELECT * FROM far": "",
    };
    for (const scratch of [undefined, (await database()).owner]) {
      const { results } = await rehearsed(owner, Object.keys(refused), { scratch });
      expect(results).toEqual(Object.values(refused).map((text) => text && expect.stringContaining(text)));
    }
    expect(await select(owner, "SELECT * FROM u")).toEqual([]);
  });

  test("does not let a statement become the superuser of a scratch database, and leaves no role behind", async () => {
    const [{ owner }, scratch] = [await database(), (await database()).owner];
    const escaping = (sql: string) => `DO $$ BEGIN EXECUTE 'RESET ' || 'ROLE'; EXECUTE '${sql}'; END $$`;
    const steps = [
      "CREATE EXTENSION dblink",
      `COPY (SELECT 1) TO ''${postgres.folder}/out''`,
      "SET ROLE hop",
    ];
    const roles = `SELECT datdba::regrole::text, (SELECT count(*) FROM pg_roles WHERE rolname ~ '^hop_inspector')
      FROM pg_database WHERE datname = current_database()`;
    // As a crash leaves it.
    const crashed = await copyOf(owner, { scratch });
    await crashed.run("CREATE TABLE t (id int)");
    const others =
      "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE pid <> pg_backend_pid()";
    await execute(scratch, `${others} AND datname = current_database() AND usename = 'hop'`);
    await crashed.copy.close(false).catch(() => undefined);
    expect(await select(scratch, roles)).toEqual([[expect.stringMatching(/^hop_inspector_/), 1n]]);

    const { results } = await rehearsed(owner, steps.map(escaping), { scratch });
    expect(results).toEqual(steps.map(() => expect.stringMatching(/permission denied|must be superuser/)));
    expect(await select(scratch, roles)).toEqual([["hop", 0n]]);

    await execute(
      postgres.rdbms,
      `CREATE USER mighty PASSWORD '${PASSWORD}' IN ROLE pg_execute_server_program`,
    );
    const other = { ...(await database("", "OWNER mighty")).owner, username: "mighty" };
    expect((await rehearsed(owner, ["CREATE TABLE t (id int)"], { scratch: other })).results[0]).toContain(
      "has a user in the role pg_execute_server_program",
    );
  });

  test("names an event trigger once definitions change, and a cast that it cannot copy", async () => {
    const { reader } = await database(`CREATE TABLE t (id int);
      CREATE FUNCTION audit() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END'; CREATE EVENT TRIGGER watching ON ddl_command_end EXECUTE FUNCTION audit();
      CREATE FUNCTION low(int) RETURNS text LANGUAGE internal AS 'to_hex32'; CREATE CAST (int AS text) WITH FUNCTION low`);
    const rehearsal = await copyOf(reader);
    await rehearsal.run("INSERT INTO t VALUES (1)");
    expect(rehearsal.remarks).toEqual([
      expect.stringContaining("Without the cast (integer AS pg_catalog.text)"),
    ]);
    await rehearsal.run("ALTER TABLE t ADD more int").finally(() => rehearsal.copy.close(false));
    expect(rehearsal.remarks.slice(1)).toEqual([expect.stringContaining("event trigger watching")]);
  });

  test("copies from one snapshot with a reader's locks, and streams a query beside a writer", async () => {
    const { owner, reader } = await database(
      "CREATE TABLE a AS SELECT generate_series(1, 2500) AS id; CREATE TABLE b (id int); CREATE TABLE c (id int)",
    );
    const { copy, open } = await copyOf(reader);
    const [reading, writing] = [await open(), await open()];
    try {
      await writing.copyIn!("COPY a FROM STDIN", "0\n");
      await execute(owner, "INSERT INTO b VALUES (1)", "INSERT INTO c VALUES (1)");
      for await (const { rows } of reading.query("SELECT id FROM a", [], 0, false))
        await writing.execute("INSERT INTO b VALUES (?)", [{ kind: "integer", value: BigInt(rows.length) }]);
      expect(await rowsOf(reading.query("SELECT * FROM b", [], 0, false))).toEqual([
        "[1000]",
        "[1000]",
        "[501]",
      ]);
      expect(await rowsOf(reading.query("SELECT * FROM c", [], 0, false))).toEqual([]);
      const locks =
        "SELECT DISTINCT mode FROM pg_locks WHERE locktype = 'relation' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
      expect(await select(owner, locks)).toEqual([["AccessShareLock"]]);
    } finally {
      await Promise.all([reading.close(), writing.close()]);
      await copy.close(false);
    }
  });

  test("names a difference only where it can change the rows", async () => {
    const { owner } = await database(
      `CREATE TABLE t (id serial, plain text, odd text); INSERT INTO t (plain, odd) VALUES ('a', 'z'), ('B', 'ä'); CREATE TABLE unused (id serial, v int);
      CREATE TABLE secret (id int); CREATE TABLE own (id int); ALTER TABLE own ENABLE ROW LEVEL SECURITY;
      CREATE USER guest PASSWORD '${PASSWORD}'; GRANT SELECT ON t, unused, own TO guest`,
      "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'sv'",
    );
    const { results, remarks } = await rehearsed({ ...owner, username: "guest" }, [
      ...[
        "INSERT INTO t (plain) VALUES ('c')",
        "SELECT id, plain, current_user FROM t ORDER BY plain",
        "SELECT max(odd) FROM t",
      ],
      ...[
        "INSERT INTO unused VALUES (1, 1)",
        "DELETE FROM own",
        "DELETE FROM secret",
        "SELECT array_reverse(ARRAY[id]) FROM unused",
      ],
    ]);
    expect(results.slice(0, 2)).toEqual(["1", '[1,"a","guest"] [2,"B","guest"] [3,"c","guest"]']);
    expect(results[5]).toContain("public.secret, which the user guest may not read");
    const [[version]] = await select(owner, "SHOW server_version_num");
    const expected = [
      "texts of public.t.odd",
      "public.own has row security",
      ...(Number(version) < 18_0000 ? ["array_reverse"] : []),
      "public.t_id_seq may not be read",
    ];
    expect(remarks).toEqual(expected.map((text) => expect.stringContaining(text)));
  });

  test("refuses a table that is too large before it copies, and stops copying on request", async () => {
    const { reader } = await database(
      "CREATE TABLE big AS SELECT repeat('x', 100) FROM generate_series(1, 100000)",
    );
    const small = await rehearsed(reader, ["DELETE FROM big", "TRUNCATE big"], { room: 1e6 });
    expect(small.results).toEqual([
      expect.stringMatching(/copy of public.big, of 1\d.* MB.*scratch database/),
      "done",
    ]);
    expect(small.copied()).toEqual([]);

    const controller = new AbortController();
    const onProgress = (text: string) => /big: [1-9]/.test(text) && controller.abort(new Error("Stopped"));
    const { results, progress } = await rehearsed(reader, ["DELETE FROM big"], {
      signal: controller.signal,
      onProgress,
    });
    expect(results).toEqual(["! Stopped"]);
    expect(progress.at(-1)).toMatch(/big: \d\d,\d+ /);
  });

  test("goes on where it was closed, and proves that the server is the same", async () => {
    const { owner, reader } = await database(
      "CREATE TABLE t (id serial, v text); CREATE TABLE other (id int)",
    );
    const settings = { folder: folderWith(), keep: true };
    const first = await rehearsed(
      reader,
      ["CREATE EXTENSION pgcrypto", "INSERT INTO t (v) VALUES ('a')"],
      settings,
    );
    const second = await rehearsed(
      reader,
      ["INSERT INTO t (v) VALUES (length(digest('b', 'md5')))", "SELECT * FROM t"],
      settings,
    );
    expect([second.results[1], second.proof]).toEqual(['[1,"a"] [2,"16"]', first.proof ?? "none"]);
    await execute(owner, "INSERT INTO other VALUES (1)", "ANALYZE");
    expect((await rehearsed(reader, [], settings)).proof).toBe(first.proof);
    await execute(owner, "INSERT INTO t (id) VALUES (5)");
    expect((await rehearsed(reader, [], settings)).proof).not.toBe(first.proof);
  });

  test("takes a scratch database only if it is empty or ours, and not the real one", async () => {
    const { owner } = await database();
    const attempt = async (scratch: Rdbms) =>
      (await rehearsed(owner, ["CREATE TABLE t (id int)"], { scratch })).results[0];
    expect(await attempt({ ...owner, hostname: "localhost", username: "reader" })).toContain(
      "is the real database",
    );
    expect(
      await attempt((await database("CREATE TABLE mine (id int) PARTITION BY LIST (id)")).owner),
    ).toContain("is not empty: it holds table mine");
    const scratch = (await database()).owner;
    const other = await copyOf(owner, { scratch });
    await other.run("CREATE TABLE t (id int)");
    expect(await attempt(scratch)).toContain("in use by another rehearsal");
    await other.copy.close(true);
    expect(await attempt(scratch)).toBe("done");
  });

  test("needs no superuser in the scratch database", async () => {
    await execute(postgres.rdbms, `CREATE USER plain PASSWORD '${PASSWORD}'`);
    const scratch = { ...(await database("", "OWNER plain")).owner, username: "plain" };
    for (const name of ["foreign keys in both directions", "sessions with their own transactions"]) {
      const { owner, reader } = await database(CASES[name].setup);
      const { steps } = CASES[name];
      const { results } = await rehearsed(reader, steps, { scratch });
      expect(labelled(steps, results)).toEqual(labelled(steps, await realOutcomes(owner, steps)));
    }
  });
});
