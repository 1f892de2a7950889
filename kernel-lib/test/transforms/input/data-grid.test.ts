import { Refusal } from "../../../src/errors";
import { grid, runStream } from "../../support/pipelines";

test("reads cells by their field's type and format, and empty ones as null", async () => {
  const price = { name: "price", type: "Number", format: "#,##0.0", decimal: ",", group: "." };
  const Grid = grid(
    ["id:Integer", "name", price],
    [
      [9007199254740993n, " a ", "1.234,5"],
      [null, null, null],
    ],
  );
  expect((await runStream({ transforms: { Grid } })).rows).toEqual([
    [9007199254740993n, " a ", 1234.5],
    [null, null, null],
  ]);
});

test("takes a field without a type for a String, and numbers a repeated name", async () => {
  const { fields } = await runStream({ transforms: { Grid: grid([{ name: "a" }, "A:Date"], []) } });
  expect(fields).toEqual([
    { name: "a", type: "String" },
    { name: "A_1", type: "Date" },
  ]);
});

test("sets the empty string, but only in a String", async () => {
  const run = (type: string) =>
    runStream({ transforms: { Grid: grid([{ name: "a", type, set_empty_string: true }], [["1"]]) } });
  expect((await run("String")).rows).toEqual([[""]]);
  await expect(run("Integer")).rejects.toThrow(Refusal);
});

test.each([
  [[1, "x"], /Line 2 of the grid: Field "b".*"x"/],
  [[1], /Line 2 of the grid: There is no item for the field "b"/],
])("names the line of %j", async (line, message) => {
  await expect(runStream({ transforms: { Grid: grid(["a", "b:Integer"], [[1, 2], line]) } })).rejects.toThrow(
    message,
  );
});
