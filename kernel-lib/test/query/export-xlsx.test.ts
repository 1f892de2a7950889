import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { read } from "@e965/xlsx";
import { exportRows } from "../../src/query/export/export-rows";
import { BigDecimal } from "../../src/values/big-decimal";
import type { ValueType } from "../../src/values/field";
import { Timestamp } from "../../src/values/timestamp";
import { Unconverted, type Value } from "../../src/values/value";
import { folderWith } from "../support/pipelines";
import { infoOf, testDatabase } from "../support/stores";

async function exported(
  type: ValueType,
  values: Value[],
  count = values.length,
  path = join(folderWith(), "rows.xlsx"),
) {
  async function* batches() {
    yield values.map((value) => [value]);
  }
  const info = infoOf([{ name: "=name", type }], count);
  const notes = await exportRows({
    info,
    batches,
    count: async () => count,
    path,
    database: await testDatabase(),
  });
  const [head, ...cells] = read(readFileSync(path), { dense: true }).Sheets.Rows["!data"]!.map(
    ([cell]) => cell,
  );
  expect([head.v, [head, ...cells].filter(({ f }) => f)]).toEqual(["=name", []]);
  return { notes, cells, values: cells.map(({ v }) => v) };
}

test("text stays text", async () => {
  const texts = [
    "=1+1",
    "007",
    " a\tb ",
    "",
    "<b>&amp;",
    "_x0041_",
    "a\nb",
    "bell\u0007",
    "2024-01-01",
    "😀",
  ];
  expect(await exported("String", texts)).toMatchObject({ values: texts, notes: [] });
});

test("a number is a number unless a spreadsheet would round it", async () => {
  const whole = await exported("Integer", [
    -999999999999999n,
    9007199254740993n,
    new Unconverted("n/a", "no number"),
  ]);
  expect(whole.values).toEqual([-999999999999999, "9007199254740993", "n/a"]);
  expect(whole.notes).toEqual(['Values of "=name" that a spreadsheet would change are written as text.']);
  expect((await exported("Number", [0.1 + 0.2, 1e300, NaN])).values).toEqual([0.1 + 0.2, 1e300, "NaN"]);
  expect((await exported("BigNumber", ["1.50", "0.1234567890123456"].map(BigDecimal.parse))).values).toEqual([
    1.5,
    "0.1234567890123456",
  ]);
});

test("times are on the layer's clocks", async () => {
  const instants = ["2024-03-30T23:00:00Z", "2024-07-01T10:00:01.500Z", "1890-04-30T23:00:00Z"].map((text) =>
    Timestamp.fromMillis(Date.parse(text)),
  );
  const { cells } = await exported("Timestamp", [...instants, new Timestamp(1n)]);
  expect(cells.map(({ t, w }) => `${t} ${w}`)).toEqual([
    "n 2024-03-31",
    "n 2024-07-01 12:00:01.500",
    "s 1890-05-01 00:00:00",
    "s 1970-01-01 01:00:00.000000001",
  ]);
});

test("what a sheet cannot hold is refused, and leaves no file", async () => {
  const path = join(folderWith(), "rows.xlsx");
  await expect(exported("String", ["a", "x".repeat(40_000)], 2, path)).rejects.toThrow(
    'Row 2 has 40,000 characters in "=name"',
  );
  await expect(exported("String", [], 1_048_576, path)).rejects.toThrow("A sheet holds 1,048,575 rows");
  expect(readdirSync(dirname(path))).toEqual([]);
});
