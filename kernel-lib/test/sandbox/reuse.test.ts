import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newSession } from "../support/built";
import { connectionFiles, execute, tableInput, tableOutput } from "../support/databases";
import { csvSource } from "../support/jobs";
import { folderWith, pipelineXml } from "../support/pipelines";
import { calling, PROJECT, setting, workflowXml } from "../support/workflows";

const SECRET = "very-hidden-word";
const cache = folderWith();
const [first, second] = [1, 2].map(() => newSession({ HOP_INSPECTOR_CACHE: cache }));
const shelved = () => readdirSync(join(cache, "sandboxes")).map((name) => join(cache, "sandboxes", name));

async function project() {
  const Keys = tableOutput("t", { return_keys: true, return_field: "key" });
  const folder = folderWith({
    ...PROJECT,
    ...connectionFiles({ pluginId: "SQLITE", databaseName: "${PROJECT_HOME}/db" }),
    "data.csv": "id;name\n1;a\n",
    "load.hpl": pipelineXml({ transforms: { Source: csvSource(), Load: tableOutput("t") } }),
    "report.hpl": pipelineXml({ transforms: { Read: tableInput("SELECT name FROM t ORDER BY id"), Keys } }),
    "main.hwf": workflowXml({
      actions: {
        Set: setting({ COPY: "${DB_PASSWORD}" }),
        Load: calling("load.hpl"),
        Report: calling("report.hpl"),
      },
    }),
  });
  const rdbms = { pluginId: "SQLITE", databaseName: join(folder, "db") };
  await execute(rdbms, "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT)");
  async function look(stream = "Read", { loadWorkflow, inspect } = first) {
    const workflow = await loadWorkflow(join(folder, "main.hwf"), { variables: { DB_PASSWORD: SECRET } });
    const { layers, status } = await inspect(workflow.pipeline("Report"), stream);
    const rows = (await layers[0].rows()).map((row) => Object.values(row).join()).join(" ");
    return `${rows}${status.notes.join().includes("was reused") ? " (reused)" : ""}`;
  }
  return { folder, rdbms, look };
}

it("is reused by any notebook until a source changes, and never with what a look wrote", async () => {
  const { folder, rdbms, look } = await project();
  expect(await Promise.all([look(), look("Read", second)])).toEqual([
    expect.stringMatching(/^a\b/),
    expect.stringMatching(/^a\b/),
  ]);
  expect(shelved()).toHaveLength(1);
  expect([await look("Keys", second), await look("Keys"), await look()]).toEqual([
    "a,2 (reused)",
    "a,2 (reused)",
    "a (reused)",
  ]);
  writeFileSync(join(folder, "data.csv"), "id;name\n1;b\n");
  expect(await look()).toBe("b");
  await execute(rdbms, "INSERT INTO t VALUES (0, 'z')");
  expect([await look(), await look()]).toEqual(["z b", "z b (reused)"]);
  for (const file of readdirSync(shelved()[0], { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  ))
    expect(readFileSync(join(file.parentPath, file.name), "latin1")).not.toContain(SECRET);
});

it("answers the same look at a single pipeline again, until that or a source changes", async () => {
  const { folder, rdbms } = await project();
  const file = join(folder, "report.hpl");
  const look = async (options = {}, { inspect } = first) => {
    const { layers, status } = await inspect(file, "Keys", options);
    const rows = (await layers[0].rows()).map((row) => Object.values(row).join()).join(" ");
    expect(layers[0].label).toContain("rehearsed");
    await layers[0].close();
    return `${rows}${status.notes.join().includes("was reused") ? " (reused)" : ""}`;
  };
  await execute(rdbms, "INSERT INTO t VALUES (1, 'a')");
  expect([await look(), await look({}, second), await look()]).toEqual([
    "a,2",
    "a,2 (reused)",
    "a,2 (reused)",
  ]);
  await execute(rdbms, "INSERT INTO t VALUES (5, 'b')");
  expect([await look(), await look({ size: 1 })]).toEqual(["a,6 b,7", "a,6"]);
  writeFileSync(file, readFileSync(file, "utf8").replace("SELECT name", "SELECT upper(name) AS name"));
  expect(await look()).toBe("A,6 B,7");
  writeFileSync(file, readFileSync(file, "utf8").replace("FROM t", "FROM t WHERE random() IS NOT NULL"));
  expect([await look(), await look()]).toEqual(["A,6 B,7", "A,6 B,7"]);
});

it("is made anew if it is damaged or of another version, and gives way when the budget is full", async () => {
  const { look } = await project();
  await look();
  for (const edit of [
    (text: string) => text.replace('"version":1', '"version":2'),
    (text: string) => text.slice(0, -9),
  ]) {
    for (const manifest of shelved().map((folder) => join(folder, "sandbox.json")))
      writeFileSync(manifest, edit(readFileSync(manifest, "utf8")));
    expect([await look(), await look()]).toEqual(["a", "a (reused)"]);
  }
  await (
    await newSession({ HOP_INSPECTOR_CACHE: cache, HOP_INSPECTOR_CACHE_BYTES: "1000" }).session.catalog()
  ).tidy();
  expect(shelved()).toEqual([]);
});
