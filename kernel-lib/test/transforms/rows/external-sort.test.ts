import { readdirSync } from "node:fs";
import fc from "fast-check";
import { Batch } from "../../../src/columns/batch";
import { ExternalSort } from "../../../src/transforms/rows/external-sort";
import { rowOrder } from "../../../src/transforms/rows/row-order";
import { sortKey } from "../../../src/transforms/rows/sort-keys";
import { valueComparator } from "../../../src/values/compare";
import { LazyValue, type Row, Unconverted } from "../../../src/values/value";
import { folderWith } from "../../support/pipelines";
import { tables } from "../../support/values";

const ENVIRONMENT = { timeZone: "UTC", locale: "en-US", emptyStringDiffersFromNull: false };
const fields = [
  { name: "key", type: "Number" },
  { name: "text", type: "String" },
] as const;
const ORDERED_TYPES = ["String", "Integer", "Number", "BigNumber", "Date", "Timestamp", "Boolean", "Binary"];
const byKey = (a: Row, b: Row) => Number(a[0]) - Number(b[0]);

async function sorted(
  rows: Row[],
  memoryBytes: number,
  keys = [sortKey(fields[0], 0, ENVIRONMENT)],
  layout = fields,
) {
  const folder = folderWith();
  const sort = new ExternalSort(layout, keys, async () => folder, memoryBytes);
  for (let start = 0; start < rows.length; start += 7) {
    const batch = Batch.ofRows(rows.slice(start, start + 7));
    sort.enter(batch);
    for (let place = 0; place < batch.length; place++) await sort.add(place);
  }
  const spills = readdirSync(folder).length;
  const result: Row[] = [];
  for await (const batch of sort.sorted()) result.push(...batch);
  await sort[Symbol.asyncDispose]();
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
  const rows = Array.from({ length: 3000 }, (_, n) => [
    (n * 7919) % 100,
    `${n}`.padEnd(1000),
    new LazyValue(n, `0${n}`),
  ]);
  const { result, spills } = await sorted(rows, 1_000_000, undefined, [
    ...fields,
    { name: "lazy", type: "Number", lazy: true },
  ]);
  expect(spills).toBe(3);
  expect(result).toEqual(rows.toSorted(byKey));
});

test.each([
  ["String", [null, "", " ", " b", "a", "A", "ä", "Ä", "µ", "Μ", "ß", "ÿ", "Ÿ", "İ", "\uffe0", "😀"]],
  ["Number", [null, NaN, -Infinity, -1, -0, 0, 1.5]],
  ["Integer", [null, -(2n ** 63n), -1n, 0n, 2n ** 31n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 63n - 1n]],
  ["Date", [null, new Date(-1), new Date(0), new Date(1)]],
] as const)("prepared %s keys order as their values do", (type, values) => {
  const settings = [{}, { descending: true }, { caseInsensitive: true }, { trim: "both" }] as const;
  for (const setting of settings) {
    const field = { name: "key", type, ...setting };
    const [key, compare] = [sortKey(field, 0, ENVIRONMENT), valueComparator(field, ENVIRONMENT)];
    for (const a of values)
      for (const b of values) expect(key.compare(key.of(a), key.of(b)) || 0).toBe(compare(a, b));
  }
});

test("several keys order as their comparators do, in memory and on disk", async () => {
  const comparable = tables(40).map(({ fields, rows }) => ({
    fields: fields.map((field, index) => ({
      ...field,
      descending: index % 2 === 1,
      caseInsensitive: index === 0,
    })),
    // Repeats make the later keys count.
    rows: rows
      .map((row, index) => row.map((_, at) => rows[index % (at + 3)][at]))
      .filter((row) => !row.some((value) => value instanceof Unconverted)),
  }));
  const property = fc.asyncProperty(
    comparable,
    fc.constantFrom(1500, Infinity),
    async ({ fields, rows }, memory) => {
      const indexes = [...fields.keys()].filter((index) => ORDERED_TYPES.includes(fields[index].type));
      const keys = indexes.map((index) => sortKey(fields[index], index, ENVIRONMENT));
      expect((await sorted(rows, memory, keys, fields)).result).toEqual(
        rows.toSorted(rowOrder({ fields, indexes }, ENVIRONMENT)),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
