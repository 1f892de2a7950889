import { expect, galata, type IJupyterLabPageFixture, test as base } from "@jupyterlab/galata";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InspectorPage } from "./inspector";

export const PLUGIN_ID = "jupyterlab-hop-inspector:plugin";
export const PROJECT = join(__dirname, "../../..");

/** JupyterLab in a folder of the test's own, which has a copy of the examples and notebooks. */
export class Lab {
  readonly folder: string;

  constructor(
    readonly page: IJupyterLabPageFixture,
    private readonly path: string,
  ) {
    this.folder = join(process.env.JUPYTERLAB_GALATA_ROOT_DIR!, path);
    for (const name of ["examples", "notebooks"]) {
      cpSync(join(PROJECT, name), join(this.folder, name), { recursive: true });
    }
  }

  write(name: string, content: string) {
    writeFileSync(join(this.folder, name), content);
  }

  /** As the file browser does. */
  async rename(name: string, newName: string) {
    await this.page.evaluate(
      ([from, to]) => window.jupyterapp.serviceManager.contents.rename(from, to),
      [name, newName].map((file) => `${this.path}/${file}`),
    );
  }

  /** What the page sends to kernels from now on. */
  recordKernelMessages() {
    const sent: string[] = [];
    this.page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => sent.push(payload.toString())),
    );
    return () => sent.join();
  }

  async open(name: string, { kernel = true } = {}) {
    await this.page.evaluate(
      async ([path, kernel]) => {
        const kernelPreference = kernel ? undefined : { shouldStart: false, canStart: false };
        const panel = await window.jupyterapp.commands.execute("docmanager:open", { path, kernelPreference });
        await panel.context.ready;
        if (!kernel) return;
        await panel.context.sessionContext.ready;
        await panel.context.sessionContext.session.kernel.info;
      },
      [`${this.path}/${name}`, kernel] as const,
    );
    await this.page.sidebar.close("left");
  }

  /** A cell is its source, or a whole cell of the notebook format. */
  async openNew(cells: (string | object)[], { kernel = true, kernelName = "hop-inspector" } = {}) {
    const blank = { cell_type: "code", metadata: {}, outputs: [], execution_count: null, source: "" };
    const notebook = {
      nbformat: 4,
      nbformat_minor: 4,
      metadata: { kernelspec: { name: kernelName, display_name: kernelName } },
      cells: cells.map((cell) => ({ ...blank, ...(typeof cell === "string" ? { source: cell } : cell) })),
    };
    this.write("test.ipynb", JSON.stringify(notebook));
    await this.open("test.ipynb", { kernel });
  }

  /** The workspace that is in sight. */
  get workspace() {
    return new InspectorPage(this.page.locator(".hop-Workspace:visible"));
  }

  async activate(tab: string) {
    await this.page.locator("#jp-main-dock-panel").getByRole("tab", { name: tab }).click();
  }

  async closeTab(tab: string) {
    const node = this.page.locator("#jp-main-dock-panel").getByRole("tab", { name: tab });
    await node.locator(".lm-TabBar-tabCloseIcon").click();
  }

  /** Restarts the kernel of the first notebook, whichever tab is in front. */
  async restartKernel() {
    await this.page.evaluate(async () => {
      const { sessionContext } = [...window.jupyterapp.shell.widgets("main")].find(
        (tab) => tab.sessionContext,
      );
      await sessionContext.restartKernel();
      await sessionContext.session.kernel.requestKernelInfo();
    });
  }

  /** Loads the page anew, once JupyterLab has saved its state, and gives that state as text. */
  async reload() {
    const state = await this.page.evaluate(async () => {
      await window.jupyterapp.commands.execute("docmanager:save-all");
      // The workspace waits 0.3 s to save, and JupyterLab another 0.5 s.
      await new Promise((done) => setTimeout(done, 1500));
      return JSON.stringify(await window.jupyterapp.serviceManager.workspaces.fetch("default"));
    });
    await this.page.mainFrame().goto("/lab", { waitUntil: "domcontentloaded" });
    await this.page.waitForFunction(() => Boolean(window.galata?.app), null, { timeout: 60_000 });
    await this.page.evaluate(() => window.jupyterapp.restored.then(() => true));
    await this.page.locator("#jupyterlab-splash").waitFor({ state: "detached" });
    return state;
  }

  async setTheme(theme: "Light" | "Dark") {
    await this.page.evaluate(
      (theme) => window.jupyterapp.commands.execute("apputils:change-theme", { theme }),
      `JupyterLab ${theme}`,
    );
    await this.page.locator(`body[data-jp-theme-name="JupyterLab ${theme}"]`).waitFor({ state: "attached" });
    await this.page.locator("#jupyterlab-splash").waitFor({ state: "detached" });
  }

  /** Runs a cell to its end, and gives the inspector in its output. */
  async run(index: number) {
    await this.page.evaluate(async (index) => {
      window.jupyterapp.shell.currentWidget.content.activeCellIndex = index;
      await window.jupyterapp.commands.execute("notebook:run-cell");
    }, index);
    return this.show(index);
  }

  async show(index: number) {
    await this.page.evaluate(
      (index) => window.jupyterapp.shell.currentWidget.content.scrollToItem(index, "start"),
      index,
    );
    return new InspectorPage(this.cell(index).locator(".hop-Inspector"));
  }

  cell(index: number) {
    return this.page.locator(`.jp-Notebook:visible .jp-Cell[data-windowed-list-index="${index}"]`);
  }

  sources(): Promise<string[]> {
    return this.page.evaluate(() =>
      [...window.jupyterapp.shell.currentWidget.model.cells].map((cell) => cell.sharedModel.getSource()),
    );
  }

  scrollTop() {
    return this.page
      .locator(".jp-Notebook:visible .jp-WindowedPanel-outer")
      .evaluate((node) => node.scrollTop);
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async set(settings: Record<string, string>) {
    await this.page.evaluate(
      async ([id, settings]) => {
        const registry = await window.galata.getPlugin("@jupyterlab/apputils-extension:settings");
        await (await registry.load(id)).save(JSON.stringify(settings));
      },
      [PLUGIN_ID, settings] as const,
    );
  }
}

export const test = base.extend<{ lab: Lab }>({
  mockSettings: {
    ...galata.DEFAULT_SETTINGS,
    "@jupyterlab/apputils-extension:themes": {},
    [PLUGIN_ID]: { background: "none" },
  },
  // galata's own start gives up after 15 seconds, which a busy machine can need.
  autoGoto: false,
  context: async ({ context }, use) => {
    const outside: string[] = [];
    const errors: string[] = [];
    await context.route(
      ({ hostname }) => hostname !== "127.0.0.1",
      (route) => {
        outside.push(route.request().url());
        return route.abort();
      },
    );
    context.on("weberror", (event) => {
      const stack = event.error().stack ?? "";
      if (stack.includes("jupyterlab-hop-inspector")) errors.push(stack);
    });
    await use(context);
    expect(outside, "requests beyond loopback").toEqual([]);
    expect(errors, "uncaught errors in the extension").toEqual([]);
  },
  lab: async ({ page, tmpPath, navigationTimeout }, use) => {
    // galata would answer with 201, which JupyterLab takes for a restart that failed, and chokes on an interrupt's empty answer.
    await page.route(/\/api\/kernels\/[^/]+\/(restart|interrupt)/, (route) => route.continue());
    await page.mainFrame().goto("/lab?reset", { waitUntil: "domcontentloaded" });
    await page.locator(".jp-Launcher").waitFor({ timeout: navigationTimeout });
    await page.locator("#jupyterlab-splash").waitFor({ state: "detached" });
    // Reading `app` is what connects galata's helpers in the page to the application.
    await page.waitForFunction(() => Boolean(window.galata?.app));
    await use(new Lab(page, tmpPath));
  },
});

export { expect };
