import { spreadsheetCell, spreadsheetText } from "../../src/table/spreadsheet-text";
import { snapshotOf } from "../support";

test.each([
  ["=1+1", "'=1+1"],
  [" =1+1", "' =1+1"],
  ["+41 31", "'+41 31"],
  ["-2+3", "'-2+3"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["\t=1", `"'\t=1"`],
  ["a\n=1", '"a\n=1"'],
  ['"=1"', '"""=1"""'],
  ["-3.5e-07", "-3.5e-07"],
  ['{"a":1}', '{"a":1}'],
])("%j is copied as %j", (text, copied) => {
  expect(spreadsheetCell(text)).toBe(copied);
});

test("rows are whole and exact, under guarded field names", () => {
  const long = "x".repeat(20_000);
  const { info } = snapshotOf(["=id:Integer", "text:String"], []);
  const rows = [
    ["-9007199254740993", long],
    ["1", null],
  ];
  expect(spreadsheetText(rows, info)).toBe(`'=id\ttext\n-9007199254740993\t${long}\n1\t`);
});
