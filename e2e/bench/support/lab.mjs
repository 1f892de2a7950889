// A real JupyterLab and Chromium, set up as for the galata tests.
import { chromium } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import { findChromium } from "../../../scripts/lib/chromium.mjs";
import { inRoot } from "../../../scripts/lib/commands.mjs";
import { python } from "../../../scripts/lib/jupyter.mjs";

const SETTINGS = "config/lab/user-settings/jupyterlab-hop-inspector/plugin.jupyterlab-settings";
const SCREEN = { width: 1920, height: 950 };
const LOOPBACK_ONLY = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"];

/** Lends `{ serverPid, inNotebook, inTab }`. `env` is for the server and its kernels. */
export async function inLab(folder, env, work) {
  const [root, port] = [join(folder, "root"), await freePort()];
  for (const path of [root, dirname(join(folder, SETTINGS))]) mkdirSync(path, { recursive: true });
  writeFileSync(join(folder, SETTINGS), JSON.stringify({ background: "none" }));
  const [program, ...args] = python(
    "-m",
    "jupyterlab",
    "--config",
    inRoot("e2e/galata/jupyter_server_config.py"),
  );
  const server = spawn(program, args, {
    stdio: "ignore",
    env: {
      ...process.env,
      ...env,
      HOP_INSPECTOR_TEST_PORT: String(port),
      JUPYTERLAB_GALATA_ROOT_DIR: root,
      JUPYTER_CONFIG_DIR: join(folder, "config"),
      JUPYTER_DATA_DIR: join(folder, "data"),
      JUPYTER_RUNTIME_DIR: join(folder, "runtime"),
    },
  });
  const ended = once(server, "exit");
  let browser;
  try {
    const url = `http://127.0.0.1:${port}/lab`;
    while (!(await fetch(url).catch(() => null))?.ok) {
      if (server.exitCode !== null) throw new Error("JupyterLab did not start. Run `npm run setup`.");
      await setTimeout(200);
    }
    // Without a graphics card, WebGL needs that flag.
    const args = [...LOOPBACK_ONLY, "--enable-unsafe-swiftshader"];
    browser = await chromium.launch({ executablePath: await findChromium(), args, handleSIGTERM: false });
    const inNotebook = (notebook, use) => withNotebook(browser, url, root, notebook, use);
    const inTab = (file, use) => withDocument(browser, url, relative(root, file), { viewport: SCREEN }, use);
    return await work({ serverPid: server.pid, inNotebook, inTab });
  } finally {
    await browser?.close();
    server.kill();
    await ended;
  }
}

/** Lends a new page with a new kernel, and a function that runs a cell and gives what it prints. */
async function withNotebook(browser, url, root, { kernel, cells, prepare }, use) {
  const blank = { cell_type: "code", metadata: {}, outputs: [], execution_count: null };
  const notebook = {
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { name: kernel, display_name: kernel } },
    cells: cells.map((source) => ({ ...blank, source })),
  };
  writeFileSync(join(root, "bench.ipynb"), JSON.stringify(notebook));
  const settings = { viewport: { width: 1280, height: 1100 }, deviceScaleFactor: 2, prepare };
  return withDocument(browser, url, "bench.ipynb", settings, (page) =>
    use(page, (index) => page.evaluate(runCell, index)),
  );
}

/** Lends a new page in which a file is open with its kernel. */
async function withDocument(browser, url, path, { prepare, ...screen }, use) {
  const page = await browser.newPage(screen);
  page.setDefaultTimeout(600_000);
  await prepare?.(page);
  await page.goto(`${url}?reset`);
  await page.locator(".jp-Launcher").waitFor();
  await page.locator("#jupyterlab-splash").waitFor({ state: "detached" });
  await page.evaluate(async (path) => {
    const { commands, shell } = globalThis.jupyterapp;
    const { context } = await commands.execute("docmanager:open", { path });
    const { sessionContext } = context;
    await Promise.all([context.ready, sessionContext.ready]);
    await sessionContext.session.kernel.info;
    shell.collapseLeft();
  }, path);
  const result = await use(page);
  await page.evaluate(() => globalThis.jupyterapp.serviceManager.sessions.shutdownAll());
  await page.close();
  return result;
}

async function runCell(index) {
  const { commands, shell } = globalThis.jupyterapp;
  const { content } = shell.currentWidget;
  content.activeCellIndex = index;
  await commands.execute("notebook:run-cell");
  const { outputs } = content.widgets[index].model;
  const all = Array.from({ length: outputs.length }, (_, position) => outputs.get(position));
  const error = all.find(({ type }) => type === "error")?.toJSON();
  if (error) throw new Error(`${error.ename}: ${error.evalue}`);
  return all.flatMap((output) => (output.type === "stream" ? output.toJSON().text : [])).join("");
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
