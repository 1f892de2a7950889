import { readdirSync } from "node:fs";
import fc from "fast-check";
import { ExternalSort } from "../../../src/transforms/rows/external-sort";
import { sortKey } from "../../../src/transforms/rows/sort-keys";
import { valueComparator } from "../../../src/values/compare";
import { sourceTexts, withSourceTexts } from "../../../src/values/source-text";
import type { Row } from "../../../src/values/value";
import { folderWith } from "../../support/pipelines";

const ENVIRONMENT = { timeZone: "UTC", locale: "en-US", emptyStringDiffersFromNull: false };
const fields = [
  { name: "key", type: "Number" },
  { name: "text", type: "String" },
] as const;
const byKey = (a: Row, b: Row) => Number(a[0]) - Number(b[0]);

async function sorted(rows: Row[], memoryBytes: number) {
  const folder = folderWith();
  const sort = new ExternalSort(
    fields,
    [sortKey(fields[0], 0, ENVIRONMENT)],
    async () => folder,
    memoryBytes,
  );
  for (const row of rows) await sort.add(row);
  const spills = readdirSync(folder).length;
  const result: Row[] = [];
  for await (const batch of sort.sorted()) result.push(...batch);
  await sort.dispose();
  expect(readdirSync(folder)).toEqual([]);
  return { result, spills };
}

test("is a stable sort with any amount of memory", async () => {
  const property = fc.asyncProperty(
    fc.array(fc.nat(5), { maxLength: 60, size: "max" }),
    fc.nat(2000),
    async (keys, memory) => {
      const rows = keys.map((key, index) => [key, String(index)]);
      expect((await sorted(rows, memory)).result).toEqual(rows.toSorted(byKey));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("merges runs of many batches, and keeps the texts of lazily read values", async () => {
  const rows = Array.from({ length: 3000 }, (_, n) =>
    withSourceTexts([(n * 7919) % 100, `${n}`.padEnd(1000)], [`0${n}`, undefined]),
  );
  const { result, spills } = await sorted(rows, 1_000_000);
  expect(spills).toBe(3);
  expect(result).toEqual(rows.toSorted(byKey));
  expect(result.map(sourceTexts)).toEqual(rows.toSorted(byKey).map(sourceTexts));
});

test.each([
  ["String", [null, "", " ", " b", "a", "A", "ä", "Ä", "µ", "Μ", "ß", "ÿ", "Ÿ", "İ", "\uffe0", "😀"]],
  ["Number", [null, NaN, -Infinity, -1, -0, 0, 1.5]],
  ["Date", [null, new Date(-1), new Date(0), new Date(1)]],
] as const)("prepared %s keys order as their values do", (type, values) => {
  const settings = [{}, { descending: true }, { caseInsensitive: true }, { trim: "both" }] as const;
  for (const setting of settings) {
    const field = { name: "key", type, ...setting };
    const [key, compare] = [sortKey(field, 0, ENVIRONMENT), valueComparator(field, ENVIRONMENT)];
    for (const a of values)
      for (const b of values) expect(key.compare(key.of([a]), key.of([b])) || 0).toBe(compare(a, b));
  }
});
