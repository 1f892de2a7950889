import { RowPager } from "../../src/table/row-pager";
import { countingSource, layerOf, numberedRows, settled, slowSource } from "../support";

test("it fetches the last rows, and lets go of distant pages", async () => {
  const pager = new RowPager(layerOf(["id:Integer"], numberedRows(4037)));
  for (let position = 0; position < 4037; position += 100) {
    pager.want(position, Math.min(position + 99, 4036));
    await settled();
  }
  expect(pager.total).toBe(4037);
  expect(pager.rowAt(4036)).toEqual({ row: 4036, cells: ["4036"] });
  expect(pager.rowAt(0)).toBeUndefined();
});

test("a page that is scrolled past is aborted", () => {
  const layer = layerOf(["id:Integer"], numberedRows(1000));
  const { source, asked } = slowSource(layer.snapshot);
  layer.useLiveSource(source);
  new RowPager(layer).want(900, 910);
  expect(asked.map(({ offset, signal }) => [offset, signal?.aborted])).toEqual([
    [0, true],
    [800, false],
  ]);
});

test("a late answer for an earlier view is never shown", async () => {
  const layer = layerOf(["id:Integer"], numberedRows(5));
  const { source, asked } = slowSource(layer.snapshot);
  layer.useLiveSource(source);
  const pager = new RowPager(layer);
  layer.updateView({ sort: [{ field: 0, descending: true }] });
  expect(pager.isStale && pager.isBusy).toBe(true);
  asked[1].release();
  await settled();
  asked[0].release();
  await settled();
  expect(pager.rowAt(0)?.cells).toEqual(["4"]);
  expect(pager.isStale || pager.isBusy).toBe(false);
});

test("a failed query shows its error and none of the earlier view's rows", async () => {
  const layer = layerOf(["id:Integer"], numberedRows(5));
  const pager = new RowPager(layer);
  await settled();
  layer.updateView({ filters: [{ field: 0, operator: "eq", value: "x" }] });
  await settled();
  expect(pager.error).toContain('"x" does not fit');
  expect(pager.rowAt(0)).toBeUndefined();
  layer.updateView({ filters: [] });
  await settled();
  expect([pager.error, pager.total]).toEqual([null, 5]);
});

test("the first rows show while the view is counted, and the count then stays", async () => {
  const layer = layerOf(["id:Integer"], numberedRows(1000));
  const { source, finishCounting } = countingSource(layer.snapshot);
  layer.useLiveSource(source);
  const pager = new RowPager(layer);
  await settled();
  expect([pager.rowAt(199)?.row, pager.total, pager.count, pager.isCounting]).toEqual([199, 200, null, true]);
  finishCounting();
  await settled();
  pager.want(200, 210);
  await settled();
  expect([pager.rowAt(200)?.row, pager.total, pager.count, pager.isCounting]).toEqual([
    200,
    1000,
    1000,
    false,
  ]);
});
