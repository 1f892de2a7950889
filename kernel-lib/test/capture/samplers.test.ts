import { Batch } from "../../src/columns/batch";
import { createSampler } from "../../src/capture/samplers";
import type { Sampling } from "../../src/protocol/result";

function sample(sampling: Sampling, count: number, batchSize = 7) {
  const sampler = createSampler(sampling);
  const rows = Array.from({ length: count }, (_, index) => [index]);
  const taken = [];
  for (let start = 0; start < count; start += batchSize)
    taken.push(...sampler.offer(Batch.ofRows(rows.slice(start, start + batchSize))));
  return [...taken, ...sampler.rest()].map(([index]) => index as number);
}

test("first and last keep their rows in stream order", () => {
  expect(sample({ mode: "first", size: 3 }, 20)).toEqual([0, 1, 2]);
  expect(sample({ mode: "last", size: 3 }, 20)).toEqual([17, 18, 19]);
});

test.each(["first", "last", "random"] as const)("a %s sample of a short stream is the stream", (mode) => {
  expect(sample({ mode, size: 10, seed: 1 }, 4)).toEqual([0, 1, 2, 3]);
});

test("a seed gives the same rows in any batches, and another seed other rows", () => {
  const drawn = sample({ mode: "random", size: 10, seed: 1 }, 10_000);
  expect(drawn).toEqual(drawn.toSorted((a, b) => a - b));
  expect(sample({ mode: "random", size: 10, seed: 1 }, 10_000, 1024)).toEqual(drawn);
  expect(sample({ mode: "random", size: 10, seed: 2 }, 10_000)).not.toEqual(drawn);
});

test("every row is equally likely", () => {
  const [rows, size, draws] = [20, 5, 2000];
  const counts = new Array(rows).fill(0);
  for (let seed = 0; seed < draws; seed++)
    for (const index of sample({ mode: "random", size, seed }, rows)) counts[index]++;
  const expected = (draws * size) / rows;
  const chiSquared = counts.reduce(
    (sum, count) => sum + (count - expected) ** 2 / (expected * (1 - size / rows)),
    0,
  );
  // The 99.9th percentile for 19 degrees of freedom.
  expect(chiSquared).toBeLessThan(43.8);
});
