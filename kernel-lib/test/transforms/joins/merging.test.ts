import { counting } from "../../support/jobs";
import { grid, type PipelineSpec, runStream, runStreams } from "../../support/pipelines";

const fields = ["k:Integer", "s"];
const A = grid(fields, [
  [1, "a"],
  [2, "b"],
  [4, "c/d"],
]);
const B = grid(fields, [
  [2, "b"],
  [3, "y"],
  [4, "z"],
]);
const both = (Last: PipelineSpec["transforms"][string], sources = { A, B }) =>
  runStream({ transforms: { ...sources, Last }, hops: ["A > Last", "B > Last"] });

test("JoinRows starts with its main stream, and applies its condition", async () => {
  const condition = { leftvalue: "k", function: "<", rightvalue: "k_1" };
  expect((await both({ type: "JoinRows", main: "B", compare: { condition } })).rows).toEqual([
    [2n, "b", 4n, "c/d"],
    [3n, "y", 4n, "c/d"],
  ]);
});

test("JoinRows can be cancelled while its condition drops everything", async () => {
  const Join = { type: "JoinRows", compare: { condition: { leftvalue: "id", function: "IS NULL" } } };
  const transforms = { ...counting(), Many: { type: "RowGenerator", limit: 50_000 }, Join };
  const run = await runStreams({ transforms, hops: ["Rows > Source > Join", "Many > Join"] }, ["Join"], {
    signal: AbortSignal.timeout(100),
  });
  expect(run.ending).toBe("aborted");
});

test("MergeRows flags each key, and lists the changes", async () => {
  const { rows } = await both({
    type: "MergeRows",
    reference: "A",
    compare: "B",
    flag_field: "flag",
    "diff-field": "diff",
    keys: { key: "k" },
    values: { value: "s" },
  });
  expect(rows.map((row) => row[3])).toEqual(["deleted", "identical", "new", "changed"]);
  expect(rows[3].slice(1, 3)).toEqual(["z", '{"changes":[{"s":{"from":"c\\/d","to":"z"}}]}']);
});

test.each([
  ["INNER", { transforms: { transform: ["B", "A"] } }, ["b b", "z c/d"]],
  ["FULL OUTER", { number_input: 2, transform0: "A", transform1: "B" }, ["a null", "b b", "null y", "c/d z"]],
])("MultiwayMergeJoin: %s with %j", async (join_type, inputs, expected) => {
  const { rows } = await both({ type: "MultiwayMergeJoin", join_type, keys: { key: ["k", "k"] }, ...inputs });
  expect(rows.map((row) => `${row[1]} ${row[3]}`)).toEqual(expected);
});

test("unsorted rows are named", async () => {
  const Last = {
    type: "MultiwayMergeJoin",
    join_type: "INNER",
    keys: { key: ["k", "k"] },
    transforms: { transform: ["A", "B"] },
  };
  const { notes } = await both(Last, {
    A,
    B: grid(fields, [
      [2, "b"],
      [1, "a"],
    ]),
  });
  expect(notes).toEqual([expect.stringContaining('"B" are not sorted')]);
});

test("SortedMerge interleaves its inputs", async () => {
  const { rows } = await both({ type: "SortedMerge", fields: { field: { name: "k", ascending: true } } });
  expect(rows.map(([k]) => Number(k))).toEqual([1, 2, 2, 3, 4, 4]);
});

test("Append gives the head first, and wants one layout", async () => {
  const Append = { type: "Append", head_name: "B", tail_name: "A" };
  expect((await both(Append)).rows.map(([k]) => Number(k))).toEqual([2, 3, 4, 1, 2, 4]);
  await expect(both(Append, { A, B: grid(["k:Integer", "t"], [[1, "a"]]) })).rejects.toThrow(
    'field 2 is the String "s" instead of the String "t"',
  );
});
