import { readdirSync } from "node:fs";
import fc from "fast-check";
import { Batch } from "../../../src/columns/batch";
import { HashGroups } from "../../../src/transforms/rows/grouping/hash-groups";
import type { Row } from "../../../src/values/value";
import { folderWith } from "../../support/pipelines";

const ENVIRONMENT = { timeZone: "UTC", locale: "en-US", emptyStringDiffersFromNull: false };
const fields = ["String", "Integer", "String"].map((type, at) => ({ name: `f${at}`, type })) as never;

/** By two keys. The aggregate lists the third field, so it shows each group's rows and their order. */
async function grouped(rows: Row[], memoryBytes: number) {
  const folder = folderWith();
  const start = (seen = []) => ({ add: (cell) => void seen.push(cell), result: () => seen.join() });
  const grouping = {
    fields,
    keyCount: 2,
    starts: [start],
    accumulatorBytes: 300,
    outputFields: fields,
    resultOf: (one) => one.result(),
  };
  const groups = new HashGroups(grouping, ENVIRONMENT, async () => folder, memoryBytes);
  for (let first = 0; first < rows.length; first += 500) {
    const batch = Batch.ofRows(rows.slice(first, first + 500));
    const { visit } = groups.enter(batch);
    for (let place = 0; place < batch.length; place++) await visit(place);
  }
  const spills = readdirSync(folder).length;
  const result: Row[] = [];
  for await (const batch of groups.results()) result.push(...batch);
  await groups[Symbol.asyncDispose]();
  expect(readdirSync(folder)).toEqual([]);
  return { spills, seen: { result, count: groups.count, isOrderInDoubt: groups.isOrderInDoubt } };
}

test("groups that wait on disk come out as those in memory do", async () => {
  // "Aa" and "BB" have one hash code, and so have null and the empty text, which are also one key.
  const key = fc.tuple(fc.constantFrom("Aa", "BB", "", null, "ä"), fc.option(fc.bigInt(0n, 40n)));
  const property = fc.asyncProperty(
    fc.array(key, { maxLength: 80, size: "max" }),
    fc.nat(20_000),
    async (keys, memory) => {
      const rows = keys.map((pair, number) => [...pair, String(number)]);
      expect((await grouped(rows, memory)).seen).toEqual((await grouped(rows, Infinity)).seen);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each([
  [1n, false],
  [1n << 14n, true],
])("so do more groups than Hop's first table holds, with keys %s apart", async (step, isOrderInDoubt) => {
  const rows = Array.from({ length: 20_000 }, (_, number) => {
    const key = BigInt((number * 7919) % 9000) * step;
    return ["a", step === 1n ? key : key ^ (key >> 16n), String(number)];
  });
  const [spilled, held] = [await grouped(rows, 1_000_000), await grouped(rows, Infinity)];
  expect([spilled.spills > 1, held.spills]).toEqual([true, 0]);
  expect(held.seen).toMatchObject({ count: 9000, isOrderInDoubt });
  expect(spilled.seen).toEqual(held.seen);
});
