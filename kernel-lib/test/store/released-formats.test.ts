/** The fixtures are what a release wrote. Every later one must open them, so they are never made anew. */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Geometry } from "../../src/geometry/geometry";
import { CellHistory } from "../../src/session/cell-calls";
import { Notebook } from "../../src/sharing/notebook";
import { openArchive } from "../../src/sharing/open-archive";
import { BigDecimal } from "../../src/values/big-decimal";
import { Timestamp } from "../../src/values/timestamp";
import { encodeRow } from "../../src/values/wire";
import { newSession } from "../support/built";
import { jobRunner, rowsOf } from "../support/jobs";
import { folderWith } from "../support/pipelines";

const FIXTURES = join(__dirname, "fixtures");

const TYPES = [
  [
    9007199254740993n,
    3.14,
    BigDecimal.parse("123456789012345678901234567890123456789012345.50"),
    "Zürich",
    new Date("9999-12-31T22:59:59.999Z"),
    new Timestamp(1711879200123456789n),
    true,
    Uint8Array.of(104, 105),
    '{"id":123456789012345678901234567890}',
    "123e4567-e89b-12d3-a456-426614174000",
    "192.0.2.1",
    new Geometry("SRID=2056;POINT M (1 2 9)"),
  ],
  [
    -9223372036854775807n,
    -0,
    BigDecimal.parse("-0.000001"),
    "\ufeffmarked",
    new Date("1890-04-30T23:00:00Z"),
    new Timestamp(-3600000000001n),
    false,
    Uint8Array.of(195, 169),
    "[1]",
    null,
    null,
    new Geometry("CIRCULARSTRING (0 0, 1 1, 2 0)"),
  ],
  Array(12).fill(null),
].map(encodeRow);

const LAZY = [
  ["7", "POINT (1 2)"],
  [{ unconverted: "seven", reason: expect.stringContaining("line 3") }, "POINT (1"],
  ["8", null],
];

test.each([
  [1, { Types: TYPES, Lazy: LAZY }],
  [2, { Types: TYPES, Lazy: LAZY, Result: LAZY }],
  [3, { "Step 39": [["1"], ["2"]] }],
])("caches of format %i are listed, and open whole", async (version, expected) => {
  const root = folderWith();
  cpSync(join(FIXTURES, `caches-${version}`), join(root, "caches"), { recursive: true });
  const rows = {};
  for (const cache of await newSession({ HOP_INSPECTOR_CACHE: root }).caches()) {
    expect(cache.state).toBe("complete");
    const objects = await (await cache.view()).layers[0].rows();
    rows[cache.stream!.transform] = objects.map((row) => encodeRow(Object.values(row)));
  }
  expect(rows).toEqual(expected);
});

test("an archive of format 1 opens, and its caches serve a later engine", async () => {
  const { folder } = await openArchive(join(FIXTURES, "archive-1.zip"), folderWith());
  const [jobs, file] = [await jobRunner({ behaviour: "builtin 1000" }), join(folder, "types.hpl")];
  const [types] = (await jobs.record(file, ["Types"])).layers;
  expect(types.info.freshness).toEqual({
    state: "unverified",
    reasons: ["it was recorded by the engine builtin 1"],
  });
  expect((await rowsOf(types)).map(encodeRow)).toEqual(TYPES);
  const [result] = (await jobs.replay(file, { from: "Result" })).layers;
  expect((await rowsOf(result)).map(encodeRow)).toEqual(LAZY);
});

test("a cache of format 1 cannot prove that it is fresh", async () => {
  const { folder } = await openArchive(join(FIXTURES, "archive-1.zip"), folderWith());
  const [root, project] = [folderWith(), folderWith({ "project-config.json": "{}" })];
  cpSync(join(folder, ".hop-inspector/caches"), join(root, "caches"), { recursive: true });
  cpSync(join(folder, "types.hpl"), join(project, "types.hpl"));
  const jobs = await jobRunner({ root, behaviour: "builtin 1" });
  await expect(jobs.replay(join(project, "types.hpl"), { from: "Result" })).rejects.toThrow(
    "is stale: an earlier release recorded it",
  );
});

test("an archive of format 1 serves without its secrets, and never for other values", async () => {
  const { folder } = await openArchive(join(FIXTURES, "archive-1-secrets.zip"), folderWith());
  const [jobs, file] = [await jobRunner(), join(folder, "p.hpl")];
  const [replayed] = (await jobs.replay(file, { from: "Out" })).layers;
  expect(await rowsOf(replayed)).toEqual([[1n, "SO", "SO", "https://example.org/?key=roads", "for SO"]]);
  expect(replayed.info.freshness?.state).toBe("unverified");
  for (const parameters of [{ CANTON_KEY: "BE" }, { LAYER: "rivers" }] as Record<string, string>[])
    await expect(jobs.replay(file, { from: "Out" }, { parameters })).rejects.toThrow(
      /is stale: .*"V".* changed/,
    );
});

test("an archive of format 2 answers each cell as it was answered for the sender", async () => {
  const { folder, notebook } = await openArchive(join(FIXTURES, "archive-2.zip"), folderWith());
  const { session, record, replay, inspect } = newSession();
  const [file, history] = [join(folder, "ids.hpl"), new CellHistory()];
  const cells = new Notebook(notebook).codeCells;
  expect(cells.map(({ calls }) => calls.map(({ kind }) => kind))).toEqual([
    ["record"],
    ["record"],
    ["replay"],
  ]);
  const sources = JSON.parse(readFileSync(notebook, "utf8")).cells.map(
    ({ source }: { source: string }) => source,
  );
  session.onCall((call) => (call.cell = history.begin(sources.shift() ?? "", undefined, false)));
  const results = [
    await record(file, "Result"),
    await record(file, ["Drop", "Result"]),
    await replay(file, { from: "Result" }),
  ];
  expect(results.map(({ layers }) => layers.map(({ id }) => id))).toEqual(
    cells.map(({ calls }) => calls[0].made),
  );
  expect(await results[0].layer("Result").rows()).toEqual([{ id: 2n }, { id: 3n }]);
  expect(await (await inspect(file, "Result")).layers[0].rows()).toEqual([{ id: 3n }]);
});
