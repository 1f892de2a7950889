import { layerColours } from "../../../kernel-lib/src/protocol/layer-colours";
import { LayerSet } from "../../src/layers/layer-set";
import { restoreLayerState, saveLayerState } from "../../src/layers/layer-state";
import { layerOf, settled, snapshotOf } from "../support";

const FIELDS = ["name:String", "geomA:String", "geomB:String"];
const ROWS = [
  ["Anna", "POINT(1 1)", "POINT(2 2)"],
  ["Bert", "POINT(5 5)", null],
];

test("layers move, and the neighbour takes over from a removed one, whose colour is free again", () => {
  const layers = new LayerSet();
  const [a, b, c] = [1, 2, 3].map(() => layers.add(snapshotOf(FIELDS, ROWS)));
  layers.move(a, 99);
  expect(layers.all).toEqual([b, c, a]);
  layers.remove(a);
  expect([a.isDisposed, layers.active === c]).toEqual([true, true]);
  expect(layers.add(snapshotOf(FIELDS, ROWS), 0).colour).toBe(a.colour);
  layers.dispose();
  expect(b.isDisposed).toBe(true);
});

test("the widget and the static map give the same colours, and a finding its own", () => {
  const snapshots = [1, 2, 3].map(() => snapshotOf(FIELDS, ROWS));
  snapshots[0].info.tone = "removed";
  const layers = new LayerSet();
  expect(snapshots.map((snapshot) => layers.add(snapshot).colour)).toEqual(layerColours(snapshots));
  expect(layerColours(snapshots)).toEqual(["#dc3d43", "#1f83d6", "#e0602a"]);
});

test("the table's mode narrows the table and never the map", async () => {
  const layer = layerOf(FIELDS, ROWS);
  const shown = async () =>
    (await layer.source.page({ view: layer.tableView, offset: 0, limit: 9 })).rows.map(({ row }) => row);
  layer.select([1], "map");
  layer.setTableMode("selected");
  expect(await shown()).toEqual([1]);
  layer.setTableMode("inView");
  expect(await shown()).toEqual([]);
  layer.setMapExtent([0, 0, 2, 2]);
  expect(await shown()).toEqual([0]);
  expect(layer.mapView).toEqual({ sort: [], filters: [], search: "" });
});

test("a state survives JSON, holds no values, and leaves positions out for other fields", async () => {
  const layer = layerOf(FIELDS, ROWS);
  layer.setStyle({ opacity: 0.4, isVisible: false });
  layer.setColourField(0);
  layer.setGeometryField(2);
  layer.cycleSort(0, false);
  layer.setHiddenColumns([1]);
  layer.columnWidths.set(0, 80);
  await settled();
  const text = JSON.stringify(saveLayerState(layer));
  expect(text).not.toMatch(/anna/i);

  const [same, other] = [layerOf(FIELDS, ROWS), layerOf(["geom:String"], [])];
  for (const target of [same, other]) restoreLayerState(target, JSON.parse(text));
  await settled();
  expect(saveLayerState(same)).toEqual(saveLayerState(layer));
  expect(same.colourBy?.classes.map(({ label }) => label)).toEqual(["Anna", "Bert"]);
  expect(saveLayerState(other)).toMatchObject({
    style: { opacity: 0.4 },
    colourField: null,
    view: { sort: [] },
  });
});
