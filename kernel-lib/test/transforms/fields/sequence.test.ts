import { runStream } from "../../support/pipelines";

const counter = {
  type: "Sequence",
  valuename: "n",
  use_counter: true,
  start_at: 1,
  increment_by: 1,
  max_value: 99,
};
const count = async (settings: object) => {
  const transforms = {
    Rows: { type: "RowGenerator", limit: 4 },
    Count: { ...counter, ...settings },
    All: { type: "Dummy" },
  };
  return (await runStream({ transforms })).rows.flat();
};

test.each([
  [{}, [1n, 2n, 3n, 4n]],
  [{ increment_by: 2, max_value: 5 }, [1n, 3n, 5n, 1n]],
  [{ increment_by: -1, max_value: 0 }, [1n, 0n, 1n, 0n]],
  [{ max_value: 0 }, [1n, 2n, 3n, 4n]],
])("counts with %j", async (settings, values) => expect(await count(settings)).toEqual(values));

test("copies draw from one counter", async () => {
  expect((await count({ copies: 2 })).sort()).toEqual([1n, 2n, 3n, 4n]);
});

test("names a setting that is no integer", async () => {
  await expect(count({ start_at: "one" })).rejects.toThrow(/start value is "one"/);
});

test("a database sequence cannot be held", async () => {
  await expect(count({ use_database: true })).rejects.toThrow(/cannot be held.*database sequence/);
});
