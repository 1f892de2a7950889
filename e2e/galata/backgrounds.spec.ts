import type { CDPSession } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { InspectorPage } from "./support/inspector";
import { expect, PLUGIN_ID, PROJECT, test as base } from "./support/lab";
import { gridPipeline, inspectCell } from "./support/pipelines";

/** What mapproxy/mapproxy.yaml paints black. */
const SQUARE =
  "SRID=2056;POLYGON((2590000 1190000,2610000 1190000,2610000 1210000,2590000 1210000,2590000 1190000))";

const test = base.extend<{ mapProxy: string }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  mapProxy: async ({}, use) => {
    const python = join(PROJECT, ".venv", process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
    const server = spawn(python, ["-B", join(__dirname, "mapproxy/serve.py")], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    const [port] = await once(server.stdout, "data");
    await use(`http://127.0.0.1:${Number(port)}`);
    server.stdin.end();
  },
});

/** The edges of what the tiles paint dark, in CSS pixels. Scripts may not read a canvas with foreign tiles. */
async function darkEdges({ map }: InspectorPage, devTools: CDPSession) {
  const content =
    ".hop-Map-stage > :not(.hop-Map-target), .hop-Map-features, .hop-Map-scale { opacity: 0 !important }";
  const style = await map.page().addStyleTag({ content });
  // Playwright's own screenshot would undo an emulated density.
  const clip = { ...(await map.boundingBox())!, scale: 1 / (await map.evaluate(() => devicePixelRatio)) };
  const { data: picture } = await devTools.send("Page.captureScreenshot", { clip });
  await style.evaluate((node: Element) => node.remove());
  return map.evaluate(async (_map, base64) => {
    const image = await createImageBitmap(
      new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]),
    );
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d")!;
    context.drawImage(image, 0, 0);
    const { data, width } = context.getImageData(0, 0, image.width, image.height);
    let edges = [Infinity, Infinity, -Infinity, -Infinity];
    for (let pixel = 0; pixel * 4 < data.length; pixel++) {
      if (data[pixel * 4 + 2] > 100) continue;
      const [x, y] = [pixel % width, Math.floor(pixel / width)];
      edges = [Math.min(edges[0], x), Math.min(edges[1], y), Math.max(edges[2], x), Math.max(edges[3], y)];
    }
    return edges;
  }, picture);
}

test("backgrounds lie under the features, are sharp, and fail quietly", async ({ mapProxy, lab, page }) => {
  lab.write("square.hpl", gridPipeline(["geometry:String"], [[SQUARE]]));
  await lab.openNew([inspectCell("square.hpl")]);
  const inspector = await (await lab.run(0)).live();
  const attribution = inspector.root.locator(".hop-Map-attribution");
  const tiles = inspector.root.locator(".hop-Map-tiles canvas");
  const { x, y, width, height } = await inspector.drawn("features");
  // Half of the feature's line lies outside it.
  const [across, down] = [width / 2 - 1, height / 2 - 1];
  const outline = [x - across, y - down, x + across, y + down];

  const devTools = await page.context().newCDPSession(page.mainFrame().page());
  const requests: string[] = [];
  page.on("request", (request) => request.resourceType() === "image" && requests.push(request.url()));
  /** Gives the addresses of the tiles, once they lie within 3 pixels of the feature. */
  async function showsSquare(settings: Record<string, unknown>) {
    await lab.set({ background: "none" });
    await expect(tiles).toHaveCount(0);
    requests.length = 0;
    await lab.set(settings as Record<string, string>);
    await expect
      .poll(
        async () =>
          Math.max(
            ...(await darkEdges(inspector, devTools)).map((edge, side) => Math.abs(edge - outline[side])),
          ),
        { intervals: [150] },
      )
      .toBeLessThan(3);
    await expect(inspector.root.locator(".hop-Map-notes")).toHaveText("");
    return requests.filter((url) => url.startsWith(mapProxy));
  }
  const levelOf = (urls: string[]) => Number(/\/(\d+)\/\d+\/\d+\.png/.exec(urls[0])![1]);
  const wmts = {
    background: "wmts",
    wmtsUrl: `${mapProxy}/wmts/1.0.0/WMTSCapabilities.xml`,
    wmtsLayer: "square",
  };
  const lv95 = { ...wmts, wmtsMatrixSet: "lv95" };
  const wms = {
    background: "wms",
    wmsUrl: `${mapProxy}/service?service=WMS&request=GetCapabilities`,
    wmsLayers: "square",
  };
  const xyz = { background: "xyz", xyzUrl: `${mapProxy}/wmts/square/mercator/{z}/{x}/{y}.png` };
  const levels = { lv95: 0, xyz: 0 };

  await test.step("WMTS in Mercator, in LV95, and in systems that put north first", async () => {
    expect((await showsSquare(wmts))[0]).toContain("/mercator/");
    await expect(attribution).toHaveText("<i>Surveyors</i>");
    levels.lv95 = levelOf(await showsSquare(lv95));
    const byParameters = { ...wmts, wmtsUrl: `${mapProxy}/service`, wmtsLayer: "Black square" };
    expect((await showsSquare({ ...byParameters, wmtsMatrixSet: "laea" }))[0]).toContain(
      "tilematrixset=laea",
    );
    await showsSquare({ ...wmts, wmtsMatrixSet: "degrees" });
  });

  await test.step("WMS and XYZ", async () => {
    expect((await showsSquare(wms))[0]).toMatch(/WIDTH=512.*CRS=EPSG%3A3857/);
    expect((await showsSquare({ ...wms, wmsCrs: 2056 }))[0]).toContain("SRS=EPSG%3A2056");
    levels.xyz = levelOf(await showsSquare({ ...xyz, xyzAttribution: "<img src=x onerror=alert(1)>" }));
    await expect(attribution).toHaveText("<img src=x onerror=alert(1)>");
    await inspector.button("Background map").click();
    await expect(tiles).toHaveCount(0);
    await expect(attribution).toHaveText("");
    await inspector.button("Background map").click();
  });

  await test.step("a wrong setting is named", async () => {
    const cases = [
      [{ ...wmts, wmtsLayer: "" }, "Name one of the WMTS's layers in the settings: square, twin."],
      [{ ...wmts, wmtsMatrixSet: "2056" }, "matrix sets in the settings: lv95, mercator, laea, degrees."],
      [{ ...wmts, wmtsUrl: wms.wmsUrl }, "does not lead to the capabilities of a WMTS"],
      [{ ...wms, wmsLayers: "absent" }, "The background map is unavailable."],
      [{ ...xyz, xyzUrl: mapProxy }, "needs {z}, {x} and {y}"],
    ] as const;
    for (const [settings, message] of cases) {
      await lab.set(settings);
      await expect(inspector.mapStatus).toContainText(message);
    }
  });

  await test.step("the default services, from a stand-in that fails, falls silent and recovers", async () => {
    const body = await page.screenshot({ clip: { x: 0, y: 0, width: 256, height: 256 } });
    let status: number | null = 503;
    await page.route(/^https:\/\/(wmts\.geo\.admin\.ch|tile\.openstreetmap\.org)\//, (route) =>
      status === null
        ? undefined
        : route.fulfill({ status, contentType: "image/png", body: status === 200 ? body : "" }),
    );
    await lab.set({ background: "auto" });
    await expect(inspector.mapStatus).toContainText("The background map is unavailable.");
    await inspector.map.click({ position: { x, y } });
    await expect(inspector.selectedRows).toHaveCount(1);
    await inspector.button("Clear the selection").click();

    // More tiles stay unanswered than a map loads at once.
    status = null;
    for (const before = requests.length; requests.length < before + 20;) {
      const asked = page.waitForRequest(/geo\.admin\.ch/);
      await inspector.button("Refresh the map").click();
      await asked;
    }
    status = 200;
    await inspector.button("Refresh the map").click();
    await expect(attribution).toHaveText("© swisstopo");
    await expect(inspector.mapStatus).not.toContainText("unavailable");
    expect(requests.at(-1)).toMatch(
      /1\.0\.0\/ch\.swisstopo\.pixelkarte-grau\/default\/current\/3857\/1\d\/\d+\/\d+\.jpeg$/,
    );
    for (let step = 0; step < 6; step++) await inspector.button("Zoom out").click();
    await expect(attribution).toHaveText("© OpenStreetMap contributors");
    await inspector.button("Zoom to extent").click();
  });

  await test.step("on a dense screen, canvases and tiles have twice the pixels", async () => {
    await devTools.send("Emulation.setDeviceMetricsOverride", {
      // Chromium tells the page of an emulated density only along with a new size.
      width: page.viewportSize()!.width,
      height: page.viewportSize()!.height + 1,
      deviceScaleFactor: 2,
      mobile: false,
    });
    const density = (canvas: HTMLCanvasElement) => canvas.width / canvas.getBoundingClientRect().width;
    await expect
      .poll(() => inspector.root.locator(".hop-Map-features canvas").first().evaluate(density))
      .toBeCloseTo(2, 1);
    expect(levelOf(await showsSquare(xyz))).toBe(levels.xyz + 1);
    expect(await tiles.evaluate(density)).toBeGreaterThan(1.4);
    expect(levelOf(await showsSquare(lv95))).toBe(levels.lv95 + 1);
    expect((await showsSquare(wms))[0]).toContain("WIDTH=1024");
  });
});

test.describe("with no snapshot and a sample of 3", () => {
  // galata's watch on kernels gives a restart the wrong status.
  test.use({
    kernels: null,
    mockSettings: { [PLUGIN_ID]: { background: "none", snapshotRows: 0, sampleSize: 3 } },
  });

  test("a kernel's first cell saves no row, and the settings editor changes that", async ({ lab, page }) => {
    const lines = [1, 2, 3, 4, 5].map((id) => [`private-${id}`, `SRID=2056;POINT(260000${id} 1200000)`]);
    lab.write("private.hpl", gridPipeline(["name:String", "geometry:String"], lines));
    await lab.openNew([inspectCell("private.hpl")]);
    const saved = async () => {
      await page.evaluate(() => window.jupyterapp.shell.currentWidget.context.save());
      return readFileSync(join(lab.folder, "test.ipynb"), "utf8");
    };
    // The cell is sent before the new kernel has said anything.
    await page.evaluate(async () => {
      const { session } = window.jupyterapp.shell.currentWidget.sessionContext;
      const restarting = session.kernel.restart();
      await Promise.resolve();
      await Promise.all([window.jupyterapp.commands.execute("notebook:run-cell"), restarting]);
    });
    const inspector = await (await lab.show(0)).live();
    await expect(inspector.column(0)).toHaveText(["private-1", "private-2", "private-3"]);
    await inspector.drawn("features");
    expect(await saved()).toContain("first 3 of 5 rows");
    expect(await saved()).not.toMatch(/private-\d|260000\d|<svg/);

    await inspector.map.click({ button: "right" });
    await page.getByRole("menuitem", { name: "Hop Inspector settings…" }).click();
    await page.locator(".jp-PluginList-entry", { hasText: "Hop Inspector" }).click();
    await page.locator('input[id$="_sampleSize"]').fill("4");
    await page.locator('input[id$="_snapshotRows"]').fill("2");
    await expect
      .poll(() =>
        page.evaluate(async (id) => {
          const registry = await window.galata.getPlugin("@jupyterlab/apputils-extension:settings");
          return (await registry.load(id)).user;
        }, PLUGIN_ID),
      )
      .toMatchObject({ sampleSize: 4, snapshotRows: 2 });
    await page.activity.activateTab("test.ipynb");
    await expect((await (await lab.run(0)).live()).counts).toHaveText("4 rows");
    expect([...new Set((await saved()).match(/private-\d/g))]).toEqual(["private-1", "private-2"]);
  });
});
