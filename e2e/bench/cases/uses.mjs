// Follows a column through a project of 500 pipelines, beside `check` of the same project.
import assert from "node:assert/strict";
import { commandLine } from "../support/kernel.mjs";
import { csvInput, Project } from "../support/project.mjs";

/** Each pipeline reads the staging table of the one before it, in chains of this length. */
const CHAIN = 5;
const COLUMNS = Array.from({ length: 20 }, (_, at) => `c${at}`);

function addPipeline(project, number) {
  const [stage, chain] = [number % CHAIN, Math.floor(number / CHAIN)];
  const types = Object.fromEntries([`amount${chain}`, ...COLUMNS].map((name) => [name, "Number"]));
  const sql = `select total as amount${chain}, ${COLUMNS.join(", ")} from t${number - 1} where c1 > ${number}`;
  const formula = { field_name: "total", formula: `[amount${chain}] * [c2]`, value_type: "Number" };
  const transforms = {
    Read:
      stage === 0
        ? csvInput(project.write(`in${chain}.csv`, ""), types)
        : { type: "TableInput", connection: "db", sql },
    Filter: { type: "FilterRows", compare: { condition: { leftvalue: "c3", function: "IS NOT NULL" } } },
    Total: { type: "Formula", formulas: { formula } },
    Select: { type: "SelectValues", fields: { field: ["total", ...COLUMNS].map((name) => ({ name })) } },
    Sort: { type: "SortRows", fields: { field: { name: "c0", ascending: "Y" } } },
    Write: { type: "TableOutput", connection: "db", table: `t${number}`, commit: 1000 },
  };
  project.pipeline(`p${number}`, transforms, Object.keys(transforms));
}

export default async function (bench) {
  const project = new Project(bench.folder());
  const server = { pluginId: "POSTGRESQL", hostname: "127.0.0.1", databaseName: "never_opened" };
  project.write("metadata/rdbms/db.json", { name: "db", rdbms: { POSTGRESQL: server } });
  const count = Math.max(bench.rows(500), CHAIN);
  for (let number = 0; number < count; number++) addPipeline(project, number);
  const linesOf = (text) => text.trim().split("\n").map(JSON.parse);
  await bench.compare({
    work: "Where a column goes",
    peer: "check",
    atMost: 1,
    ours: () => commandLine(bench.folder(), "uses", "amount0", project.folder, "--format", "jsonl"),
    theirs: () => commandLine(bench.folder(), "check", project.folder, "--format", "jsonl"),
    agree(uses, checked) {
      assert.equal(linesOf(uses).filter(({ use }) => use === "writes").length, CHAIN);
      assert.equal(linesOf(checked).filter(({ obstacles }) => obstacles.length === 0).length, count);
    },
  });
}
