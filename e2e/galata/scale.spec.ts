import { deflateSync } from "node:zlib";
import type { LayerSource } from "../../kernel-lib/src/protocol/requests";
import { expect, test } from "./support/lab";
import { cellShowing, version1Result } from "./support/saved";

const ROW_COUNT = 100_000_000;

// No test can capture this many rows in time, so a source that computes them stands in for the kernel.
test("100 million rows scroll exactly, and their coverage is drawn and picked", async ({ lab, page }) => {
  const result = version1Result();
  result.layers.length = 1;
  result.layers[0].info.rowCount = ROW_COUNT;
  await lab.openNew([cellShowing(result)], { kernel: false });
  const inspector = await lab.show(0);
  await expect(inspector.origin).toContainText("8 of 100,000,000 rows");

  const cells = deflateSync(Uint8Array.of(0, 0xf0, 0, 0)).toString("base64");
  await page.evaluate(
    ({ total, cells }) => {
      const [output] = window.jupyterapp.shell.currentWidget.content.widgets[0].outputArea.widgets;
      const [layer] = output.widgets[1].widgets[0].layers.all;
      const values = (row: number) => [
        String(row + 1),
        `row ${row + 1}`,
        "SRID=2056;POINT(2600000 1200000)",
        null,
      ];
      const source: LayerSource = {
        page: async ({ offset, limit }) => ({
          total,
          rows: Array.from({ length: Math.min(limit, total - offset) }, (_, index) => ({
            row: offset + index,
            cells: values(offset + index),
          })),
        }),
        rows: async ({ rows }) => rows.map(values),
        position: async ({ row }) => row,
        geometry: layer.source.geometry,
        extent: async () => null,
        scene: async () => ({ shapes: [], coverage: { columns: 2, rows: 2, cells } }),
        pick: async () => [73_456_788],
      };
      layer.useLiveSource(source);
    },
    { total: ROW_COUNT, cells },
  );

  const { width, height } = (await inspector.map.boundingBox())!;
  await expect(async () => {
    const { x, y } = await inspector.drawn("features");
    expect(Math.hypot(x - width * 0.75, y - height * 0.25)).toBeLessThan(3);
  }).toPass();

  await inspector.map.click();
  await expect(inspector.selectedRows).toContainText("row 73456789");
  await expect(inspector.column(0).first()).toHaveText("73456784");
  await inspector.cell(73_456_788, 1).click();
  await page.mouse.wheel(0, 24);
  await expect(inspector.column(0).first()).toHaveText("73456785");

  await inspector.root.locator(".hop-Grid-scrollbar").evaluate((bar) => bar.scrollTo(0, bar.scrollHeight));
  const last = inspector.column(0).last();
  await expect(last).toHaveText("100000000");
  expect(await last.evaluate((cell) => cell.scrollWidth <= cell.clientWidth)).toBe(true);
  await page.keyboard.press("Control+a");
  await expect(inspector.root).toContainText("A selection holds at most 100,000 rows");
});
