import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { extentLabel, streamLabel } from "../../src/protocol/labels";
import type { JobReport } from "../../src/jobs/job";
import { conditionsOf } from "../../src/session/layers/where";
import { readCaches } from "../../src/store/cache-folder";
import { counting, csvSource, DUMMY, idFilter, jobRunner, rowsOf, SAVE } from "../support/jobs";
import { grid, savePipeline } from "../support/pipelines";

let jobs: Awaited<ReturnType<typeof jobRunner>>;
beforeAll(async () => void (jobs = await jobRunner()));

const idsOf = ({ layers }: JobReport) =>
  Promise.all(layers.map(async (layer) => (await rowsOf(layer)).map(([id]) => Number(id))));
const labelsOf = ({ layers }: JobReport) => layers.map(({ info }) => extentLabel(info));
const streamsOf = ({ layers }: JobReport) => layers.map(({ info }) => streamLabel(info.stream));
const first = (size: number) => ({ sampling: { mode: "first" as const, size } });

describe("streams", () => {
  const routed = () =>
    savePipeline({
      transforms: {
        ...counting(4),
        Filter: idFilter("=", 1, { send_true_to: "Passed", send_false_to: "Rejected" }),
        Passed: DUMMY,
        Rejected: { type: "Unknown" },
      },
      hops: ["Rows > Source > Filter > Passed", "Filter > Rejected"],
    });

  test("a bare name gives each output in use, in one run", async () => {
    const report = await jobs.inspect(routed(), ["filter", { transform: "Filter", input: "Source" }]);
    expect(streamsOf(report)).toEqual([
      "Filter · TARGET → Passed",
      "Filter · TARGET → Rejected",
      "Filter · INPUT ← Source",
    ]);
    expect(await idsOf(report)).toEqual([[1], [2, 3, 4], [1, 2, 3, 4]]);
  });

  test("an empty MAIN keeps its fields, and says where the rows went", async () => {
    const [{ info }] = (await jobs.inspect(routed(), [{ transform: "Filter" }])).layers;
    expect([info.rowCount, info.fields[0].name]).toEqual([0, "id"]);
    expect(info.notes).toEqual([
      'MAIN is empty because "Filter" sent its rows elsewhere: 1 row to "Passed", 3 rows to "Rejected".',
    ]);
  });

  test.each([
    [{ transform: "Filter", error: true }, /"Filter" has no enabled error hop/],
    [{ transform: "Filter", target: "Rejectd" }, /no target "Rejectd". Did you mean "Rejected"/],
    [{ transform: "Source", target: "Filter" }, /It has no target on an enabled hop/],
    [{ transform: "Passed", input: "Source" }, /no input "Source".* Its inputs are "Filter"/],
    [{ transform: "Passed", copy: 1 }, /no copy 1/],
    ["Sorce", /test\.hpl: There is no transform "Sorce". Did you mean "Source"\?/],
    ["Rejected", /"Rejected" \(Unknown\) would have to run/],
  ])("%j is refused, and activates no port", (selector, message) =>
    expect(jobs.inspect(routed(), [selector])).rejects.toThrow(message),
  );
});

describe("the label says what a sample is", () => {
  test.each([
    [undefined, first(3), "limit", [1, 2, 3], "sample: first 3 rows, total unknown · sample limit reached"],
    [3, first(10), "completed", [1, 2, 3], "sample: all 3 rows · completed"],
    [
      2500,
      { sampling: { mode: "last" as const, size: 2 } },
      "completed",
      [2499, 2500],
      "sample: last 2 of 2,500 rows · completed",
    ],
    [
      2500,
      { where: conditionsOf({ id: [7, 2400n] }) },
      "completed",
      [7, 2400],
      "sample: all 2 matching rows (id = 7 or = 2400, of 2,500 rows) · completed",
    ],
  ])("%s rows, %j", async (count, sample, ending, ids, label) => {
    const report = await jobs.inspect(savePipeline({ transforms: counting(count) }), ["Source"], sample);
    expect([report.status.ending, await idsOf(report), labelsOf(report)]).toEqual([ending, [ids], [label]]);
  });

  test("a source that ends beyond the limit gives its true total", async () => {
    const report = await jobs.inspect(
      savePipeline({ transforms: { Source: grid(["id:Integer"], [[1], [2], [3]]) } }),
      ["Source"],
      first(2),
    );
    expect([report.status.ending, labelsOf(report)]).toEqual([
      "limit",
      ["sample: first 2 of 3 rows · sample limit reached"],
    ]);
  });

  test("a timeout and a cancellation keep the rows so far, and report progress", async () => {
    const [file, last] = [
      savePipeline({ transforms: counting() }),
      { sampling: { mode: "last" as const, size: 2 } },
    ];
    const controller = new AbortController();
    const onProgress = (text: string) =>
      /Source · MAIN: [1-9][\d,]* rows · [\d,]+ rows\/s/.test(text) && controller.abort();
    const cancelled = await jobs.inspect(file, ["Source"], last, { signal: controller.signal, onProgress });
    const total = cancelled.layers[0].info.streamRowCount;
    expect([cancelled.status.ending, await idsOf(cancelled)]).toEqual(["cancelled", [[total - 1, total]]]);
    const timedOut = await jobs.inspect(file, ["Source"], last, { timeoutSeconds: 0.2 });
    expect([timedOut.status.ending, labelsOf(timedOut)[0]]).toEqual([
      "timeout",
      expect.stringMatching(/total unknown · timeout$/),
    ]);
  });

  test("a failure names file, transform, line and field, beside the rows before it", async () => {
    const file = savePipeline(
      { transforms: { Source: csvSource(), Result: DUMMY } },
      { "data.csv": "id;name\n1;a\n2;b\nthree;c\n4;d\n" },
    );
    const report = await jobs.inspect(file, ["Result"]);
    expect([report.status.ending, await idsOf(report)]).toEqual(["failed", [[1, 2]]]);
    expect(report.status.error).toMatch(/test\.hpl: Transform "Source": .*data\.csv.*line 4.*"three"/is);
    expect(report.status.error).toContain('"id"');
  });

  test("text that lazy conversion could not read stays in its row, with the reason", async () => {
    const file = savePipeline(
      { transforms: { Source: csvSource(undefined, { lazy_conversion: true }) } },
      { "data.csv": "id;name\nthree;c\n" },
    );
    const [layer] = (await jobs.inspect(file, ["Source"])).layers;
    expect((await rowsOf(layer))[0][0]).toMatchObject({ text: "three" });
    expect(layer.info.notes[0]).toMatch(/left 1 value as text.*line 2/i);
  });
});

test("where and bbox sample only matching rows", async () => {
  const places = [
    [1, "SO", "POINT(5 5)"],
    [2, "so", "POINT(5 5)"],
    [3, "SO", "LINESTRING(0 20,20 0)"],
    [4, "SO", "LINESTRING(0 40,40 0)"],
    [5, "SO", "broken"],
    [6, null, "POINT(5 5)"],
  ];
  const file = savePipeline({ transforms: { Source: grid(["id:Integer", "canton", "place"], places) } });
  const ids = async (sample: object) => (await idsOf(await jobs.inspect(file, ["Source"], sample)))[0];
  expect(await ids({ where: conditionsOf({ canton: "SO" }), bbox: [0, 0, 12, 12] })).toEqual([1, 3]);
  expect(await ids({ where: conditionsOf({ canton: null }) })).toEqual([6]);
  expect(await ids({ where: conditionsOf({ id: { gt: 1, le: 4 }, place: { contains: "line" } }) })).toEqual([
    3, 4,
  ]);
  await expect(ids({ where: conditionsOf({ kanton: "SO" }) })).rejects.toThrow(
    /Source · MAIN: There is no field "kanton"/,
  );
  await expect(ids({ where: conditionsOf({ id: "one" }) })).rejects.toThrow(
    /"one" does not fit the Integer field/,
  );
});

test("a later transform does not change a captured field", async () => {
  const convert = {
    type: "SelectValues",
    fields: { meta: { name: "id", type: "String", conversion_mask: "000" } },
  };
  const { layers } = await jobs.inspect(savePipeline({ transforms: { ...counting(1), Convert: convert } }), [
    "Source",
    "Convert",
  ]);
  expect(await Promise.all(layers.map(rowsOf))).toEqual([[[1n]], [["001"]]]);
});

test("looking writes nothing, and the next look sees an edit", async () => {
  const file = savePipeline({ transforms: { ...counting(2), Save: SAVE, Result: DUMMY } });
  const [text, files] = [readFileSync(file, "utf8"), readdirSync(dirname(file))];
  const report = await jobs.inspect(file, ["Result"]);
  expect([report.status.held, await idsOf(report)]).toEqual([["Save"], [[1, 2]]]);
  expect([readFileSync(file, "utf8"), readdirSync(dirname(file))]).toEqual([text, files]);
  expect((await readCaches(join(jobs.cache.root, "caches"))).caches).toEqual([]);
  writeFileSync(file, text.replace("<limit>2", "<limit>3"));
  expect(await idsOf(await jobs.inspect(file, ["Result"]))).toEqual([[1, 2, 3]]);
});

test("a password is in no error", async () => {
  const file = savePipeline({ transforms: { Source: csvSource("${PROJECT_HOME}/${DB_PASSWORD}.csv") } });
  const outcome = await jobs.inspect(file, ["Source"], {}, { parameters: { DB_PASSWORD: "canary" } }).then(
    ({ status }) => status.error,
    ({ message }) => message,
  );
  expect(outcome).toMatch(/\*\*\*\.csv/);
  expect(outcome).not.toContain("canary");
});
