import { RowPager } from "../../src/table/row-pager";
import { RowSelector } from "../../src/table/row-selector";
import { countingSource, layerOf, numberedRows, settled, trans } from "../support";

async function selectorOn(rowCount: number) {
  const layer = layerOf(["id:Integer"], numberedRows(rowCount));
  layer.updateView({ sort: [{ field: 0, descending: true }] });
  const report = jest.fn();
  const selector = new RowSelector(layer, new RowPager(layer), trans, report);
  await settled();
  return { layer, selector, report };
}

test("a range holds the rows at those positions, also beyond the fetched pages", async () => {
  const { layer, selector } = await selectorOn(2037);
  selector.selectOne(1);
  selector.extendTo(1200);
  await settled();
  expect(layer.selection.size).toBe(1200);
  expect([Math.max(...layer.selection), layer.currentRow]).toEqual([2035, 836]);
});

test("toggling adds and removes single rows", async () => {
  const { layer, selector } = await selectorOn(5);
  for (const position of [0, 2, 4, 4]) selector.toggle(position);
  expect([[...layer.selection], layer.currentRow]).toEqual([[4, 2], 2]);
});

test("a range past the limit is refused, and the selection stays", async () => {
  const { layer, selector, report } = await selectorOn(100_001);
  selector.selectOne(0);
  selector.selectAll();
  await settled();
  expect(report).toHaveBeenCalledWith(expect.stringContaining("at most 100,000 rows"));
  expect([...layer.selection]).toEqual([100_000]);
});

test("selecting all waits for the count, and takes more than the rows found first", async () => {
  const layer = layerOf(["id:Integer"], numberedRows(1000));
  const { source, finishCounting } = countingSource(layer.snapshot);
  layer.useLiveSource(source);
  const selector = new RowSelector(layer, new RowPager(layer), trans, jest.fn());
  await settled();
  selector.selectAll();
  await settled();
  expect(layer.selection.size).toBe(0);
  finishCounting();
  await settled();
  expect(layer.selection.size).toBe(1000);
});
