import { grid, runStream } from "../../support/pipelines";

const hops = ["Left > Join", "Right > Join"];
const Join = {
  type: "MergeJoin",
  join_type: "INNER",
  transform1: "Left",
  transform2: "Right",
  keys_1: { key: "k" },
  keys_2: { key: "k" },
};

/** Each row is "1a": a key, or "-" for null, and a letter. */
async function join(join_type: string, left: string, right: string) {
  const side = (rows: string) =>
    grid(
      ["k:Integer", "v"],
      rows.split(" ").map(([k, v]) => [k === "-" ? null : k, v]),
    );
  const result = await runStream({
    transforms: { Left: side(left), Right: side(right), Join: { ...Join, join_type } },
    hops,
  });
  return { ...result, pairs: result.rows.map((row) => `${row[1] ?? "_"}${row[3] ?? "_"}`).join(" ") };
}

test.each([
  ["INNER", "aw cy cz dy dz"],
  ["LEFT OUTER", "aw b_ cy cz dy dz e_"],
  ["RIGHT OUTER", "aw _x cy cz dy dz"],
  ["FULL OUTER", "aw b_ _x cy cz dy dz e_"],
])("%s", async (type, pairs) => {
  expect(await join(type, "-a 1b 3c 3d 4e", "-w 2x 3y 3z")).toMatchObject({
    names: ["k", "v", "k_1", "v_1"],
    pairs,
    notes: [],
  });
});

test("tells apart Integers that a double cannot", async () => {
  const side = (...keys: bigint[]) =>
    grid(
      ["k:Integer"],
      keys.map((key) => [key]),
    );
  const transforms = {
    Left: side(9007199254740992n, 9007199254740993n),
    Right: side(9007199254740993n),
    Join,
  };
  expect((await runStream({ transforms, hops })).rows).toEqual([[9007199254740993n, 9007199254740993n]]);
});

test("misses the matches that Hop misses in unsorted rows, and says so", async () => {
  const { pairs, notes } = await join("FULL OUTER", "2a 1b", "1x 2y");
  expect(pairs).toBe("_x ay b_");
  expect(notes).toEqual([expect.stringContaining('"Left" are not sorted')]);
});

test("joins across batches", async () => {
  const Rows = { type: "RowGenerator", limit: 10_000, distribute: false };
  const count = (name: string, step: number) => ({
    type: "Sequence",
    valuename: "k",
    counter_name: name,
    use_counter: true,
    start_at: 0,
    increment_by: step,
    max_value: 0,
  });
  const { rows } = await runStream({
    transforms: { Rows, Left: count("l", 1), Right: count("r", 2), Join },
    hops: ["Rows > Left", "Rows > Right", ...hops],
  });
  expect(rows).toEqual(Array.from({ length: 5000 }, (_, n) => [BigInt(2 * n), BigInt(2 * n)]));
});
