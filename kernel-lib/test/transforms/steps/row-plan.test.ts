import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RowPlan } from "../../../src/transforms/steps/row-plan";
import { grid, runStream } from "../../support/pipelines";

const text = (name: string) => ({ name, type: "String" as const });
const planOf = (...names: string[]) => new RowPlan(names.map(text));

test("a plan that only adds says which fields it reads, also through a temporary value", () => {
  const row = planOf("a", "b", "c");
  const temporary = row.compute([2], ([c]) => c);
  row.add(
    text("a"),
    row.compute([0, temporary], (values) => values.join()),
  );
  expect(row.fields.map(({ name }) => name)).toEqual(["a", "b", "c", "a_1"]);
  expect(row.step().onlyAdds).toEqual({ lookingAt: [2, 0] });
  expect(row.passage(["In"])).toEqual({
    sources: ["In"],
    match: "order",
    columns: [0, 1, 2],
    makes: [undefined, undefined, undefined, [0, 2]],
    formula: expect.any(Function),
  });
});

test("a field that is set or moved keeps its trail, and is no longer only added to", () => {
  const row = planOf("a", "b", "c");
  row.set(
    2,
    row.compute([1], () => "x"),
  );
  row.remove([0]);
  expect(row.step().onlyAdds).toBeUndefined();
  expect(row.passage([])).toMatchObject({ columns: [undefined, 0, 1], makes: [undefined, [1]] });
});

test("a plan that routes names the fields that decide", () => {
  const row = planOf("a", "b");
  row.route([1], () => []);
  expect(row.step().onlyAdds).toBeUndefined();
  expect(row.passage([])).toMatchObject({ match: "values", decidedBy: [1], onlyRoutes: true });
});

test("a plan that repeats rows names the fields that decide, and no longer only adds", () => {
  const row = planOf("a", "b");
  row.addRepeated([text("part")], [1], () => []);
  expect(row.step().onlyAdds).toBeUndefined();
  expect(row.passage([])).toMatchObject({
    match: "values",
    decidedBy: [1],
    makes: [undefined, undefined, [1]],
  });
});

test("a result that is read before it is computed is null in every row", async () => {
  const copy = (field_name: string, field_a: string) => ({
    field_name,
    field_a,
    calc_type: "COPY_FIELD",
    value_type: "String",
  });
  const Copy = { type: "Calculator", calculation: [copy("early", "late"), copy("late", "a")] };
  const { rows } = await runStream({ transforms: { Grid: grid(["a"], [["x"], ["y"]]), Copy } });
  expect(rows).toEqual([
    ["x", null, "x"],
    ["y", null, "y"],
  ]);
});

const field = (settings: object) => ({ fields: { field: settings } });
test.each([
  { type: "GetVariable", ...field({ name: "x", variable: "x", type: "String" }) },
  { type: "SystemInfo", ...field({ name: "x", type: "copy of transform" }) },
  { type: "RandomValue", ...field({ name: "x", type: "random uuid" }) },
  { type: "Constant", ...field({ name: "x", type: "String", nullif: "x" }) },
  { type: "BlockingTransform", pass_all_rows: true },
  { type: "ScriptValueMod", jsScripts: { jsScript: { jsScript_type: 0, jsScript_script: "var x = a;" } } },
])("lazily read values are written as they stood in their file after $type", async (Between) => {
  const Read = {
    type: "CSVInput",
    filename: "${PROJECT_HOME}/in.csv",
    separator: ",",
    lazy_conversion: true,
    ...field([
      { name: "a", type: "Integer", format: "#" },
      { name: "b", type: "Number", format: "#.#" },
    ]),
  };
  const Write = {
    type: "TextFileOutput",
    separator: ",",
    format: "UNIX",
    header: false,
    file: { name: "${PROJECT_HOME}/out", extension: "txt", fast_dump: true },
  };
  const { folder } = await runStream({ transforms: { Read, Between, Write } }, "Write", {
    write: ["Write"],
    files: { "in.csv": "007,1.50\n" },
  });
  expect(readFileSync(join(folder, "out.txt"), "utf8")).toMatch(/^007,1\.50\b/);
});
