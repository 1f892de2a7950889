import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inRoot } from "./commands.mjs";

/** The files at or under a path, all relative to the project's folder. */
export function filesAt(path, isSkipped = () => false) {
  if (isSkipped(path) || !existsSync(inRoot(path))) return [];
  if (!statSync(inRoot(path)).isDirectory()) return [path];
  return readdirSync(inRoot(path))
    .sort()
    .flatMap((name) => filesAt(join(path, name), isSkipped));
}

function digest(files) {
  const hash = createHash("sha256");
  for (const file of files)
    hash
      .update(`${file}\0`)
      .update(readFileSync(inRoot(file)))
      .update("\0");
  return hash.digest("hex");
}

/** Does the work unless its input files, and the files at `outputs`, are as its last success left them. */
export async function step({ title, stamp, inputs, outputs = [] }, work) {
  const stampFile = inRoot(stamp);
  const inputDigest = digest(inputs);
  const state = () => `${inputDigest} ${digest(outputs.flatMap((path) => filesAt(path)))}`;
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === state()) return;
  console.log(title);
  rmSync(stampFile, { force: true });
  await work();
  mkdirSync(dirname(stampFile), { recursive: true });
  writeFileSync(stampFile, state());
}
