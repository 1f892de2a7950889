import type { LayerSnapshot } from "../../kernel-lib/src/protocol/result";
import { readSavedResult } from "../src/saved-result";
import { snapshotOf, trans } from "./support";

function savedResult() {
  const status = { ending: "completed", held: [], written: [], notes: [], seconds: 1 };
  const layers = [snapshotOf(["id:Integer", "day:Date"], [["1", 0]])];
  return { version: 1, pipeline: "test.hpl", status, layers };
}

test("a whole output is read as it is", () => {
  expect(readSavedResult(savedResult(), trans)).toEqual(savedResult());
});

test("a newer format asks for an update, whatever else it holds", () => {
  expect(() => readSavedResult({ version: 2 }, trans)).toThrow(/newer Hop Inspector.*format 2/);
});

test.each([null, "text", [], {}])("%j is a damaged output", (data) => {
  expect(() => readSavedResult(data, trans)).toThrow("damaged");
});

test.each<[string, (layer: LayerSnapshot) => void]>([
  ["rows.0", (layer) => layer.rows[0].pop()],
  ["rows.0", (layer) => (layer.rows[0][0] = "one")],
  ["rows.0", (layer) => (layer.rows[0][1] = 1e99)],
  ["info.timeZone", (layer) => (layer.info.timeZone = "Mars/Olympus")],
  ["info.capturedAt", (layer) => (layer.info.capturedAt = "yesterday")],
  ["info.geometryFields", (layer) => (layer.info.geometryFields = [2])],
  ["info.rowCount", (layer) => (layer.info.rowCount = 0)],
  ["info.fields.1.type", (layer) => Object.assign(layer.info.fields[1], { type: "Colour" })],
])("damage at %s is named", (path, damage) => {
  const data = savedResult();
  damage(data.layers[0]);
  expect(() => readSavedResult(data, trans)).toThrow(`damaged at “layers.0.${path}”`);
});
