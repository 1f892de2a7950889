import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../../src/sandbox/sandbox";
import { folderWith } from "./pipelines";

export function newSandbox(roomBytes = 1e9) {
  const root = folderWith();
  const folder = join(root, "work", "sandbox");
  mkdirSync(folder, { recursive: true });
  return new Sandbox(folder, {
    cache: { root, budgetBytes: roomBytes, maxDays: 7 },
    ...{ roomBytes, signal: new AbortController().signal, reportsChanges: true },
    scratchFor: () => undefined,
    progress: () => {},
  });
}

/** All that is below a folder, with its times: a write shows even if it was taken back. */
export function stateBelow(folder: string): object {
  const stats = lstatSync(folder, { bigint: true });
  const times = `${stats.mtimeNs} ${stats.mode}`;
  if (stats.isSymbolicLink()) return [times, readlinkSync(folder)];
  if (!stats.isDirectory()) return [times, readFileSync(folder).toString("base64")];
  return [
    times,
    Object.fromEntries(readdirSync(folder).map((name) => [name, stateBelow(join(folder, name))])),
  ];
}
