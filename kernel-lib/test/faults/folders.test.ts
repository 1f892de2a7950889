import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { DIST, script } from "../support/built";
import { folderWith } from "../support/pipelines";

/** With what patterns, URLs, SQL and shells read as more than text. */
const NAME = "Zoë's Flächen [2026] 100% #1 a=b";

/** Root may write anywhere, unless it gives that right up. */
const wrapper = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
const canRefuse = process.platform !== "win32" && spawnSync("env", [...wrapper, "true"]).status === 0;

function placesIn(parent: string) {
  const project = join(parent, NAME);
  cpSync(join(DIST, "../examples/swiss-places"), project, { recursive: true });
  return project;
}

test("project, cache and exports may lie in folders with spaces, accents and signs", async () => {
  const cwd = placesIn(folderWith());
  const counts = await script(
    `const [source] = (await record("north-of.hpl", "Source")).layers;
     const [result] = (await replay("north-of.hpl", { from: "Filter" })).layers;
     const counts = [source.rowCount, result.rowCount, (await diff(source, result, { key: "id" })).counts.removed];
     for (const ending of ["csv", "parquet", "gpkg"]) {
       const { file } = await result.export(${JSON.stringify(NAME)} + "." + ending);
       counts.push((await record(file)).layers[0].rowCount);
     }
     await run("north-of.hpl");
     return [...counts, (await executions()).length];`,
    { cwd, cache: join(folderWith(), NAME) },
  );
  expect(counts).toEqual([1425, 964, 461, 964, 964, 964, 1]);
});

(canRefuse ? test : test.skip)(
  "a read-only folder can be inspected, and a write to it names the cause",
  async () => {
    const cwd = placesIn(folderWith());
    const files = readdirSync(cwd);
    chmodSync(cwd, 0o500);
    try {
      const results = await script(
        `const failure = (call) => call.catch((error) => error.message);
       const cache = process.env.HOP_INSPECTOR_CACHE;
       process.env.HOP_INSPECTOR_CACHE = "cache";
       const refusal = await failure(inspect("linear.hpl", "Source"));
       process.env.HOP_INSPECTOR_CACHE = cache;
       const [layer] = (await record("linear.hpl", "Source")).layers;
       return [refusal, layer.rowCount, await failure(layer.export("rows.gpkg"))];`,
        { cwd, wrapper },
      );
      expect(results).toEqual([
        `The cache folder ${join(cwd, "cache")} may not be accessed. HOP_INSPECTOR_CACHE names another.`,
        1425,
        `The folder ${cwd} may not be accessed.`,
      ]);
      expect(readdirSync(cwd)).toEqual(files);
    } finally {
      chmodSync(cwd, 0o700);
    }
  },
);
