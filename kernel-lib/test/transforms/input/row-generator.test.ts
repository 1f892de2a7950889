import { runStream } from "../../support/pipelines";

const fields = {
  field: [{ name: "n", type: "Integer", nullif: 7 }, { name: "s", type: "String" }, { name: "untyped" }],
};
const generate = (settings: object, limit?: number) =>
  runStream(
    { transforms: { Rows: { type: "RowGenerator", fields, ...settings } }, parameters: { N: "3" } },
    "Rows",
    { limit },
  );

test("repeats its typed fields", async () => {
  expect(await generate({ limit: 2 })).toMatchObject({
    names: ["n", "s"],
    rows: [
      [7n, null],
      [7n, null],
    ],
  });
});

test.each([
  ["${N}", 3],
  ["0", 0],
  ["1,200", 1200],
  ["1.200", 1200],
  ["1.5k", 1500],
  ["2e2", 200],
  ["2x10^2", 200],
  [undefined, 10],
])("the limit %s is %d rows", async (limit, count) =>
  expect((await generate({ limit })).rows).toHaveLength(count),
);

test.each(["-1", "1.5", "many", null])("fails for the limit %s", async (limit) => {
  await expect(generate({ limit })).rejects.toThrow(/is no number of rows/);
});

test("without an end, gives each row its time and that of the one before", async () => {
  const { names, rows } = await generate(
    { never_ending: true, interval_in_ms: 1, last_time_field: "before" },
    2,
  );
  expect(names).toEqual(["now", "before", "n", "s"]);
  expect(rows).toEqual([
    [expect.any(Date), null, 7n, null],
    [expect.any(Date), rows[0][0], 7n, null],
  ]);
});
