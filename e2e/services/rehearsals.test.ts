/** Random workflows: a rehearsal shows what a run then does, and leaves everything as it was. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { jsonRowWriter } from "../../kernel-lib/src/values/json-row";
import { attempt } from "../../kernel-lib/src/errors";
import { Database } from "../../kernel-lib/src/formats/database/database";
import type { Layer } from "../../kernel-lib/src/session/layers/layer";
import type { Rehearsal } from "../../kernel-lib/src/session/rehearsals/rehearsal";
import { rehearseIn } from "../../kernel-lib/src/session/rehearsals/rehearse";
import { RunError } from "../../kernel-lib/src/session/runs/result";
import { CLI, newSession, startNode, until } from "../../kernel-lib/test/support/built";
import {
  connectionFiles,
  connectionTo,
  execute,
  keysOf,
  type Rdbms,
} from "../../kernel-lib/test/support/databases";
import { folderWith, grid, pipelineXml, writeFiles } from "../../kernel-lib/test/support/pipelines";
import { stateBelow } from "../../kernel-lib/test/support/sandboxes";
import { calling, PROJECT, workflowXml } from "../../kernel-lib/test/support/workflows";
import { databaseServers, whyNoServers } from "./support/database-servers";
import { PASSWORD } from "./support/loopback";
import { FILES, projectOf, randomSteps, schemaFor, type Step, TABLES } from "./support/random-workflows";

const { postgres, mariadb } = databaseServers();
const { session, loadWorkflow, run } = newSession();
const SEED = Number(process.env.HOP_INSPECTOR_SEED ?? 17);
const RUNS = Number(process.env.HOP_INSPECTOR_RUNS ?? 3);
let databases = 0;

/** On a server, the rehearsal connects as a user who may only read. */
const SUBJECTS: Record<string, () => Promise<{ owner: Rdbms; reader: Rdbms; sandbox?: string }>> = {
  async SQLITE() {
    const owner = {
      pluginId: "SQLITE",
      databaseName: join(folderWith(), "db"),
      attributes: { "EXTRA_OPTION_SQLITE.foreign_keys": "true" },
    };
    return { owner, reader: owner };
  },
  async POSTGRESQL() {
    const name = `shop${++databases}`;
    await execute(
      postgres.rdbms,
      `CREATE DATABASE ${name}`,
      `CREATE USER ${name} PASSWORD '${PASSWORD}' IN ROLE pg_read_all_data`,
    );
    const owner = { ...postgres.rdbms, databaseName: name };
    return { owner, reader: { ...owner, username: name } };
  },
  async MARIADB() {
    const name = `shop${++databases}`;
    await execute(mariadb.rdbms, `CREATE DATABASE ${name}`, "CREATE DATABASE IF NOT EXISTS scratch");
    const owner = { ...mariadb.rdbms, databaseName: name };
    return {
      owner,
      reader: owner,
      sandbox: `mariadb://hop:${encodeURIComponent(PASSWORD)}@127.0.0.1:${owner.port}/scratch`,
    };
  },
};

const outcomeOf = <T>(call: Promise<T>) =>
  call.catch((error) => (error instanceof RunError ? (error.result as T) : Promise.reject(error)));

async function linesOf(layer: Layer) {
  const lines = [];
  for await (const rows of layer.batches(new AbortController().signal))
    lines.push(...rows.map(jsonRowWriter(layer.fields)));
  return lines.sort();
}

/** By target: its rows. */
async function contentOf(rdbms: Rdbms, folder: string) {
  const content: Record<string, string[]> = {};
  await Database.use(connectionTo(rdbms), { access: "read" }, async (database) => {
    for (const table of TABLES) {
      const { fields, rows } = await database.all(`SELECT * FROM ${table}`);
      content[table] = rows.map(jsonRowWriter(fields)).sort();
    }
  });
  for (const file of FILES) {
    const lines = existsSync(join(folder, file))
      ? readFileSync(join(folder, file), "utf8").split("\n").slice(0, -1)
      : [];
    content[join(folder, file)] = lines.map((line) => JSON.stringify({ line })).sort();
  }
  return content;
}

async function prepared(pluginId: string, steps: Step[]) {
  const { owner, reader, sandbox } = await SUBJECTS[pluginId]();
  await execute(owner, ...schemaFor(pluginId));
  const folder = folderWith({
    ...projectOf(steps),
    ...connectionFiles({ ...owner, username: "${USER_NAME}" }),
  });
  const counters = {
    POSTGRESQL: "SELECT last_value FROM pg_sequences ORDER BY sequencename",
    MARIADB:
      "SELECT auto_increment FROM information_schema.tables WHERE table_schema = DATABASE() ORDER BY table_name",
  }[pluginId];
  const state = async () => [
    stateBelow(folder),
    await contentOf(owner, folder),
    counters
      ? await Database.use(
          connectionTo(owner),
          { access: "read" },
          async (database) => (await database.all(counters)).rows,
        )
      : stateBelow(join(String(owner.databaseName), "..")),
  ];
  const before = await state();
  const expectUntouched = async () => expect(await state()).toEqual(before);
  return { owner, reader, sandbox, folder, file: join(folder, "main.hwf"), expectUntouched };
}

(whyNoServers ? it.skip : it)(
  "shows the row that PostgreSQL rejects, whichever writer sends it",
  async () => {
    const { owner, reader } = await SUBJECTS.POSTGRESQL();
    const columns =
      "tk int, version int, date_from timestamp, date_to timestamp, id int, name text CHECK (name <> 'bad')";
    const lookup = (table: string) => ({
      table,
      key: keysOf("id = id"),
      value: ["id", "name"].map((name) => ({ name, rename: name, update: true })),
    });
    const key = ["id", "name"].map((name) => ({ name, lookup: name }));
    const made = { name: "tk", creation_method: "tablemax", version: "version" };
    const writers: Record<string, (table: string) => object> = {
      DimensionLookup: (table) => ({
        table,
        update: true,
        min_year: 1900,
        max_year: 2199,
        fields: { key, date: { from: "date_from", to: "date_to" }, return: made },
      }),
      CombinationLookup: (table) => ({ table, fields: { key, return: made } }),
      PGBulkLoader: (table) => ({
        table,
        delimiter: ";",
        enclosure: '"',
        mapping: key.map(({ name }) => ({ stream_name: name, field_name: name })),
      }),
      Update: (table) => ({ lookup: lookup(table), use_batch: true }),
      SynchronizeAfterMerge: (table) => ({
        lookup: lookup(table),
        use_batch: true,
        operation_order_field: "flag",
        order_update: "changed",
      }),
      ExecSql: (table) => ({
        sql: `INSERT INTO ${table} (name) VALUES ('?')`,
        execute_each_row: true,
        arguments: { argument: { name: "name" } },
      }),
      ExecSqlRow: () => ({ sql_field: "sql" }),
    };
    const lines = Array.from({ length: 70 }, (_, id) => (id === 47 ? "bad" : "good")).map((name, id) => [
      id,
      name,
      "changed",
      `INSERT INTO execsqlrow (name) VALUES ('${name}')`,
    ]);
    const Rows = grid(["id:Integer", "name", "flag", "sql"], lines);
    const types = Object.keys(writers);
    const folder = folderWith({
      ...PROJECT,
      ...connectionFiles(reader),
      "main.hwf": workflowXml({
        actions: Object.fromEntries(types.map((type) => [type, calling(`${type}.hpl`)])),
      }),
    });
    for (const type of types) {
      const table = type.toLowerCase();
      await execute(
        owner,
        `CREATE TABLE ${table} (${columns})`,
        `INSERT INTO ${table} (tk, id) SELECT generate_series(0, 70), generate_series(0, 70)`,
      );
      const transforms = { Rows, [type]: { type, connection: "db", commit: 100, ...writers[type](table) } };
      writeFiles(folder, { [`${type}.hpl`]: pipelineXml({ transforms }) });
    }
    const { rejected } = await outcomeOf(rehearseIn(session, join(folder, "main.hwf")));
    const shown = [];
    for (const layer of rejected)
      shown.push([layer.info.stream.transform, ...(await layer.rows()).map((row) => Object.values(row))]);
    const row = [47n, ...lines[47].slice(1), expect.stringContaining("check constraint")];
    expect(shown).toEqual(types.map((type) => [expect.stringContaining(type), row]));
  },
);

describe.each(whyNoServers ? ["SQLITE"] : Object.keys(SUBJECTS))("on %s", (pluginId) => {
  it("a rehearsal gives the tables and files of a run", async () => {
    for (const steps of fc.sample(randomSteps, {
      seed: SEED,
      numRuns: pluginId === "SQLITE" ? RUNS * 3 : RUNS,
    })) {
      const { owner, reader, sandbox, folder, file, expectUntouched } = await prepared(pluginId, steps);
      const as = ({ username }: Rdbms) => loadWorkflow(file, { variables: { USER_NAME: String(username) } });
      const before = await contentOf(owner, folder);
      const trial: Rehearsal = await outcomeOf(rehearseIn(session, as(reader), { sandbox }));
      await expectUntouched();
      const real = await outcomeOf(run(as(owner)));
      const after = await contentOf(owner, folder);

      const story = steps.map(({ label }) => label);
      const results = ({ actions, status }: typeof real) => [
        story,
        status.ending,
        actions!.map(({ path, result }) => [path, result]),
      ];
      expect(results(trial)).toEqual(results(real));
      const rehearsed = { ...before };
      for (const { target, kind, inserted, deleted } of trial.targets) {
        rehearsed[target] = await linesOf(trial.table(target));
        expect([target, inserted - deleted]).toEqual([target, after[target].length - before[target].length]);
        if (kind === "file")
          expect(trial.targets.find((each) => each.target === target)!.fate === "deleted").toBe(
            !existsSync(target),
          );
      }
      expect({ story, ...rehearsed }).toEqual({ story, ...after });
      expect(JSON.stringify(trial.status)).not.toContain(PASSWORD);
      await trial.close();
    }
  });

  it("a rehearsal that is killed leaves everything as it was, and the next one sweeps its sandbox", async () => {
    const [steps] = fc.sample(randomSteps, { seed: SEED + 1, numRuns: 1 });
    const { reader, sandbox, file, expectUntouched } = await prepared(pluginId, steps);
    const cache = folderWith();
    const namesIn = (...steps: string[]) => attempt(() => readdirSync(join(cache, ...steps))) ?? [];
    const sandboxes = () =>
      namesIn("work").flatMap((owner) =>
        namesIn("work", owner).filter((name) => name.startsWith("sandbox-")),
      );
    const options = [
      "--format",
      "jsonl",
      "--param",
      `USER_NAME=${reader.username}`,
      ...(sandbox ? ["--sandbox", sandbox] : []),
    ];
    async function started() {
      const left = sandboxes();
      const process = startNode([CLI, "rehearse", file, ...options], { cache });
      await until(() => process.child.exitCode !== null || sandboxes().some((name) => !left.includes(name)));
      return { ...process, at: performance.now() };
    }
    const first = await started();
    const whole = await first.ended;
    const duration = performance.now() - first.at;
    expect(whole.stdout).toContain('"inserted"');
    for (const share of fc.sample(fc.integer({ min: 0, max: 80 }), {
      seed: SEED,
      numRuns: pluginId === "POSTGRESQL" ? Math.ceil(RUNS / 2) : RUNS,
      unbiased: true,
    })) {
      const { ended, signalGroup } = await started();
      await setTimeout((duration * share) / 100);
      attempt(() => signalGroup("SIGKILL"));
      await ended;
      await expectUntouched();
    }
    expect((await (await started()).ended).stdout).toBe(whole.stdout);
    expect(sandboxes()).toEqual([]);
    await expectUntouched();
  });
});
