import { keyOfRow } from "../../../src/analysis/lineage/row-key";
import { DUMMY, SAVE } from "../../support/jobs";
import { folderWith, grid } from "../../support/pipelines";
import { comparison, filterOn, lookupIn, objectsOf, recordLayer, traceOf } from "./support";

const pipeline = {
  transforms: {
    Names: grid(["id:Integer", "code", "label"], [[1, "BE", "Bern"]]),
    Source: grid(
      ["id:Integer", "canton", "geom:Geometry"],
      [
        [1, " BE", "LINESTRING (0 0, 2 0)"],
        [2, "XX", null],
      ],
    ),
    Trim: { type: "StringOperations", fields: { field: { in_stream_name: "canton", trim_type: "both" } } },
    Lookup: lookupIn("Names", "canton", "code", "label"),
    Found: filterOn(comparison("label", "IS NOT NULL")),
    Centre: { type: "GEOMETRY_OPERATION_TRANSFORM", operationId: "centroid", outputMode: "REPLACE" },
    Rename: {
      type: "SelectValues",
      fields: { remove: { name: "canton" }, meta: { name: "id", rename: "nr" } },
    },
    Save: SAVE,
  },
  hops: ["Source > Trim > Lookup > Found > Centre > Rename > Save", "Names > Lookup"],
};

test("a row shows at every step, with what changed and its geometry before and after", async () => {
  const { steps, layers, notes } = await traceOf(pipeline, { id: 1 });
  expect(steps.map(({ transform, changes, ending }) => [transform, changes, ending])).toEqual([
    ["Source", "", undefined],
    ["Trim", 'canton: " BE" → "BE"', undefined],
    ["Lookup", 'new label = "Bern"', undefined],
    ["Found", "", undefined],
    ["Centre", "geom: LINESTRING (0 0, 2 0) → POINT (1 0)", undefined],
    ["Rename", "id renamed to nr; canton removed", undefined],
    ["Save", "", "unchecked"],
  ]);
  const [after, before] = [await objectsOf(layers[0]), await objectsOf(layers[1])];
  expect(after.map((row) => String(row.trace_geometry).split(" ")[0])).toEqual([
    ...Array(4).fill("LINESTRING"),
    ...Array(3).fill("POINT"),
  ]);
  expect(before.map((row) => [row.trace_at, String(row.trace_geometry)])).toEqual([
    ["Centre", "LINESTRING (0 0, 2 0)"],
  ]);
  expect(notes.at(-1)).toContain('Rows of "Names" match too');
});

test("a row that is found late is followed back to its source", async () => {
  const { steps } = await traceOf(pipeline, { nr: 1 });
  expect(steps.map(({ transform }) => transform).join()).toBe("Source,Trim,Lookup,Found,Centre,Rename,Save");
});

test("a dropped row says where and why", async () => {
  const { steps } = await traceOf(pipeline, { id: 2 }, { at: "Trim" });
  expect(steps.slice(2)).toMatchObject([
    { transform: "Lookup", outcome: expect.stringContaining('No partner in "Names" for canton = "XX"') },
    { transform: "Found", ending: "dropped", outcome: expect.stringContaining("label IS NOT NULL fails") },
  ]);
  await expect(traceOf(pipeline, { id: 9 })).rejects.toThrow("No row in any stream has id = 9.");
});

test("both branches of a copied row are shown", async () => {
  const transforms = {
    Source: { ...grid(["id"], [["a"]]), distribute: false },
    A: DUMMY,
    B: DUMMY,
    End: DUMMY,
  };
  const { steps } = await traceOf(
    { transforms, hops: ["Source > A > End", "Source > B > End"] },
    { id: "a" },
  );
  expect(steps.map(({ transform }) => transform).join()).toBe("Source,A,B,End,End");
  expect(steps[0].outcome).toBe('It goes to "A" and "B".');
});

test("a row's key is an id if it has one, grows until it is unique, and holds no secret", async () => {
  const lines = [
    [1, "a", "x", "hunter22"],
    [2, "a", "y", "p"],
    [2, "b", "y", "q"],
    [2, "a", "x", "q"],
  ];
  const layer = await recordLayer(
    { transforms: { Source: grid(["place_id:Integer", "u", "v", "w"], lines) } },
    "Source",
  );
  const keyOf = (row: number, fieldCount: number) =>
    keyOfRow(
      { layer, row, fieldCount, secrets: ["hunter22"], workFolder: folderWith() },
      new AbortController().signal,
    );
  expect(await keyOf(0, 4)).toEqual([["place_id", 1]]);
  expect(await keyOf(1, 3)).toEqual([
    ["place_id", 2],
    ["u", "a"],
    ["v", "y"],
  ]);
  const secret = await recordLayer({ transforms: { Source: grid(["id"], [["hunter22"]]) } }, "Source");
  const request = { layer: secret, row: 0, fieldCount: 1, secrets: ["hunter22"], workFolder: folderWith() };
  await expect(keyOfRow(request, new AbortController().signal)).rejects.toThrow("no text, number or date");
});
