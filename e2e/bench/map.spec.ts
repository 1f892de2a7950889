// What a map costs the browser at two sizes, and whether inspectors leak.
// Usage: npm run bench:browser
import type { Page } from "@playwright/test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { InspectorPage } from "../galata/support/inspector";
import { expect, test } from "../galata/support/lab";

const SIZES = (process.env.HOP_INSPECTOR_BENCH_ROWS ?? "1000000,10000000").split(",").map(Number);
const MOST_GROWTH = 1.5;
const ZOOM_STEPS = 10;
const CYCLES = 50;
const CACHE_FOLDER = process.env.HOP_INSPECTOR_CACHE!;

const shared = import("./support/map-scenes.mjs");

const codeToView = async (rowCount: number) =>
  (await shared).unmappedParcels(CACHE_FOLDER, process.env.HOP_INSPECTOR_BENCH_DATA, rowCount);

/** Gives what the page holds after a garbage collection. The heap includes the memory of typed arrays. */
async function gaugeOf(page: Page) {
  const session = await page.context().newCDPSession(page.mainFrame().page());
  return async () => {
    for (let round = 0; round < 3; round++) await session.send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await session.send("Runtime.getHeapUsage");
    const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
    return { heap: usedSize + backingStorageSize, nodes, listeners: jsEventListeners };
  };
}

async function settled({ root }: InspectorPage) {
  await root.evaluate(() => new Promise((done) => setTimeout(done, 300)));
  await expect(root.locator(".hop-Map")).toHaveAttribute("aria-busy", "false");
}

const megabytes = (bytes: number) => Number((bytes / 1e6).toFixed(2));
const figures: { overviewBytes: number; mostBytes: number; mostHeap: number }[] = [];

for (const rowCount of SIZES) {
  test(`a walk into a map of ${rowCount.toLocaleString("en-US")} polygons`, async ({ lab, page }, info) => {
    const view = await codeToView(rowCount);
    const log = new (await shared).SceneLog(page);
    await lab.openNew([
      `const first = ${view};\nfirst`,
      `await first.close();\n${view}`,
      "(await caches()).length",
    ]);
    await lab.run(2);
    const gauge = await gaugeOf(page);
    const empty = await gauge();

    const open = async (cell: number) => {
      const started = performance.now();
      await log.untilDrawn(page, () => lab.run(cell));
      const inspector = await (await lab.show(cell)).live();
      await settled(inspector);
      const { scenes } = log;
      const seconds = ({ at }: { at: number }) => ((at - started) / 1000).toFixed(1);
      console.log(
        `First scene after ${seconds(scenes[0])} s, last of ${scenes.length} after ${seconds(scenes.at(-1)!)} s.`,
      );
      return inspector;
    };
    await open(0);
    await page.evaluate(() => window.jupyterapp.commands.execute("notebook:clear-all-cell-outputs"));
    console.log("Opened again, with the kept index:");
    const inspector = await open(1);

    const steps = [{ bytes: log.scenes.at(-1).bytes, heap: (await gauge()).heap }];
    for (let step = 1; step <= ZOOM_STEPS; step++) {
      await inspector.map.screenshot({ path: info.outputPath(`zoom-${step - 1}.png`) });
      log.bytes = 0;
      await inspector.map.press("+");
      await expect.poll(() => log.bytes).toBeGreaterThan(0);
      await settled(inspector);
      steps.push({ bytes: log.bytes, heap: (await gauge()).heap });
    }
    console.table(
      steps.map(({ bytes, heap }) => ({
        "kB sent": Math.round(bytes / 1000),
        "heap MB": megabytes(heap),
        "above the empty notebook": megabytes(heap - empty.heap),
      })),
    );
    const most = (measure: "bytes" | "heap") => Math.max(...steps.map((step) => step[measure]));
    figures.push({ overviewBytes: steps[0].bytes, mostBytes: most("bytes"), mostHeap: most("heap") });
    const growth = Object.entries(figures.at(-1)!).map(
      ([name, value]) => [name, value / figures[0][name as "mostHeap"]] as const,
    );
    if (figures.length > 1) console.log("Growth:", Object.fromEntries(growth));
    for (const [name, ratio] of growth) expect(ratio, name).toBeLessThanOrEqual(MOST_GROWTH);
  });
}

// JupyterLab itself keeps every cell toolbar and some of every tab, so the same steps without inspectors are the control.
test(`opening and closing ${CYCLES} inspectors leaks nothing`, async ({ lab, page }) => {
  const rowCount = 50_000;
  await lab.openNew([
    `const shown = ${await codeToView(rowCount)};\nshown`,
    "await shown.close()",
    '"control"',
  ]);
  await page.getByRole("tab", { name: "Hop Caches" }).click();
  const item = page.getByRole("list", { name: `parcels-${rowCount}.hpl` }).getByRole("listitem");
  const use = async (inspector: InspectorPage) => {
    await inspector.live();
    await inspector.cell(1, 0).click();
    await settled(inspector);
    await inspector.map.evaluate((map) => void (window.maps ??= []).push(new WeakRef(map)));
  };
  const inCell = async (isControl: boolean) => {
    const inspector = await lab.run(isControl ? 2 : 0);
    if (!isControl) await use(inspector);
    await lab.run(1);
    await page.evaluate(() => window.jupyterapp.commands.execute("notebook:clear-all-cell-outputs"));
  };
  const openEmptyTab = () => {
    const { shell } = window.jupyterapp;
    const tab = new (Object.getPrototypeOf(shell.constructor))();
    Object.assign(tab.title, { label: "Inspector", closable: true });
    shell.add(Object.assign(tab, { id: "control" }), "main", { mode: "split-right" });
    // As a workspace does. The notebook's toolbar then makes new buttons, and keeps the old.
    Object.assign(tab.node, { tabIndex: 0 }).focus();
  };
  const inTab = async (isControl: boolean) => {
    await (isControl ? page.evaluate(openEmptyTab) : item.getByRole("button", { name: /^Source/ }).click());
    await (isControl ? page.waitForTimeout(500) : use(lab.workspace));
    await lab.closeTab("Inspector");
  };
  const gauge = await gaugeOf(page);
  const growthOver = async (cycles: number, isControl: boolean) => {
    const before = await gauge();
    for (let cycle = 0; cycle < cycles; cycle++) await (cycle % 2 ? inTab : inCell)(isControl);
    await page.waitForTimeout(2000);
    const { heap, nodes, listeners } = await gauge();
    return { heap: heap - before.heap, nodes: nodes - before.nodes, listeners: listeners - before.listeners };
  };
  // The first ones load code and fill caches.
  await growthOver(6, false);
  await page.evaluate(() => (window.maps = []));
  const [inspectors, control] = [await growthOver(CYCLES, false), await growthOver(CYCLES, true)];
  const maps = await page.evaluate(() => window.maps.filter((map) => map.deref()).length);
  console.table({ inspectors, control });
  console.log(`${maps} of ${CYCLES} maps are still in memory.`);

  await page.getByRole("button", { name: "Refresh the caches" }).click();
  await expect(item, "the lease").not.toContainText("open");
  const work = readdirSync(join(CACHE_FOLDER, "work"), { recursive: true, encoding: "utf8" });
  expect(
    work.filter((path) => /maps.[\da-f-]{36}$/.test(path)),
    "indexes",
  ).toEqual([]);
  expect(maps).toBe(0);
  expect(inspectors.nodes - control.nodes, "DOM nodes").toBeLessThan(CYCLES);
  expect(inspectors.listeners - control.listeners, "listeners").toBeLessThan(CYCLES);
  // Code that has run often is compiled, which takes some of the heap.
  expect((inspectors.heap - control.heap) / CYCLES, "heap for each inspector").toBeLessThan(100_000);
});
