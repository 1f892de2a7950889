// A nightly workflow that loads a table and updates another, rehearsed beside a real Hop's run on a local server.
import assert from "node:assert/strict";
import { XMLBuilder } from "fast-xml-parser";
import { rehearseIn } from "../../../dist/session/rehearsals/rehearse.js";
import { inWarmKernel } from "../support/kernel.mjs";
import { measure } from "../support/measure.mjs";
import { localPostgres } from "../support/postgres.mjs";
import { csvInput, Project, WITHOUT_HOP } from "../support/project.mjs";

const WORK = "Rehearse a load and an update";
const MEMORY = { memoryLimitMb: 2000 };

function csv(header, count, line) {
  return `${header}\n${Array.from({ length: count }, (_, index) => line(index + 1)).join("\n")}\n`;
}

function workflow(project, pipelines) {
  const actions = pipelines.map((name) => ({
    ...{ name, type: "PIPELINE", filename: `\${PROJECT_HOME}/${name}.hpl` },
    ...{ run_configuration: "local", wait_until_finished: "Y" },
  }));
  const action = [{ name: "Start", type: "SPECIAL" }, ...actions];
  const hop = actions.map(({ name }, index) => ({
    from: action[index].name,
    to: name,
    enabled: "Y",
    evaluation: "Y",
    unconditional: index ? "N" : "Y",
  }));
  project.write("metadata/workflow-run-configuration/local.json", {
    name: "local",
    engineRunConfiguration: { Local: {} },
  });
  return project.write(
    "nightly.hwf",
    new XMLBuilder().build({ workflow: { name: "nightly", actions: { action }, hops: { hop } } }),
  );
}

export default async function (bench) {
  if (WITHOUT_HOP) return bench.skip(WORK, WITHOUT_HOP);
  const [loaded, updated] = [bench.rows(1_000_000), bench.rows(100_000)];
  const server = await localPostgres();
  if (!server) return bench.skip(WORK, "PostgreSQL is not installed");
  try {
    const project = new Project(bench.folder());
    project.write("metadata/rdbms/db.json", { name: "db", rdbms: { POSTGRESQL: server.rdbms } });
    const orders = csv(
      "id,customer,amount,day,note",
      loaded,
      (id) =>
        `${id},${(id * 7) % updated},${(id % 9973) / 10},2024-0${(id % 9) + 1}-1${id % 10},note ${id % 1013}`,
    );
    const customers = csv("id,name", updated, (id) => `${id},new name ${id}`);
    const pipelines = {
      load: {
        Orders: csvInput(project.write("orders.csv", orders), {
          id: "Integer",
          customer: "Integer",
          amount: "Number",
          day: "Date",
          note: "String",
        }),
        Load: {
          type: "TableOutput",
          connection: "db",
          table: "orders",
          truncate: "Y",
          commit: 1000,
          use_batch: "Y",
        },
      },
      update: {
        Customers: csvInput(project.write("customers.csv", customers), { id: "Integer", name: "String" }),
        Update: {
          ...{ type: "Update", connection: "db", commit: 1000 },
          lookup: {
            table: "customers",
            key: { name: "id", field: "id", condition: "=" },
            value: { name: "name", rename: "name" },
          },
        },
      },
      report: {
        Sums: {
          type: "TableInput",
          connection: "db",
          limit: 0,
          sql: "SELECT (SELECT count(*) FROM orders) AS orders, count(*) AS renamed FROM customers WHERE name LIKE 'new%'",
        },
        End: { type: "Dummy" },
      },
    };
    for (const [name, transforms] of Object.entries(pipelines))
      project.pipeline(name, transforms, Object.keys(transforms));
    const file = workflow(project, Object.keys(pipelines));
    const reset = () =>
      server.query(`DROP TABLE IF EXISTS orders, customers;
        CREATE TABLE orders (id bigint PRIMARY KEY, customer bigint, amount float8, day date, note text);
        CREATE TABLE customers (id bigint PRIMARY KEY, name text);
        INSERT INTO customers SELECT id, 'old name ' || id FROM generate_series(1, ${updated}) id; ANALYZE`);

    const [rehearsals, firsts, seconds, runs] = [[], [], [], []];
    for (let round = 0; round < bench.rounds; round++) {
      await reset();
      await inWarmKernel(bench.folder(), async (host) => {
        const { inspector } = host;
        const nightly = await inspector.loadWorkflow(file);
        rehearsals.push(await measure(() => rehearseIn(host, nightly)));
        const counts = rehearsals[round].value.targets.map(({ inserted, updated }) => inserted + updated);
        assert.deepEqual(
          counts.sort((a, b) => a - b),
          [updated, loaded],
        );
      });
      await inWarmKernel(bench.folder(), async (host) => {
        const { inspector } = host;
        const report = (await inspector.loadWorkflow(file)).pipeline("report");
        for (const looks of [firsts, seconds]) {
          looks.push(await measure(() => inspector.inspect(report, "End")));
          const rows = [];
          for await (const row of looks[round].value.layers[0].rows())
            rows.push(Object.values(row).map(Number));
          assert.deepEqual(rows, [[loaded, updated]]);
        }
      });
      runs.push(await project.runOnHop(file));
      const { rows } = await server.query(pipelines.report.Sums.sql);
      assert.deepEqual(Object.values(rows[0]).map(Number), [loaded, updated]);
    }
    bench.reportRounds({ work: WORK, peer: "hop-run", atMost: 2, ...MEMORY }, rehearsals, runs);
    bench.reportRounds(
      { work: "A second look into it", peer: "the first", atMost: 0.1, ...MEMORY },
      seconds,
      firsts,
    );
  } finally {
    await server.stop();
  }
}
