import { expectAccessible } from "./support/axe";
import { expect, test } from "./support/lab";
import { gridPipeline, inspectCell, latticePipeline } from "./support/pipelines";

const MARKUP = '<img src="x" onerror="window.wasMarkup = true">';

test.use({ timezoneId: "America/Los_Angeles" });

test("values are exact, whole, and only ever text", async ({ lab, page }) => {
  const long = "0123456789".repeat(2000);
  const fields = ["id:Integer", `${MARKUP}:String`, "day:Date:yyyy-MM-dd"];
  const lines = [
    ["9007199254740993", MARKUP, "2024-03-31"],
    ["-2", long, null],
    ["3", "=1+1", null],
  ];
  lab.write("values.hpl", gridPipeline(fields, lines));
  const names = Array.from({ length: 1000 }, (_, column) => `c${column}`);
  lab.write(
    "wide.hpl",
    gridPipeline(
      names.map((name) => `${name}:String`),
      [names.map((name) => `in ${name}`), names.map((name) => `under ${name}`)],
    ),
  );
  lab.write("empty.hpl", gridPipeline(["id:Integer", "name:String"], []));
  const features = [null, "", "null"].map((name) => ({
    type: "Feature",
    geometry: null,
    properties: { name },
  }));
  lab.write("absent.geojson", JSON.stringify({ type: "FeatureCollection", features }));
  await lab.openNew([
    inspectCell("values.hpl", '"Source"', '{ timeZone: "Europe/Zurich" }'),
    inspectCell("wide.hpl"),
    inspectCell("empty.hpl"),
    'inspect("absent.geojson")',
  ]);
  const inspector = await (await lab.run(0)).live();

  await expect(inspector.cell(0, 0)).toHaveText("9007199254740993");
  await expect(inspector.cell(0, 0)).toHaveCSS("text-align", "right");
  await expect(inspector.cell(0, 2)).toContainText("2024-03-31");
  await expect(inspector.root).toContainText("Times in Europe/Zurich");
  await expect(inspector.map).toHaveCount(0);

  await test.step("markup", async () => {
    await inspector.cell(0, 1).click();
    await inspector.filter(MARKUP, "≠", `${MARKUP}!`);
    await expect(inspector.cell(0, 1)).toHaveText(MARKUP);
    await expect(inspector.fact(MARKUP)).toHaveText(MARKUP);
    await expect(inspector.root.locator("img")).toHaveCount(0);
    expect(await page.evaluate(() => "wasMarkup" in window)).toBe(false);
    const widths = await Promise.all([inspector.root, inspector.grid].map((part) => part.boundingBox()));
    expect(widths[0]!.width - widths[1]!.width).toBeLessThan(20);
  });

  await test.step("copy", async () => {
    await inspector.cell(1, 1).click();
    expect((await inspector.cell(1, 1).innerText()).length).toBeLessThan(200);
    await inspector.cell(2, 1).click({ modifiers: ["Shift"] });
    await page.keyboard.press("Control+c");
    await expect(inspector.root).toContainText("Copied 2 rows");
    expect(await lab.clipboard()).toBe(`id\t${MARKUP}\tday\n-2\t${long}\t\n3\t'=1+1\t`);
  });

  await test.step("the table's keys are not the notebook's commands", async () => {
    for (const key of ["x", "d", "d", "m", "ArrowUp", "ArrowUp", "ArrowUp", "Enter"])
      await page.keyboard.press(key);
    await expect(inspector.column(1).last()).toHaveText("=1+1");
    await expect(inspector.grid.getByRole("columnheader").nth(2)).toHaveAttribute("aria-sort", "ascending");
    expect(await lab.sources()).toHaveLength(4);
  });

  await test.step("a column is resized by its edge", async () => {
    const before = (await inspector.header("id").boundingBox())!;
    await page.mouse.move(before.x + before.width - 3, before.y + 10);
    await page.mouse.down();
    await page.mouse.move(before.x + before.width + 57, before.y + 10);
    await page.mouse.up();
    await expect(inspector.cell(0, 0)).toHaveCSS("width", `${before.width + 60}px`);
    await expect(inspector.header("id")).not.toHaveAttribute("aria-sort");
  });

  await test.step("1,000 columns", async () => {
    const wide = await (await lab.run(1)).live();
    await wide.cell(0, 0).click();
    await page.keyboard.press("End");
    await expect(wide.cell(0, 999)).toHaveText("in c999");
    await expect(wide.cell(0, 999)).toBeInViewport();
    expect(await wide.grid.getByRole("gridcell").count()).toBeLessThan(60);

    await page.keyboard.press("Control+g");
    await page.keyboard.type("c50");
    await expectAccessible(wide.root.getByRole("dialog"));
    await page.keyboard.press("Enter");
    await expect(wide.cell(1, 50)).toHaveText("under c50");
    await expect(wide.cell(1, 50)).toBeInViewport({ ratio: 0.9 });
    await page.keyboard.press("Shift+F10");
    await page.getByRole("menuitem", { name: "Hide Column" }).click();
    await expect(wide.header("c50")).toHaveCount(0);
    await expect(wide.grid).toBeFocused();
    await page.keyboard.press("ArrowLeft");
    await expect(wide.grid.locator(".hop-mod-cursor")).toContainText("c49");

    await wide.button(/^Columns/).click();
    await page.keyboard.type("c77");
    await wide.button("Show only these").click();
    for (const key of ["Shift+Tab", "Shift+Tab", "ArrowDown", "Space", "Escape"])
      await page.keyboard.press(key);
    await expect(wide.button(/^Columns/)).toContainText("10 of 1,000");
    await expect(wide.row(0).getByRole("gridcell").nth(1)).toHaveText("in c771");
    await wide.cell(1, 77).click({ button: "right" });
    await page.getByRole("menuitem", { name: "Filter by This Value…" }).click();
    await page.keyboard.press("Enter");
    await expect(wide.counts).toHaveText("1 of 2 rows · 1 selected");
    await wide.cell(0, 77).click();
    await page.keyboard.press("Control+c");
    await expect(wide.root).toContainText("Copied 1 row");
    expect(await lab.clipboard()).toMatch(/^c77(\tc77[1-9]){9}\nunder c77(\tunder c77[1-9]){9}$/);
  });

  await test.step("null, the empty string and the text null look different", async () => {
    const absent = await (await lab.run(3)).live();
    await expect(absent.column(0)).toHaveText(["null", "“”", "null"]);
    await expect(absent.column(0).locator(".hop-Absent")).toHaveText(["null", "“”"]);
  });

  await test.step("an empty stream keeps its fields", async () => {
    const empty = await lab.run(2);
    await expect(empty.header("name")).toContainText("String");
    await expect(empty.root).toContainText("No rows were captured");
  });
});

test("2,037 rows page to the last, leave the wheel to the notebook, and survive a restart", async ({
  lab,
  page,
}) => {
  lab.write("lattice.hpl", latticePipeline(2037));
  await lab.openNew([
    `const result = await ${inspectCell("lattice.hpl", '"Source", { size: 5000 }')};\nresult`,
    "\n".repeat(60),
    "await result.layers[0].selection()",
  ]);
  const inspector = await (await lab.run(0)).live();
  await expect(inspector.counts).toHaveText("2,037 rows");
  const whole = await inspector.drawn("features");

  await test.step("the wheel scrolls the notebook until the map or table has the focus", async () => {
    for (const part of [inspector.map, inspector.grid]) {
      await part.hover();
      const before = await lab.scrollTop();
      await page.mouse.wheel(0, 24);
      await expect.poll(() => lab.scrollTop()).toBe(before + 24);
    }
    await expect(inspector.column(0).first()).toHaveText("1");
    expect(await inspector.drawn("features")).toEqual(whole);

    const resting = await lab.scrollTop();
    await inspector.map.hover();
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, 300);
    await page.keyboard.up("Control");
    await expect.poll(async () => (await inspector.ink("features")).width).toBeLessThan(whole.width * 0.9);
    await inspector.cell(0, 0).click();
    await page.mouse.wheel(0, 240);
    await expect(inspector.column(0).first()).toHaveText("11");
    expect(await lab.scrollTop()).toBe(resting);
  });

  await test.step("the scrollbar reaches the last row, and there the wheel is the notebook's again", async () => {
    await inspector.root.locator(".hop-Grid-scrollbar").evaluate((bar) => bar.scrollTo(0, bar.scrollHeight));
    await inspector.cell(2036, 1).click();
    await expect(inspector.fact("name")).toHaveText("point 2037");
    const before = await lab.scrollTop();
    await page.mouse.wheel(0, 24);
    await expect.poll(() => lab.scrollTop()).toBe(before + 24);
  });

  await test.step("only the selected rows, or those in view", async () => {
    const mode = inspector.root.getByLabel("Rows in the table");
    await inspector.cell(2034, 1).click({ modifiers: ["Shift"] });
    await mode.selectOption("Selected only");
    await expect(inspector.column(0)).toHaveText(["2035", "2036", "2037"]);
    await inspector.cell(1, 1).click();
    await expect(inspector.fact("name")).toHaveText("point 2036");
    await page.keyboard.press("Space");
    await expect(inspector.column(0)).toHaveText(["2035", "2037"]);
    await inspector.search.fill("t 2037");
    await expect(inspector.counts).toHaveText("1 of 2,037 rows · 2 selected, of which 1 match");

    await inspector.button("Zoom to selection").click();
    await mode.selectOption("In view");
    await expect(inspector.counts).toHaveText("1 of 2,037 rows · 1 in view · 2 selected");
    await inspector.cell(0, 1).click();
    await expect(inspector.fact("name")).toHaveText("point 2037");
    await inspector.button("Show all").click();
    await expect(inspector.counts).toHaveText("2,037 rows · 1 selected");
  });

  await test.step("the kernel knows the selection", async () => {
    await lab.run(2);
    await expect(lab.cell(2).locator(".jp-OutputArea")).toContainText("point 2037");
    await lab.show(0);
  });

  await test.step("a view's first rows show while it is counted, and Ctrl+End waits for its last", async () => {
    const finishCounting = await page.evaluateHandle(() => {
      const [output] = window.jupyterapp.shell.currentWidget.content.widgets[0].outputArea.widgets.slice(-1);
      const [layer] = output.widgets[1].widgets[0].layers.all;
      const { source } = layer;
      const { promise, resolve } = Promise.withResolvers<void>();
      // So few rows are counted too soon to see it, so all but the table's first page waits.
      const held = Object.entries(source).map(([method, ask]) => [
        method,
        async (request, signal) => {
          if (request.view?.search && !request.provisional) await promise;
          return ask(request, signal);
        },
      ]);
      layer.useLiveSource(Object.fromEntries(held));
      return resolve;
    });
    await inspector.search.fill("point 1");
    await expect(inspector.counts).toHaveText("At least 200 of 2,037 rows · 1 selected · counting…");
    await expect(inspector.grid).toHaveAttribute("aria-rowcount", "-1");
    await inspector.cell(1, 1).click();
    await expect(inspector.fact("name")).toHaveText("point 10");
    await page.keyboard.press("Control+End");
    await finishCounting.evaluate((finish) => finish());
    await expect(inspector.counts).toHaveText("1,111 of 2,037 rows · 1 selected");
    await expect(inspector.fact("name")).toHaveText("point 1999");
    await expect(inspector.column(0).last()).toHaveText("1999");
    await inspector.button("Show all").click();
  });

  await test.step("a restart leaves the snapshot, and running the cell brings all rows back", async () => {
    await lab.restartKernel();
    await expect(inspector.origin).toContainText("Snapshot only: 1,000 of 2,037 rows");
    await expect(inspector.counts).toHaveText("1,000 rows");
    await inspector.search.fill("point 99");
    await expect(inspector.counts).toHaveText("11 of 1,000 rows");
    await (await lab.run(0)).live();
    await expect(inspector.counts).toHaveText("2,037 rows");
  });
});
