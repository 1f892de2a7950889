import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { newSession, startScript, until } from "../support/built";
import { counting, DUMMY } from "../support/jobs";
import { folderWith, savePipeline } from "../support/pipelines";

const small = savePipeline({ transforms: counting(3) });
/** Its export takes long enough to be caught in the act. */
const large = savePipeline({ transforms: counting(300_000) });
const hasStage = (folder: string) => readdirSync(folder).some((name) => name.startsWith(".writing"));

test("a killed run leaves no temporary file, and the samples that it made before stay", async () => {
  const { session, inspect } = newSession();
  const [layer] = (await inspect(small, "Source")).layers;
  const { folder } = await session.workspace();
  const before = readdirSync(folder).sort();
  const endless = savePipeline({ transforms: { ...counting(), Result: DUMMY } });
  const killed = inspect(endless, "Result", { mode: "last" });
  await until(() => readdirSync(folder).length > before.length);
  session.runner.start().kill("SIGKILL");
  await expect(killed).rejects.toThrow("ended unexpectedly");
  await until(() => readdirSync(folder).length === before.length);
  expect(readdirSync(folder).sort()).toEqual(before);
  expect(await layer.rows()).toHaveLength(3);
});

test("a killed export leaves the old file, and nothing beside it", async () => {
  const { session, record } = newSession();
  const folder = folderWith({ "rows.gpkg": "old" });
  const [layer] = (await record(large, "Source")).layers;
  const killed = layer.export(join(folder, "rows.gpkg"));
  await until(() => hasStage(folder));
  session.querier.start().kill("SIGKILL");
  await expect(killed).rejects.toThrow("ended unexpectedly");
  await until(() => !hasStage(folder));
  expect([readdirSync(folder), readFileSync(join(folder, "rows.gpkg"), "utf8")]).toEqual([
    ["rows.gpkg"],
    "old",
  ]);
});

test("when all processes are killed, the next session removes what a writer had begun", async () => {
  const Point = {
    type: "Constant",
    fields: { field: { name: "geometry", type: "Geometry", nullif: "SRID=4326;POINT (7 47)" } },
  };
  const Write = {
    type: "SOGIS_VECTOR_WRITER",
    fileName: "${PROJECT_HOME}/out.gpkg",
    geometryField: "geometry",
  };
  const file = savePipeline({ transforms: { ...counting(), Point, Write } });
  const [cache, files] = [folderWith(), readdirSync(dirname(file))];
  const { child, ended, signalGroup } = startScript(`await run(${JSON.stringify(file)})`, { cache });
  await until(() => hasStage(dirname(file)) || child.exitCode !== null);
  if (child.exitCode === null) signalGroup("SIGKILL");
  expect(await ended).toMatchObject({ code: null });
  await newSession({ HOP_INSPECTOR_CACHE: cache }).caches();
  expect(readdirSync(dirname(file))).toEqual(files);
});
