import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { JobReport } from "../../src/jobs/job";
import { readCaches } from "../../src/store/cache-folder";
import { Catalog } from "../../src/store/catalog";
import { counting, csvSource, DUMMY, idFilter, jobRunner, rowsOf, SAVE } from "../support/jobs";
import { pipelineXml, savePipeline } from "../support/pipelines";

const csv = (count: number, name = (id: number) => `n${id}`) =>
  `id;name\n${Array.from({ length: count }, (_, id) => `${id};${name(id)}\n`).join("")}`;
const fed = ({ plan }: JobReport) => plan?.caches.map(({ stream }) => stream.transform) ?? [];
const allRows = (report: JobReport) => Promise.all(report.layers.map(rowsOf));
const stored = ({ cache }: { cache: { root: string } }) => readCaches(join(cache.root, "caches"));
/** As a session does after each call. */
const releaseAll = async ({ cache, workspace }) => (await Catalog.open(cache, workspace.owner)).releaseAll();
const LAST = { sampling: { mode: "last", size: 5 } } as const;

test("a source that was read to its end is kept, and serves until it changes", async () => {
  const jobs = await jobRunner();
  const file = savePipeline(
    { transforms: { Source: csvSource(), Filter: idFilter(">", 2) } },
    { "data.csv": csv(9) },
  );
  const first = await jobs.inspect(file, ["Filter"]);
  const second = await jobs.inspect(file, ["Filter"]);
  expect([fed(first), fed(second)]).toEqual([[], ["Source"]]);
  expect(second.status.notes[0]).toMatch(/^Reads Source · MAIN from cache-\w+ \(9 rows, .*, fresh\)\.$/);
  expect(await allRows(second)).toEqual(await allRows(first));

  writeFileSync(
    join(dirname(file), "data.csv"),
    csv(9, (id) => `m${id}`),
  );
  await releaseAll(jobs);
  const third = await jobs.inspect(file, ["Filter"]);
  expect([fed(third), (await allRows(third))[0][0]]).toEqual([[], [3n, "m3"]]);
  expect(await stored(jobs)).toMatchObject({ caches: [], kept: [{}] });
  await expect(jobs.replay(file, { from: "Filter" })).rejects.toThrow("it has no cache");
});

test("a source that a sample cut short is not kept, and leaves no file", async () => {
  const jobs = await jobRunner();
  const file = savePipeline(
    { transforms: { Source: csvSource(), Result: DUMMY } },
    { "data.csv": csv(60_000) },
  );
  const report = await jobs.inspect(file, ["Result"], { sampling: { mode: "first", size: 9000 } });
  expect([report.status.ending, (await stored(jobs)).kept]).toEqual(["limit", []]);
  expect(readdirSync(jobs.workspace.folder).filter((name) => name.startsWith("kept"))).toEqual([]);
});

test("whichever streams have caches, of whichever runs, the rows are those of a full run", async () => {
  const spec = {
    transforms: {
      Source: csvSource(undefined, { lazy_conversion: true, distribute: true }),
      Filter: idFilter(">", 1500, { send_true_to: "High", send_false_to: "Low" }),
      ...{ High: DUMMY, Low: DUMMY, Other: DUMMY, Both: DUMMY, Save: SAVE },
    },
    hops: ["Source > Filter > High > Both > Save", "Filter > Low > Both", "Source > Other > Both"],
  };
  const file = savePipeline(spec, { "data.csv": csv(3001) });
  const random = { sampling: { mode: "random", size: 40, seed: 3 } } as const;
  const wanted = ["Save", "Filter", { transform: "Filter", input: "Source" }];
  const expected = await allRows(await (await jobRunner()).inspect(file, wanted, random));
  const jobs = await jobRunner();
  const starts: string[][] = [];
  for (const name of ["Other", "Low", "Filter", "Both", "Save"]) {
    await jobs.record(file, [name]);
    const report = await jobs.inspect(file, wanted, random);
    expect(await allRows(report)).toEqual(expected);
    starts.push([...new Set(fed(report))].sort());
  }
  expect(starts).toEqual([
    ["Other"],
    ["Low", "Other", "Source"],
    ["Filter", "Low", "Other", "Source"],
    ["Both", "Filter", "Source"],
    ["Filter", "Save", "Source"],
  ]);
});

test("rows that depend on chance, or whose source has gone, never come from a cache", async () => {
  const jobs = await jobRunner();
  const Chance = { type: "RandomValue", fields: { field: { name: "r", type: "random number" } } };
  const file = savePipeline(
    { transforms: { Source: csvSource(), Chance, Result: DUMMY } },
    { "data.csv": csv(3) },
  );
  await jobs.record(file);
  expect(fed(await jobs.inspect(file, ["Result"]))).toEqual(["Source"]);
  rmSync(join(dirname(file), "data.csv"));
  await expect(
    jobs.inspect(file, ["Result"]).then(({ status }) => Promise.reject(new Error(status.error))),
  ).rejects.toThrow("data.csv");
});

test("a damaged cache is passed over", async () => {
  const jobs = await jobRunner();
  const file = savePipeline({ transforms: counting(4) });
  const { store } = (await jobs.record(file, ["Source"])).layers[0];
  expect(fed(await jobs.inspect(file, ["Source"]))).toEqual(["Source"]);
  writeFileSync(join(store.folder, "part-00000.parquet"), "damaged");
  const report = await jobs.inspect(file, ["Source"]);
  expect([fed(report), (await allRows(report))[0].length]).toEqual([[], 4]);
});

test("no cache hides that a transform reads what a held writer would have changed", async () => {
  const jobs = await jobRunner();
  const transforms = {
    Source: csvSource(),
    Save: SAVE,
    Again: csvSource("${PROJECT_HOME}/out.csv"),
    Both: DUMMY,
  };
  const spec = { transforms, hops: ["Source > Save > Both", "Again > Both"] };
  const file = savePipeline(spec, { "data.csv": csv(2), "out.csv": csv(1) });
  await jobs.record(file, ["Save"]);
  await expect(jobs.inspect(file, ["Both"])).rejects.toThrow('"Again" reads');
  await jobs.record(file, ["Again"]);
  await expect(jobs.inspect(file, ["Both"])).rejects.toThrow('"Again" reads');
  writeFileSync(file, pipelineXml({ ...spec, hops: ["Source > Save > Both"] }));
  expect(fed(await jobs.inspect(file, ["Both"]))).toEqual(["Save"]);
});

test("what is kept goes first, and takes no room from a recording", async () => {
  const noise = (id: number) => ((id * 2654435761) % 4294967291).toString(36);
  const files = [1, 2, 3].map(() => savePipeline({ transforms: { Source: csvSource() } }, {}));
  files.forEach((file, at) =>
    writeFileSync(
      join(dirname(file), "data.csv"),
      csv(30_000, (id) => noise(id + at * 1e6)),
    ),
  );
  const sizing = await jobRunner();
  const { bytes } = (await sizing.record(files[0], ["Source"])).layers[0].store.parts[0];
  const jobs = await jobRunner({ budgetBytes: bytes * 2.6 });
  const release = async () => {
    await releaseAll(jobs);
    const { caches, kept } = await stored(jobs);
    return [caches, kept].map((some) => some.map(({ manifest }) => files.indexOf(manifest.pipeline.file)));
  };
  await jobs.record(files[0], ["Source"]);
  await release();
  await jobs.inspect(files[1], ["Source"], LAST);
  expect(await release()).toEqual([[0], [1]]);
  await jobs.record(files[2], ["Source"]);
  expect(await release()).toEqual([[2, 0], []]);
  expect((await jobs.inspect(files[1], ["Source"], LAST)).status.ending).toBe("completed");
  expect(await release()).toEqual([[2, 0], []]);
});

test("the first rows behind a sort serve the edits that need no more, and only those", async () => {
  const Sort = { type: "SortRows", fields: { field: { name: "id", ascending: false } } };
  const count = { type: "GroupBy", fields: { field: { aggregate: "n", subject: "id", type: "COUNT_ALL" } } };
  const spec = (Last) => ({ transforms: { Source: csvSource(), Sort, Last } });
  const file = savePipeline(spec(DUMMY), { "data.csv": csv(40_000) });
  const [jobs, sample] = [await jobRunner(), { sampling: { mode: "first", size: 10 } } as const];
  const starts = [];
  for (const Last of [DUMMY, idFilter("<", 39_990), idFilter("<", 20_000), count, DUMMY]) {
    writeFileSync(file, pipelineXml(spec(Last)));
    const report = await jobs.inspect(file, ["Last"], sample, { keepsInputs: true });
    expect(await allRows(report)).toEqual(
      await allRows(await (await jobRunner()).inspect(file, ["Last"], sample)),
    );
    starts.push(
      report.plan?.caches.map(({ stream, isHead }) => `${stream.transform}${isHead ? " head" : ""}`).join(),
    );
  }
  expect(starts).toEqual([undefined, "Sort head", "Source", "Source", "Sort"]);
});
