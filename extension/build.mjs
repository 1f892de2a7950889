import { spawnSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const here = import.meta.dirname;
const { resolve } = createRequire(import.meta.url);
const fileOf = (packageName, path) => join(dirname(resolve(`${packageName}/package.json`)), path);

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd: here, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

rmSync(join(here, "lib"), { recursive: true, force: true });
// By path, because tslab's fork of TypeScript takes over the `tsc` command.
node(fileOf("typescript", "bin/tsc"), "-p", ".");
node(
  join(dirname(resolve("@jupyter/builder")), "build-labextension.js"),
  "--core-package-file",
  fileOf("@jupyterlab/core-meta", "core.package.json"),
  ".",
);
copyFileSync(join(here, "../install.json"), join(here, "labextension/install.json"));
