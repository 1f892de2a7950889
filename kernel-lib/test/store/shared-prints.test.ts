import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readManifest } from "../../src/store/manifest";
import { newSession } from "../support/built";
import { DUMMY } from "../support/jobs";
import { folderWith, grid, pipelineXml, savePipeline } from "../support/pipelines";

const steps = Object.fromEntries(Array.from({ length: 39 }, (_, index) => [`Step ${index + 1}`, DUMMY]));
const transforms = { Grid: grid(["id:Integer"], [[1], [2]]), ...steps };

test("the caches of a long pipeline share their prints, and each is judged and stands on its own", async () => {
  const [root, file] = [folderWith(), savePipeline({ transforms })];
  const session = newSession({ HOP_INSPECTOR_CACHE: root });
  const { layers } = await session.record(file);
  const stale = async () =>
    (await session.caches()).flatMap(({ stream, freshness }) =>
      freshness?.state === "fresh" ? [] : stream!.transform,
    );
  expect(await stale()).toEqual([]);
  writeFileSync(file, pipelineXml({ transforms: { ...transforms, "Step 38": { ...DUMMY, edited: true } } }));
  expect((await stale()).sort()).toEqual(["Step 38", "Step 39"]);

  const { id } = layers.at(-1)!;
  const copy = join(folderWith(), id);
  cpSync(join(root, "caches", id), copy, { recursive: true });
  expect(readFileSync(join(copy, "manifest.json"), "utf8")).not.toContain("Step 20");
  expect((await readManifest(copy)).fingerprint?.transforms).toHaveLength(40);
  writeFileSync(join(copy, "prints.json"), "[]");
  await expect(readManifest(copy)).rejects.toThrow(/damaged.*prints.json/);
  rmSync(join(copy, "prints.json"));
  await expect(readManifest(copy)).rejects.toThrow(/damaged.*prints.json/);
});
