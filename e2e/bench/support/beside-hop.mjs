import assert from "node:assert/strict";
import { digestOfBinaryFile, digestOfCache } from "./agreement.mjs";
import { commandLine } from "./kernel.mjs";
import { Project, WITHOUT_HOP } from "./project.mjs";

/** We record the transform "Last", and Hop writes its rows to a binary file. Both start cold. */
export async function compareWithHop(bench, work, atMost, { transforms, chains }) {
  if (WITHOUT_HOP) return bench.skip(work, WITHOUT_HOP);
  const project = new Project(bench.folder());
  const file = project.pipeline("work", { ...transforms, Save: project.serializer }, ...chains, [
    "Last",
    "Save",
  ]);
  let cache;
  await bench.compare({
    work,
    peer: "hop-run",
    atMost,
    ours: () => commandLine((cache = bench.folder()), "record", file, "Last", "--engine", "builtin"),
    theirs: () => project.runOnHop(file),
    agree: async () =>
      assert.deepEqual(await digestOfCache(cache, "Last"), await digestOfBinaryFile(project.binaryFile)),
  });
}
