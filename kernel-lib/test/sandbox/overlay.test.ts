import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { attempt } from "../../src/errors";
import * as disk from "../../src/system/disk";
import { folderWith } from "../support/pipelines";
import { newSandbox, stateBelow } from "../support/sandboxes";

const PATHS = "a b new d d/x d/new d/e d/e/y n n/m n/m/z a/under to-a to-d/x to-d/new nowhere".split(" ");
const LINKS = { "to-a": "a", "to-d": "d", nowhere: "new" };

function project() {
  const folder = folderWith({ a: "A", b: "B", "d/x": "X", "d/e/y": "Y" });
  for (const [link, target] of Object.entries(LINKS)) symlinkSync(target, join(folder, link));
  return folder;
}

const STEPS: Record<string, (path: string, other: string) => Promise<unknown>> = {
  write: (path, other) => disk.writeFile(path, other.slice(-3)),
  async append(path) {
    await using file = await disk.open(path, "a");
    await file.appendFile("+");
  },
  create: async (path) => (await disk.open(path, "wx")).close(),
  folder: disk.makeFolder,
  remove: disk.remove,
  copy: disk.copyFile,
  move: disk.move,
};

function treeOf(path: string): unknown {
  const stats = attempt(() => disk.statSync(path));
  if (!stats?.isDirectory()) return stats && String(disk.readFileSync(path));
  const names = disk.readdirSync(path).sort();
  return names.map((name) => [name, treeOf(join(path, name))]);
}

async function play(folder: string, steps: string[][]) {
  const outcomes = [];
  for (const [step, path, other] of steps) {
    const fails = await STEPS[step](join(folder, path), `${folder}/./${other}`).then(
      () => false,
      () => true,
    );
    outcomes.push([step, path, other, step !== "remove" && fails, treeOf(folder)]);
  }
  return outcomes;
}

it("behaves as the file system does, and leaves it alone", async () => {
  const path = fc.constantFrom(...PATHS);
  const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS)), path, path);
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 10 }), async (steps) => {
      const [real, rehearsed] = [project(), project()];
      const before = stateBelow(rehearsed);
      expect(await newSandbox().during(() => play(rehearsed, steps))).toEqual(await play(real, steps));
      expect(stateBelow(rehearsed)).toEqual(before);
    }),
    { seed: 17, numRuns: 300 },
  );
});

it("lists what it touched, by where links lead", async () => {
  const folder = project();
  const sandbox = newSandbox();
  await sandbox.during(() =>
    play(folder, [
      ["append", "to-a"],
      ["remove", "d/e"],
      ["folder", "n/m"],
    ]),
  );
  const read = (file?: string) => file && readFileSync(file, "utf8");
  expect(
    sandbox.overlay.touchedFiles().map(({ path, before, after }) => [path, read(before), read(after)]),
  ).toEqual([
    [join(folder, "a"), "A", "A+"],
    [join(folder, "d/e/y"), "Y", undefined],
  ]);
  expect(sandbox.overlay.touchedFolders()).toEqual({
    created: [join(folder, "n")],
    deleted: [join(folder, "d/e")],
  });
});

it("refuses a copy that the budget has no room for, before it is made", async () => {
  const folder = folderWith({ large: "x".repeat(2000) });
  await expect(newSandbox(1000).during(() => disk.open(join(folder, "large"), "a"))).rejects.toThrow(
    /large needs 2.* in the sandbox.*HOP_INSPECTOR_CACHE_BYTES/,
  );
});
