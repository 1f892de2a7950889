import fc from "fast-check";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { partName, verifyStore } from "../../src/store/parts";
import type { Field } from "../../src/values/field";
import { encodeRow } from "../../src/values/wire";
import { folderWith } from "../support/pipelines";
import { allRows, storeWith } from "../support/stores";
import { tables } from "../support/values";

const ID: Field[] = [{ name: "id", type: "Integer" }];
const numbered = (count: number) => Array.from({ length: count }, (_, id) => [BigInt(id)]);

test("every type comes back exactly", async () => {
  await fc.assert(
    fc.asyncProperty(tables(60), fc.constantFrom(Infinity, 8000), async ({ fields, rows }, partBytes) => {
      const { reader } = await storeWith(fields, rows, { partBytes });
      expect((await allRows(reader.scan())).map(encodeRow)).toEqual(rows.map(encodeRow));
      const backwards = [...rows.keys()].filter((row) => row % 3 === 0).reverse();
      expect((await reader.fetch(backwards)).map(encodeRow)).toEqual(
        backwards.map((row) => encodeRow(rows[row])),
      );
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("-0 stays apart from 0 in a column that repeats them", async () => {
  const rows = Array.from({ length: 5000 }, (_, row) => [row % 2 ? -0 : 0]);
  const { reader } = await storeWith([{ name: "x", type: "Number" }], rows);
  expect(await allRows(reader.scan())).toEqual(rows);
});

test("a Number keeps its digits whatever its mask", async () => {
  const { reader } = await storeWith([{ name: "x", type: "Number", mask: "0.#" }], [[3.14]]);
  expect(await reader.fetch([0])).toEqual([[3.14]]);
});

test("rows without fields are counted", async () => {
  const { reader } = await storeWith([], [[], [], []]);
  expect(await allRows(reader.scan())).toEqual([[], [], []]);
});

test("rows keep their order and numbers over parts and chunks", async () => {
  const { reader, store } = await storeWith(ID, numbered(20_000), { partBytes: 300_000 });
  expect(store.parts.length).toBeGreaterThan(3);
  expect(await allRows(reader.scan())).toEqual(numbered(20_000));
  expect(await reader.fetch([19_999, 0, 7000, 0])).toEqual([[19_999n], [0n], [7000n], [0n]]);
  for (const step of [1, 2, 4, 5]) {
    const wanted = numbered(20_000).filter((_, row) => row > 100 && row % step === 0);
    expect(await reader.fetch(wanted.map(Number))).toEqual(wanted);
  }
  await expect(reader.fetch([20_000])).rejects.toThrow("no row number 20000");
});

test("a folder may have any name", async () => {
  const name = "it's [a] *=? ü";
  const folder = join(folderWith({ [`${name}/other`]: "" }), name);
  const { reader } = await storeWith(ID, numbered(2), { folder });
  expect(await allRows(reader.scan())).toEqual(numbered(2));
  expect(statSync(join(folder, partName(0))).mode & 0o077).toBe(0);
});

test("a change of schema or an unsupported type fails", async () => {
  await expect(storeWith(ID, [[1n], ["two"]])).rejects.toThrow(
    'changed at row 2: the value of "id" is no Integer',
  );
  await expect(storeWith(ID, [[1n, 2n]])).rejects.toThrow("changed at row 1: it has 2 values for 1 fields");
  await expect(storeWith([{ name: "x", type: "Avro Record" as never }], [])).rejects.toThrow(
    'The field "x" has the type Avro Record, which cannot be stored',
  );
});

test("any flipped byte, cut or missing part is found, with its rows", async () => {
  const { store, source } = await storeWith(ID, numbered(300), { partBytes: 5600 });
  await source.verify();
  const path = join(store.folder, partName(1));
  const original = readFileSync(path);
  const diagnostic = /damaged in rows 101 to 200: .*part-00001\.parquet/;
  for (const position of fc.sample(fc.nat(original.length - 1), { seed: 1, numRuns: 50 })) {
    writeFileSync(
      path,
      original.map((byte, index) => (index === position ? byte ^ 1 : byte)),
    );
    await expect(verifyStore(store)).rejects.toThrow(diagnostic);
  }
  writeFileSync(path, original.subarray(0, -1));
  await expect(source.verify()).rejects.toThrow(diagnostic);
  rmSync(path);
  await expect(source.verify()).rejects.toThrow(/rows 101 to 200: .* does not exist/);
});
