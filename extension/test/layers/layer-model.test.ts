import { MemorySource } from "../../../kernel-lib/src/protocol/memory-source";
import { selectedRows } from "../../src/layers/selected-rows";
import { layerOf, numberedRows, settled, snapshotOf } from "../support";

test("sorting cycles, and Shift keeps the other keys in their places", () => {
  const layer = layerOf(["a:Integer", "b:Integer"], []);
  const after = (field: number, addKey: boolean) => {
    layer.cycleSort(field, addKey);
    return layer.view.sort.map((key) => `${key.field}${key.descending ? "↓" : "↑"}`).join(" ");
  };
  expect(after(0, false)).toBe("0↑");
  expect(after(1, true)).toBe("0↑ 1↑");
  expect(after(0, true)).toBe("0↓ 1↑");
  expect(after(1, false)).toBe("1↓");
  expect(after(1, false)).toBe("");
});

test("going back to the snapshot drops the selected rows that it lacks", () => {
  const layer = layerOf(["id:Integer"], numberedRows(3), 10);
  layer.useLiveSource(new MemorySource(snapshotOf(["id:Integer"], numberedRows(10))));
  layer.select([1, 7], "table");
  layer.useLiveSource(null);
  expect([[...layer.selection], layer.currentRow, layer.availableRows]).toEqual([[1], 1, 3]);
});

test("the summary follows the geometry field, and the selection stays", async () => {
  const layer = layerOf(["geomA:String", "geomB:String"], [["POINT(1 2)", "POINT(1"]]);
  layer.select([0], "table");
  layer.setGeometryField(1);
  await settled();
  expect(layer.summary?.counts).toMatchObject({ drawn: 0, malformed: 1 });
  expect(layer.currentRow).toBe(0);
});

test("selected rows come in the table's order, with those that a filter hides", async () => {
  const layer = layerOf(["name:String"], [["b"], [null], ["c"], ["a"], ["b"]]);
  layer.select([4, 1, 2, 0], "table");
  layer.updateView({ sort: [{ field: 0, descending: true }], search: "c" });
  expect((await selectedRows(layer)).map(({ row }) => row)).toEqual([2, 0, 4, 1]);
});
