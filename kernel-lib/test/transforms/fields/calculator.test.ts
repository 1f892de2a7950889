import { join } from "node:path";
import { BigDecimal } from "../../../src/values/big-decimal";
import { edited } from "../../support/field-edits";
import { folderWith } from "../../support/pipelines";

async function calculate(
  calc_type: string,
  types: string,
  values: (string | number | null)[],
  value_type?: string,
) {
  const fields = types.split(" ").map((type, index) => `${"ab"[index]}:${type}`);
  const calculation = {
    field_name: "x",
    calc_type,
    field_a: "a",
    field_b: "ab"[values.length - 1],
    value_type,
  };
  return (await edited(fields, [values], { type: "Calculator", failIfNoFile: true, calculation })).rows[0].at(
    -1,
  );
}

test.each([
  ["ADD", "Integer Integer", ["9007199254740992", 1], "Integer", 9007199254740993n],
  ["ADD", "Integer Integer", [1, null], "Integer", null],
  ["DIVIDE", "Integer Number", [7, 2], "Number", 3],
  ["MULTIPLY", "BigNumber BigNumber", [12, 12], "BigNumber", BigDecimal.parse("140")],
  ["ROUND_2", "Number Integer", [-1.25, 1], undefined, -1.2],
  ["ROUND_STD_2", "Number Integer", [1.005, 2], undefined, 1.01],
  ["ADD_DAYS", "Date Integer", ["2024/03/30 12:00:00.000", 1], undefined, new Date("2024-03-31T12:00+02:00")],
  [
    "ADD_MONTHS",
    "Date Integer",
    ["2024/01/31 12:00:00.000", 1],
    undefined,
    new Date("2024-02-29T12:00+01:00"),
  ],
  ["YEAR_OF_DATE_ISO8601", "Date", ["2021/01/03 00:00:00.000"], undefined, 2020n],
  ["DATE_WORKING_DIFF", "Date Date", ["2024/01/08 00:00:00.000", "2024/01/05 00:00:00.000"], undefined, 2n],
  ["DAMERAU_LEVENSHTEIN", "String String", ["ca", "abc"], undefined, 2n],
  ["SOUNDEX", "String", ["Ashcraft"], undefined, "A261"],
  ["METAPHONE", "String", ["Knight"], undefined, "NT"],
  ["DOUBLE_METAPHONE", "String", ["McCarthy"], undefined, "MKR0"],
  ["URL_ENCODE", "String", ["é ~"], undefined, "%C3%A9+%7E"],
  ["CHECK_XML_WELL_FORMED", "String", ["<a><b></a>"], undefined, false],
])("%s of %s %j", async (code, types, values, type, expected) => {
  expect(await calculate(code, types, values, type)).toEqual(expected);
});

test("reads the file that a row names", async () => {
  const folder = folderWith({ "a.txt": "abc" });
  expect(await calculate("MD5", "String", [join(folder, "a.txt")])).toBe("900150983cd24fb0d6963f7d28e17f72");
  await expect(calculate("MD5", "String", [join(folder, "b.txt")])).rejects.toThrow(/b.txt does not exist/);
});

test("builds on a temporary field", async () => {
  const calculation = [
    { field_name: "k", calc_type: "CONSTANT", field_a: "3", value_type: "Integer", remove: true },
    {
      field_name: "x",
      calc_type: "MULTIPLY",
      field_a: "k",
      field_b: "a",
      value_type: "String",
      conversion_mask: "000",
    },
  ];
  expect(await edited(["a:Integer"], [[2]], { type: "Calculator", calculation })).toMatchObject({
    names: ["a", "x"],
    rows: [[2n, "006"]],
  });
});

test("names the calculation that fails, and a function that it lacks", async () => {
  await expect(calculate("DIVIDE", "Integer Integer", [1, 0])).rejects.toThrow(
    /row 1.*"x".*Division by zero/,
  );
  await expect(calculate("CUBE", "Integer", [1])).rejects.toThrow(/CUBE is not supported/);
});
