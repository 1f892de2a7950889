import { BigDecimal } from "../../../src/values/big-decimal";
import { grid, runStream } from "../../support/pipelines";

const add = (...field: object[]) =>
  runStream({ transforms: { Grid: grid(["a"], [["x"]]), Add: { type: "Constant", fields: { field } } } });

test.each([
  [{ type: "String", nullif: " y " }, " y "],
  [{ type: "String", set_empty_string: true }, ""],
  [{ type: "Integer" }, null],
  [{ type: "Number", nullif: "1,234.5 m" }, 1234.5],
  [{ type: "BigNumber", nullif: "1.50" }, BigDecimal.parse("1.50")],
  [{ type: "Boolean", nullif: "yes" }, false],
  [{ type: "Date", format: "yyyy-MM-dd", nullif: "2024-01-32" }, new Date("2024-02-01T00:00+01:00")],
])("adds %j", async (field, value) => {
  expect(await add({ name: "a", ...field })).toMatchObject({ names: ["a", "a_1"], rows: [["x", value]] });
});

test("keeps a decimal symbol for the next number", async () => {
  const { rows } = await add(
    { name: "b", type: "Number", decimal: ",", group: ".", nullif: "1,5" },
    { name: "c", type: "Number", nullif: "2,5" },
  );
  expect(rows).toEqual([["x", 1.5, 2.5]]);
});

test("names a bad constant", async () => {
  await expect(add({ name: "b", type: "Integer", nullif: "1.0" })).rejects.toThrow(/constant "b".*"1.0"/);
});
