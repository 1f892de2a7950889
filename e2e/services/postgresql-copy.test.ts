import { execute, type Rdbms, select } from "../../kernel-lib/test/support/databases";
import { CASES } from "./postgresql-copy-cases";
import { databaseServers, whyNoServers } from "./support/database-servers";
import { PASSWORD } from "./support/loopback";
import { copyOf, labelled, realOutcomes, rowsOf } from "./support/server-copies";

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
});
