import { chmodSync, existsSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { bundleEntries } from "./bundle.mjs";
import { inRoot, npm, run, tsc } from "./commands.mjs";
import { readJson } from "./packages.mjs";
import { filesAt, step } from "./steps.mjs";

const SOURCE = join("kernel-lib", "src");
const BUILD_INFO = join("dist", ".tsbuildinfo");
export const BUILT_EXTENSION = join("extension", "labextension");

const sharedInputs = () => [...filesAt(SOURCE), "tsconfig.json", "package-lock.json"];

function outputsOf(source) {
  const target = join("dist", relative(SOURCE, source));
  if (target.endsWith(".json")) return [target];
  return /(?<!\.d)\.ts$/.test(target) ? [".js", ".d.ts"].map((end) => target.replace(/\.ts$/, end)) : [];
}

/** An incremental tsc neither removes a deleted source's output nor notices that an output is gone. */
function reconcileDist() {
  const expected = new Set(filesAt(SOURCE).flatMap(outputsOf));
  for (const file of filesAt("dist")) {
    if (file !== BUILD_INFO && !expected.has(file)) rmSync(inRoot(file));
  }
  if ([...expected].some((file) => !existsSync(inRoot(file)))) rmSync(inRoot(BUILD_INFO), { force: true });
}

async function compileLibrary() {
  const title = "Compiling the library, the kernel and the command line.";
  await step(
    { title, stamp: ".cache/library.stamp", inputs: sharedInputs(), outputs: ["dist"] },
    async () => {
      reconcileDist();
      await run(tsc("-p", "."));
      await bundleEntries();
      for (const program of Object.values(readJson(inRoot("package.json")).bin)) {
        if (existsSync(inRoot(program))) chmodSync(inRoot(program), 0o755);
      }
    },
  );
}

async function compileExtension() {
  const isNoInput = (path) =>
    dirname(path) === "extension" &&
    /^(lib|labextension|node_modules|test|.*tsbuildinfo)$/.test(basename(path));
  const inputs = [
    ...sharedInputs(),
    ...filesAt("extension", isNoInput),
    ...filesAt("schema"),
    "install.json",
  ];
  const title = "Building the JupyterLab extension.";
  await step({ title, stamp: ".cache/extension.stamp", inputs, outputs: [BUILT_EXTENSION] }, () =>
    run(npm("run", "build", "-w", "extension")),
  );
}

export async function compile() {
  await compileLibrary();
  await compileExtension();
}
