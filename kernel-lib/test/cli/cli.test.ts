import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CLI, cli, jsonLines, startNode, until } from "../support/built";
import { counting, csvSource, DUMMY, idFilter, SAVE } from "../support/jobs";
import { folderWith, grid, savePipeline } from "../support/pipelines";

const JSONL = ["--format", "jsonl"];
const routed = () =>
  savePipeline(
    {
      transforms: {
        Source: csvSource("${PROJECT_HOME}/${NAME}.csv"),
        Filter: idFilter(">", 1, { send_true_to: "Save", send_false_to: "Rest" }),
        Save: SAVE,
        Rest: DUMMY,
      },
      hops: ["Source > Filter > Save", "Filter > Rest"],
      parameters: { NAME: "data" },
    },
    { "data.csv": "id;name\n1;a\n2;\x1b[31mred\n3;\n", "bad=1.csv": "id;name\n1;a\nx;b\n" },
  );

test("jsonl has each type in its exact form", async () => {
  const values = {
    Integer: "9007199254740993",
    Number: "0.1",
    BigNumber: "123456789012345678901234567890.5",
    Date: "2024/03/31 00:00:00.000",
    Timestamp: "2024/03/31 12:00:00.123456789",
    Boolean: "Y",
    Binary: "hi",
    JSON: '{"id": 123456789012345678901234567890}',
    Geometry: "SRID=2056;POINT (1 2)",
  };
  const fields = Object.keys(values).map((type) => `${type}:${type}`);
  const file = savePipeline({
    transforms: { Source: grid(fields, [Object.values(values), fields.map(() => null)]) },
  });
  const { code, stdout } = await cli(["capture", file, "Source", ...JSONL]);
  expect([code, ...stdout.split("\n")]).toEqual([
    0,
    '{"Integer":9007199254740993,"Number":0.1,"BigNumber":"123456789012345678901234567890.5","Date":"2024-03-30T23:00:00.000Z",' +
      '"Timestamp":"2024-03-31T10:00:00.123456789Z","Boolean":true,"Binary":"aGk=","JSON":{"id":123456789012345678901234567890},' +
      '"Geometry":"SRID=2056;POINT (1 2)"}',
    `{${Object.keys(values).map((name) => `"${name}":null`)}}`,
    "",
  ]);
});

test("capture prints rows to standard output and status to standard error, and writes nothing", async () => {
  const file = routed();
  const { code, stdout, stderr } = await cli(["capture", file, "Save"]);
  expect([code, stdout]).toEqual([0, "id  name\n 2  \\u001b[31mred\n 3  <null>\n"]);
  expect(stderr).toMatch(
    /Save · MAIN · sample: all 2 rows · completed[^]*Held, so nothing was written: "Save"/,
  );
  expect(existsSync(join(dirname(file), "out.csv"))).toBe(false);
  const limited = await cli(["capture", file, "Filter", "--target", "Save", "--size", "1", ...JSONL]);
  expect([limited.code, jsonLines(limited.stdout).length, limited.stderr]).toEqual([
    0,
    1,
    expect.stringContaining("Sample limit reached"),
  ]);
});

test("a failure prints the rows before it and one message, and exits with 1", async () => {
  const { code, stdout, stderr } = await cli([
    "capture",
    routed(),
    "Source",
    "--param",
    "NAME=bad=1",
    "--all",
    ...JSONL,
  ]);
  expect([code, jsonLines(stdout)]).toEqual([1, [{ id: 1, name: "a" }]]);
  expect(stderr.match(/^error: .*/gm)).toEqual([
    expect.stringMatching(/test\.hpl: Transform "Source": .*bad=1\.csv/),
  ]);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test.each([
  [["capture"], 2],
  [["capture", "p.hpl", "A", "--error", "--input", "B"], 2],
  [["capture", "p.hpl", "A", "--param", "canary"], 2],
  [["replay", "p.hpl"], 2],
  [["capture", "missing.hpl", "A"], 1],
  [["--help"], 0],
])("%j exits with %i", async (args, expected) => {
  const { code, stdout, stderr } = await cli(args);
  expect([code, (code === 0 ? stdout : stderr).length > 0, stderr.includes("canary")]).toEqual([
    expected,
    true,
    false,
  ]);
});

test("run writes, and prints no rows", async () => {
  const file = routed();
  const { code, stdout, stderr } = await cli(["run", file]);
  expect([code, stdout, stderr]).toEqual([0, "", expect.stringContaining("Filter → Save: 2 rows")]);
  expect(readFileSync(join(dirname(file), "out.csv"), "utf8")).toMatch(/^id;name\n2;/);
});

test("record, caches and replay work across processes", async () => {
  const [file, cache] = [routed(), folderWith()];
  const refused = await cli(["replay", file, "--from", "Save"], { cache });
  expect([refused.code, refused.stderr]).toEqual([
    1,
    expect.stringContaining("Filter · TARGET → Save cannot be replayed: it has no cache"),
  ]);
  expect(await cli(["record", file, "Filter"], { cache })).toMatchObject({
    code: 0,
    stdout: "",
    stderr: expect.stringMatching(/Recorded 3 rows · \d+ rows?\/s · [\d.]+ KiB/),
  });
  const listed = jsonLines((await cli(["caches", ...JSONL], { cache })).stdout);
  expect(listed.map(({ stream, state, freshness }) => [stream.peer, state, freshness.state]).sort()).toEqual([
    ["Rest", "complete", "fresh"],
    ["Save", "complete", "fresh"],
  ]);
  const { stdout, stderr } = await cli(["replay", file, "--from", "Save", "--show", "Save", ...JSONL], {
    cache,
  });
  expect(jsonLines(stdout).map(({ id }) => id)).toEqual([2, 3]);
  expect(stderr).toMatch(/Reads Filter · TARGET → Save from cache-.*\nExecutes "Save" \(held\)\./);
  expect(
    (await cli(["caches", "--pin", listed[0].id, "--delete", listed[0].id], { cache })).stderr,
  ).toContain("is pinned");
});

test("Ctrl+C exits with 1, and leaves an incomplete cache that can be viewed", async () => {
  const cache = folderWith({ "caches/other": "" });
  const { ended, signalGroup } = startNode(
    [CLI, "record", savePipeline({ transforms: counting() }), "Source"],
    { cache },
  );
  await until(() =>
    readdirSync(join(cache, "caches"), { recursive: true }).some((path) => String(path).endsWith(".parquet")),
  );
  signalGroup("SIGINT");
  expect(await ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/incomplete cache: .* cancelled[^]*Cancelled after/),
  });
  const [{ id, state }] = jsonLines((await cli(["caches", ...JSONL], { cache })).stdout);
  const head = await cli(["caches", "--show", id, ...JSONL], {
    cache,
    wrapper: ["bash", "-c", 'set -o pipefail; "$@" | head -n 2', "bash"],
  });
  expect([state, head.code, head.stdout]).toEqual(["incomplete", 0, '{"id":1}\n{"id":2}\n']);
});
