import { takeSnapshots } from "../../src/query/snapshot";
import type { Field } from "../../src/values/field";
import { infoOf, storeWith } from "../support/stores";

const FIELDS: Field[] = [
  { name: "id", type: "Integer" },
  { name: "text", type: "String" },
];

async function snapshotOf(lengths: number[]) {
  const { source } = await storeWith(
    FIELDS,
    lengths.map((length, id) => [BigInt(id), "x".repeat(length)]),
  );
  const [snapshot] = await takeSnapshots([{ info: infoOf(FIELDS, lengths.length), source }], (text) => text);
  expect(JSON.stringify(snapshot).length).toBeLessThan(1_000_000);
  return {
    notes: snapshot.info.notes,
    lengths: snapshot.rows.map(([, text]) => (typeof text === "string" ? text.length : "cut")),
  };
}

test("a huge value is cut and marked, and costs no row its place", async () => {
  expect(await snapshotOf([3_000_000, 5, 950_000, 5])).toEqual({
    lengths: ["cut", 5, "cut", 5],
    notes: ["The notebook saves only the start of its largest values."],
  });
  expect(await snapshotOf([5, 900_000])).toEqual({ lengths: [5, 900_000], notes: [] });
});
