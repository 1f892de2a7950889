import { createHash } from "node:crypto";
import { Planting, STAGES } from "./planted";
import { lostOf } from "./support";

/** For a longer search: LOST_SEEDS=500. */
const SEEDS = Number(process.env.LOST_SEEDS ?? 2 * STAGES.length);
const kinds = new Set<string>();

test.each([...Array(SEEDS).keys()])("lost finds exactly the planted losses of seed %i", async (seed) => {
  let draws = 0;
  const draw = (below: number) =>
    createHash("md5").update(`${seed} ${draws++}`).digest().readUInt32BE() % below;
  const stages = Array.from({ length: draw(4) }, () => STAGES[draw(STAGES.length)]);
  stages.splice(draw(stages.length + 1), 0, STAGES[seed % STAGES.length]);
  const planting = new Planting(draw);
  const expected = planting.plant(stages);

  const { lost, multiplied, counts } = await lostOf(planting.spec);
  expect(lost.map((row) => [Number(row.serial), row.lost_at])).toEqual(
    expected.lost.map(([serial, { at }]) => [serial, at]),
  );
  for (const [index, [, { kind, says }]] of expected.lost.entries()) {
    kinds.add(kind);
    for (const words of says) expect(lost[index].lost_reason).toContain(words);
  }
  expect(
    multiplied.map((row) => ({
      serial: Number(row.serial),
      at: row.multiplied_at,
      times: Number(row.multiplied_times),
    })),
  ).toEqual(expected.multiplied);
  expect(counts).toMatchObject({ lost: lost.length, multiplied: multiplied.length, unfollowed: 0 });
});

test("those seeds plant every kind of loss", () => {
  // prettier-ignore
  expect([...kinds].sort()).toEqual([
    "absent", "branch", "case", "duplicate", "error hop", "filter", "geometry", "leading zeros", "lookup", "no geometry",
    "null key", "round-robin", "sample", "spaces", "unsorted",
  ]);
});
