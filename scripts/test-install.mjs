// Installs the tarball, the git URL and the wheel outside the checkout, and uses each in a new Jupyter.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { findChromium } from "./lib/chromium.mjs";
import { exitCodeOf, inRoot, main, npm, root, run, tool } from "./lib/commands.mjs";
import { findPython, programsIn } from "./lib/jupyter.mjs";
import { installPackages, readJson } from "./lib/packages.mjs";
import { buildWheel } from "./lib/wheel.mjs";

/** Each is a project in e2e/install/playwright.config.ts. */
const JUPYTERS = {
  newest: ["jupyterlab>=4,<5", "notebook>=7,<8"],
  oldest: ["jupyterlab==4.2.*", "notebook==7.2.*"],
};

/** Offers the checkout's sqlite3 as a prebuilt binary, which saves compiling it three more times. */
async function withPrebuiltSqlite(folder) {
  const cwd = inRoot("node_modules", "sqlite3");
  const { version, binary } = readJson(join(cwd, "package.json"));
  const name = `sqlite3-v${version}-napi-v${binary.napi_versions.at(-1)}-${process.platform}-${process.arch}`;
  await run(["tar", "-czf", join(folder, `${name}.tar.gz`), "build/Release/node_sqlite3.node"], { cwd });
  return { ...process.env, npm_config_sqlite3_local_prebuilds: folder };
}

async function installInto(cwd, source, env) {
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ allowScripts: { sqlite3: true, zeromq: true } }));
  await run(npm("install", "--no-audit", "--no-fund", source), { cwd, env });
}

async function prepare(folder) {
  await run(npm("pack", "--loglevel=warn", "--pack-destination", folder));
  const tarball = readdirSync(folder).find((name) => name.endsWith(".tgz"));
  await buildWheel(join(folder, "wheel"));
  const env = await withPrebuiltSqlite(folder);
  await installInto(join(folder, "tarball in Zürich"), join(folder, tarball), env);
  await installInto(join(folder, "git"), `git+${pathToFileURL(root)}`, env);

  for (const [name, packages] of Object.entries(JUPYTERS)) {
    const venv = join(folder, name);
    await run([...findPython(), "-m", "venv", venv]);
    await run([
      join(programsIn(venv), "python"),
      "-m",
      "pip",
      "install",
      "--quiet",
      "--no-compile",
      ...packages,
    ]);
  }
}

await main(async () => {
  await installPackages();
  const folder = mkdtempSync(join(tmpdir(), "hop-inspector-installed-"));
  try {
    await prepare(folder);
    const env = {
      ...process.env,
      HOP_INSPECTOR_INSTALLED: folder,
      HOP_INSPECTOR_CHROMIUM: await findChromium(),
    };
    const config = join("e2e", "install", "playwright.config.ts");
    return await exitCodeOf(tool("@playwright/test/cli.js", "test", "-c", config), { env });
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
});
