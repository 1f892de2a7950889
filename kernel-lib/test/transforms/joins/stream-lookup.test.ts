import { counting } from "../../support/jobs";
import { grid, runStream } from "../../support/pipelines";

const Table = grid(
  ["code", "v:Integer"],
  [
    ["1", 10],
    ["2", 20],
    ["1", 11],
  ],
);
const Main = grid(["k:Integer"], [[1], [3]]);
const lookup = (value: object) => ({
  transforms: {
    Table,
    Main,
    Look: {
      type: "StreamLookup",
      from: "Table",
      lookup: { key: { name: "k", field: "code" }, value: { name: "v", rename: "k", ...value } },
    },
  },
  hops: ["Main > Look", "Table > Look"],
});

test("the last row with a key wins, and keys take the lookup's type", async () => {
  expect(await runStream(lookup({ default: "-1", type: "Integer" }))).toMatchObject({
    names: ["k", "k_1"],
    rows: [
      [1n, 11n],
      [3n, -1n],
    ],
  });
});

test("a default of another type fails only when it is needed", async () => {
  await expect(runStream(lookup({ default: "none", type: "String" }))).rejects.toThrow(
    /row 2: Nothing matches.*is a String/,
  );
  expect((await runStream(lookup({ type: "String" }))).rows[1]).toEqual([3n, null]);
});

test("one source can feed both inputs", async () => {
  const { Rows, Source } = counting(20_000);
  const Look = {
    type: "StreamLookup",
    from: "Side",
    lookup: { key: { name: "id", field: "id" }, value: { name: "id", rename: "same" } },
  };
  const { rows } = await runStream({
    transforms: { Rows, Source: { ...Source, distribute: false }, Side: { type: "Dummy" }, Look },
    hops: ["Rows > Source > Look", "Source > Side > Look"],
  });
  expect(rows.filter(([id, same]) => id === same)).toHaveLength(20_000);
});
