import { WORLD_EDGE as EDGE } from "../../../kernel-lib/src/geometry/projection";
import { LayerSet } from "../../src/layers/layer-set";
import { layersIn, leadingLayer, nearestCopy, piecesOf, unionOf } from "../../src/map/frame";
import { pickRows } from "../../src/map/pick";
import { settled, snapshotOf } from "../support";

async function layersOf(...geometries: string[][]) {
  const layers = new LayerSet();
  for (const texts of geometries)
    layers.add(
      snapshotOf(
        ["geom:String"],
        texts.map((text) => [text]),
      ),
    );
  await settled();
  return layers;
}

test("a view across the antimeridian is asked for in two pieces", () => {
  const [west, east] = piecesOf([EDGE - 16, 0, EDGE + 32, 5], "world");
  expect(west).toEqual({ extent: [EDGE - 16, 0, EDGE, 5], shift: 0 });
  expect(east).toEqual({ extent: [-EDGE, 0, -EDGE + 32, 5], shift: 2 * EDGE });
  expect(piecesOf([0, 0, 1e9, 5], "plane")).toHaveLength(1);
});

test("extents on both sides of the antimeridian unite narrowly, next to the view", () => {
  const union = unionOf(
    [
      [EDGE - 16, 0, EDGE + 8, 1],
      [-EDGE, 0, -EDGE + 32, 2],
    ],
    "world",
  )!;
  expect(union[2] - union[0]).toBeCloseTo(48);
  expect(nearestCopy(union, -EDGE, "world")[0]).toBeCloseTo(-EDGE - 16);
});

test("the active layer decides between the world and its own coordinates", async () => {
  const layers = await layersOf(["SRID=4326;POINT(7 47)"], ["POINT(7 47)"]);
  const [placed, plain] = layers.all;
  expect(leadingLayer(layers)).toBe(placed);
  expect(layersIn("world", layers)).toEqual([placed]);
  layers.activate(plain);
  expect(leadingLayer(layers)).toBe(plain);
  plain.setStyle({ isVisible: false });
  expect(leadingLayer(layers)).toBe(placed);
});

test("a pick offers every layer's rows, and follows the filters", async () => {
  const { all } = await layersOf(["POLYGON((0 0,9 0,9 9,0 0))", "POINT(5 2)", "POINT(0 9)"], ["POINT(5 2)"]);
  const picked = async () =>
    (await pickRows([...all], [[4, 1, 6, 3]], "plane")).map(
      ({ layer, row }) => `${all.indexOf(layer)}:${row}`,
    );
  expect(await picked()).toEqual(["0:1", "0:0", "1:0"]);
  all[0].updateView({ filters: [{ field: all[0].geometryField!, operator: "contains", value: "polygon" }] });
  expect(await picked()).toEqual(["0:0", "1:0"]);
});

test("the point under the pointer comes before an earlier one beside it", async () => {
  const { all } = await layersOf(["POINT(5 0)", "POINT(0 0)"]);
  const hits = await pickRows(
    [...all],
    [
      [-3, -3, 3, 3],
      [-6, -6, 6, 6],
    ],
    "plane",
  );
  expect(hits.map(({ row }) => row)).toEqual([1, 0]);
});
