/** Each kind of thing that can change rows, and what a cache then says about itself. */
import { chmodSync, cpSync, mkdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { releaseOf } from "../../src/apache-hop/server/installation";
import { variationOfSql } from "../../src/formats/database/varying-queries";
import { connectionFiles, execute, tableInput, tableOutput } from "../support/databases";
import { counting, csvSource, DUMMY, type JobSettings, jobRunner, rowsOf } from "../support/jobs";
import {
  folderWith,
  grid,
  type PipelineSpec,
  pipelineXml,
  savePipeline,
  writeFiles,
} from "../support/pipelines";

type Transforms = PipelineSpec["transforms"];
const DATA = "id;name\n1;a\n";

const variable = (text: string) => ({
  type: "GetVariable",
  fields: { field: { name: "value", variable: text, type: "String" } },
});
const systemInfo = (type: string) => ({ type: "SystemInfo", fields: { field: { name: "value", type } } });
const random = (type: string, seed?: number) => ({
  type: "RandomValue",
  seed,
  fields: { field: { name: "value", type } },
});
const after = (Source: { type: string; [setting: string]: unknown }) => ({
  Grid: grid(["a"], [["a"]]),
  Source,
});
const formula = (text: string) => ({
  type: "Formula",
  formulas: { formula: { field_name: "x", formula: text, value_type: 1 } },
});
const script = (text: string) => ({
  Grid: grid(["a"], [["a"]]),
  Source: {
    type: "ScriptValueMod",
    jsScripts: {
      jsScript: { jsScript_type: 0, jsScript_name: "tab", jsScript_script: `var x = String(${text});` },
    },
    fields: { field: { name: "x", type: "String" } },
  },
});
const textFile = (more: object) => ({
  type: "TextFileInput2",
  file_type: "CSV",
  separator: ";",
  format: "mixed",
  file: { name: "${PROJECT_HOME}/in", filemask: ".*\\.csv", include_subfolders: true },
  fields: { field: { name: "id", type: "String" } },
  ...more,
});

/** Records "Source". `verdict` is the freshness or the refusal of a replay that needs it. */
async function recorded(transforms: Transforms, files = {}, first: JobSettings = {}) {
  const jobs = await jobRunner();
  const file = savePipeline({ transforms: { ...transforms, Out: DUMMY } }, files);
  const [{ info, store }] = (await jobs.record(file, ["Source"], first)).layers;
  const verdict = (settings: JobSettings = first, at = file): Promise<string> =>
    jobs.replay(at, { from: "Out", planOnly: true }, settings).then(
      ({ plan }) => [plan!.caches[0].freshness.state, ...plan!.caches[0].freshness.reasons].join(": "),
      ({ message }) => message.replace(/^.* is stale: (.*)\. To mend.*$/, "stale: $1"),
    );
  const folder = dirname(file);
  const copy = () => {
    const target = folderWith();
    cpSync(folder, target, { recursive: true, preserveTimestamps: true });
    return join(target, "test.hpl");
  };
  return {
    jobs,
    file,
    folder,
    info,
    verdict,
    copy,
    manifest: readFileSync(join(store.folder, "manifest.json"), "utf8"),
  };
}

afterEach(() => jest.restoreAllMocks());

describe("what looks like a secret counts", () => {
  test.each([
    ["https://example.org/?key=${CANTON}", "CANTON"],
    ["${CANTON_KEY}", "CANTON_KEY"],
    ["https://user:${WORD}@example.org/", "WORD"],
    ["${DB_PASSWORD}", "DB_PASSWORD"],
  ])("as a variable in %s", async (text, name) => {
    const { verdict, manifest } = await recorded(
      { Source: variable(text) },
      {},
      { parameters: { [name]: "first" } },
    );
    expect(await verdict()).toBe("fresh");
    expect(await verdict({ parameters: { [name]: "second" } })).toBe(
      `stale: the variable ${name}, which "Source" uses, changed`,
    );
    if (/WORD/.test(name)) expect(manifest).not.toContain('"first"');
  });

  test.each(["?key=%", "x;token=%", "https://user:%@example.org", "Encrypted 2be98afc86aa7f2e%"])(
    "as an edit of %s",
    async (text) => {
      const source = (value: string) => ({ Source: grid(["a"], [[text.replace("%", value)]]) });
      const { verdict, file } = await recorded(source("abc1"));
      writeFileSync(file, pipelineXml({ transforms: { ...source("abc2"), Out: DUMMY } }));
      expect(await verdict()).toBe('stale: the settings of "Source" changed');
    },
  );

  test("as a part of a path that a row names", async () => {
    const transforms = {
      Names: grid(["file"], [["geodata/a.csv"]]),
      Source: csvSource("", { filename_field: "file" }),
    };
    const { verdict, folder, manifest } = await recorded(
      transforms,
      { "geodata/a.csv": DATA },
      { variables: { DB_PASSWORD: "geodata" } },
    );
    expect([await verdict(), manifest.includes("geodata")]).toEqual(["fresh", false]);
    writeFileSync(join(folder, "geodata/a.csv"), `${DATA}2;b\n`);
    expect(await verdict()).toBe('stale: the file a.csv, which "Source" reads, changed');
  });

  test("but a connection's password does not, unless rows show it too", async () => {
    const database = { pluginId: "SQLITE", databaseName: join(folderWith(), "a.db") };
    await execute(database, "CREATE TABLE t (a TEXT)");
    const files = connectionFiles({ ...database, username: "${USER}", password: "${PW}" });
    const [first, second] = [
      { variables: { PW: "one", USER: "u" } },
      { variables: { PW: "two", USER: "u" } },
    ];
    const plain = await recorded({ Source: tableInput("SELECT a FROM t") }, files, first);
    writeFiles(plain.folder, connectionFiles({ ...database, username: "${USER}", password: "new" }));
    expect(await plain.verdict(second)).toBe("fresh");
    expect(await plain.verdict({ variables: { USER: "other" } })).toMatch(/^stale: the variable USER/);
    const shown = await recorded(
      { Source: tableInput("SELECT '${PW}' AS a", { variables_active: true }) },
      files,
      first,
    );
    expect(await shown.verdict(second)).toMatch(/^stale: the variable PW/);
  });
});

describe("places, times and permissions count where they become values", () => {
  const FILES = { "in/a.csv": DATA, "data.csv": DATA };
  const listing = { type: "GetFileNames", file: { name: "${PROJECT_HOME}/in", filemask: ".*" } };

  test.each<[string, Transforms["Source"], string]>([
    ["a plain reader", textFile({}), "fresh"],
    ["the short name", textFile({ shortFileFieldName: "short", sizeFieldName: "size" }), "fresh"],
    ["the file's name", textFile({ include: true, include_field: "file" }), "lies elsewhere"],
    ["the folder", textFile({ pathFieldName: "folder" }), "lies elsewhere"],
    ["the URI", textFile({ uriNameFieldName: "uri" }), "lies elsewhere"],
    ["a listing", listing, "lies elsewhere"],
    [
      "the name of a CSV file",
      csvSource(undefined, { include_filename: true, filename_field: "file" }),
      "uses PROJECT_HOME, which has another",
    ],
    ["PROJECT_HOME", variable("${PROJECT_HOME}/x"), "uses PROJECT_HOME, which has another"],
    [
      "the pipeline's folder",
      variable("${Internal.Entry.Current.Folder}"),
      "Current.Folder, which has another",
    ],
    ["the pipeline's file", systemInfo("pipeline file name"), "Filename.Directory, which has another"],
  ])("in a copy of the project: %s", async (_, Source, expected) => {
    const { verdict, copy } = await recorded({ Source }, FILES);
    expect(await verdict()).toBe("fresh");
    expect(await verdict({}, copy())).toMatch(
      expected === "fresh" ? /^fresh$/ : new RegExp(`^stale: .*${expected}`),
    );
  });

  test.each<[string, Transforms["Source"], RegExp]>([
    ["a plain reader", textFile({}), /^fresh$/],
    [
      "the additional field",
      textFile({ lastModificationTimeFieldName: "time" }),
      /^stale: .*has another time/,
    ],
    ["a listing", listing, /^stale: .*has another time/],
  ])("after a file is touched: %s", async (_, Source, expected) => {
    const { verdict, folder } = await recorded({ Source }, FILES);
    utimesSync(join(folder, "in/a.csv"), 1e9, 1e9);
    expect(await verdict()).toMatch(expected);
  });

  test("a listing's permissions count as they are for this user", async () => {
    const { jobs, file, verdict, folder } = await recorded({ Source: listing }, FILES);
    const rows = async () => rowsOf((await jobs.inspect(file, ["Source"])).layers[0]);
    const before = await rows();
    chmodSync(join(folder, "in/a.csv"), 0o400);
    const isSame = String(await rows()) === String(before);
    expect(await verdict()).toMatch(isSame ? /^fresh$/ : /^stale: .*has other permissions/);
  });

  test("Java's variables for the machine count", async () => {
    const { verdict } = await recorded({ Source: variable("${user.dir}") });
    expect(await verdict()).toBe("fresh");
    expect(await verdict({ workingFolder: folderWith() })).toMatch(/^stale: "Source" uses user.dir/);
    expect(await verdict({ variables: { "user.dir": "x" } })).toMatch(/^stale: the variable user.dir/);
  });

  test("the order of files counts", async () => {
    const { verdict, folder } = await recorded(
      { Source: textFile({}) },
      { "in/1/a.csv": "a\n", "in/2/b.csv": "b\n" },
    );
    renameSync(join(folder, "in/1"), join(folder, "in/3"));
    expect(await verdict()).toBe('stale: the files that "Source" reads come in another order');
  });

  test("so does the working folder, for a relative path in a row", async () => {
    const calculation = { field_name: "sum", calc_type: "MD5", field_a: "file" };
    const transforms = { Names: grid(["file"], [["a.csv"]]), Source: { type: "Calculator", calculation } };
    const { verdict, folder } = await recorded(transforms, { "a.csv": DATA, "in/a.csv": "other" });
    expect(await verdict()).toBe("fresh");
    expect(await verdict({ workingFolder: join(folder, "in") })).toMatch(
      /^stale: the working folder changed/,
    );
  });
});

describe("the clock and chance", () => {
  const [CLOCK, CHANCE, MACHINE] = [
    "reads the clock",
    "depends on chance",
    "depends on the state of this machine",
  ];
  const label = (doubt?: string) =>
    doubt ? `unverified: "Source" ${doubt}, and the capture is 0 min old` : "fresh";

  test.each<[string, Transforms, string?]>([
    ["the date", { Source: systemInfo("system date (fixed)") }, CLOCK],
    ["a period", { Source: systemInfo("last month end") }, CLOCK],
    ["the host", { Source: systemInfo("hostname") }, MACHINE],
    ["the pipeline's name", { Source: systemInfo("pipeline name") }, undefined],
    ["the run's id", { Source: variable("${Internal.Pipeline.ID}") }, CHANCE],
    ["the transform's id", { Source: variable("${Internal.Transform.ID}") }, CHANCE],
    ["a random number", { Source: random("random integer") }, CHANCE],
    ["a seeded number", { Source: random("random integer", 7) }, undefined],
    ["a UUID, seeded or not", { Source: random("random uuid", 7) }, CHANCE],
    [
      "a reservoir",
      { Rows: counting(9).Rows, Source: { type: "ReservoirSampling", sample_size: 2, seed: 1 } },
      undefined,
    ],
    [
      "fake data",
      after({ type: "Fake", fields: { field: { name: "x", type: "Name", topic: "name" } } }),
      CHANCE,
    ],
    ["a formula with TODAY", after(formula("TODAY()")), CLOCK],
    ["a formula with RAND", after(formula("RAND()")), CHANCE],
    ["another formula", after(formula("LEN([a])")), undefined],
    ["new Date()", script("new Date()"), CLOCK],
    ["Date.now", script("this['Da' + 'te'].now()"), CLOCK],
    ["Date()", script("Date()"), CLOCK],
    ["a date's constructor", script("new (new Date(0).constructor)()"), CLOCK],
    ["Math.random", script("[1].map(Math.random)"), CHANCE],
    ["a given date", script("new Date(0).getTime() + (false && Math.random())"), undefined],
  ])("%s", async (_, transforms, doubt) => {
    const timeZone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
    expect(await (await recorded(transforms, {}, { timeZone })).verdict()).toBe(label(doubt));
  });

  test("a variable that a script asks for counts, whatever its text shows", async () => {
    const { verdict } = await recorded(script("getVariable('A' + 'B', '') + getEnvironmentVar('C')"));
    expect(await verdict({ variables: { AB: "1" } })).toMatch(/^stale: the variable AB/);
    expect(await verdict({ variables: { C: "1" } })).toMatch(/^stale: the variable C/);
  });

  test("a replay reads such rows only where it is told to start behind them", async () => {
    const { jobs, file, info } = await recorded({ Source: random("random uuid") });
    const replayed = async (request: object) => {
      const { layers, plan } = await jobs.replay(file, request);
      return [plan!.caches.length, layers[0].info.freshness!.state, String(await rowsOf(layers[0]))];
    };
    const first = await replayed({ from: "Out" });
    expect(first).toEqual([1, "unverified", expect.any(String)]);
    const second = await replayed({ to: "Out" });
    expect(second).toEqual([0, "unverified", expect.not.stringContaining(String(first[2]))]);
    expect(await replayed({ to: "Out", caches: [info.id] })).toEqual(first);
  });

  test("a child's count", async () => {
    const child = {
      In: { type: "MappingInput" },
      Now: systemInfo("today start"),
      Out: { type: "MappingOutput" },
    };
    const transforms = {
      Grid: grid(["a"], [["a"]]),
      Source: { type: "SimpleMapping", filename: "${PROJECT_HOME}/c.hpl" },
    };
    const { verdict } = await recorded(transforms, { "c.hpl": pipelineXml({ transforms: child }) });
    expect(await verdict()).toMatch(/^unverified: "Now" in c.hpl reads the clock/);
  });

  test("a two-digit year is fresh until its century can change", async () => {
    const year = new Date().getUTCFullYear();
    const text = `01.06.${String((year - 75) % 100).padStart(2, "0")}`;
    const { verdict } = await recorded({
      Source: grid([{ name: "day", type: "Date", format: "dd.MM.yy" }], [[text]]),
    });
    expect(await verdict()).toBe("fresh");
    jest.spyOn(Date, "now").mockReturnValue(Date.UTC(year + 5, 0));
    expect(await verdict()).toMatch(/^unverified: "Source" reads a two-digit year/);
  });

  test.each<[string, string, string?]>([
    ["SQLITE", "SELECT a FROM t", undefined],
    ["SQLITE", "SELECT date('now') AS a", CLOCK],
    ["SQLITE", "SELECT a FROM t ORDER BY random()", CHANCE],
    ["SQLITE", "SELECT a FROM outer_view", CLOCK],
    ["DUCKDB", "SELECT a FROM t", undefined],
    ["DUCKDB", "SELECT a FROM t USING SAMPLE 1", CHANCE],
    ["DUCKDB", "SELECT a FROM outer_view", CLOCK],
  ])("on %s, %s", async (pluginId, sql, doubt) => {
    const database = { pluginId, databaseName: join(folderWith(), "a.db") };
    await execute(
      database,
      "CREATE TABLE t (a TEXT)",
      "CREATE VIEW inner_view AS SELECT a FROM t WHERE a < CAST(CURRENT_DATE AS TEXT)",
      "CREATE VIEW outer_view AS SELECT a FROM inner_view",
    );
    const { verdict } = await recorded({ Source: tableInput(sql) }, connectionFiles(database));
    expect(await verdict()).toBe(label(doubt));
  });

  test.each<[string, string?]>([
    ["SELECT strftime('%s')", "clock"],
    ["SELECT julianday ( ) - 1", "clock"],
    ['SELECT datetime("now")', "clock"],
    ["SELECT datetime(a, 'localtime')", "machine"],
    ["SELECT strftime('%Y', lower(a)), date(a), now, 'at random()' /* now() */ FROM t", undefined],
  ])("the text of %s", (sql, variation) => expect(variationOfSql(sql, "sqlite")).toBe(variation));

  test("keys that a database generates are never fresh", async () => {
    const database = { pluginId: "SQLITE", databaseName: join(folderWith(), "a.db") };
    await execute(database, "CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT)");
    const transforms = {
      Grid: grid(["a"], [["a"]]),
      Source: tableOutput("t", { return_keys: true, return_field: "id" }),
    };
    const { info } = await recorded(transforms, connectionFiles(database), { write: ["Source"] });
    expect(info.freshness).toMatchObject({
      state: "unverified",
      reasons: [expect.stringContaining('what "Source" writes to')],
    });
  });

  test("nor are numbers from a counter that another branch drew from", async () => {
    const { Rows, Source } = counting(3);
    const file = savePipeline({
      transforms: { Rows, Source, Other: Source },
      hops: ["Rows > Source", "Rows > Other"],
    });
    const jobs = await jobRunner();
    const stateOf = async (streams: string[]) =>
      (await jobs.record(file, streams)).layers[0].info.freshness!.state;
    expect([await stateOf(["Source"]), await stateOf(["Source", "Other"])]).toEqual(["fresh", "unverified"]);
  });
});

test("a further hop counts where it makes a reader's row numbers skip", async () => {
  const Source = textFile({ rownum: true, rownum_field: "n", distribute: false });
  const { verdict, file } = await recorded({ Source }, { "in/a.csv": DATA });
  const hops = ["Source > Out", "Source > More"];
  writeFileSync(file, pipelineXml({ transforms: { Source, Out: DUMMY, More: DUMMY }, hops }));
  expect(await verdict()).toMatch(/^stale: the hops out of "Source" changed/);
});

test("a replay is as old as the rows that it read, however often it is replayed", async () => {
  const database = { pluginId: "DUCKDB", databaseName: ":memory:" };
  const transforms = { Source: tableInput("SELECT 1 AS a"), A: DUMMY, B: DUMMY };
  const [jobs, file] = [await jobRunner(), savePipeline({ transforms }, connectionFiles(database))];
  const [source] = (await jobs.record(file, ["Source"])).layers;
  jest.useFakeTimers({
    now: Date.now() + 5 * 3_600_000,
    doNotFake: [
      "nextTick",
      "setImmediate",
      "clearImmediate",
      "setTimeout",
      "clearTimeout",
      "setInterval",
      "clearInterval",
      "performance",
      "queueMicrotask",
      "hrtime",
    ],
  });
  try {
    await jobs.replay(file, { to: "A" });
    const { layers, plan } = await jobs.replay(file, { to: "B" });
    expect(plan!.caches[0].stream.transform).toBe("A");
    expect(layers[0].info.freshness!.reasons).toEqual([
      'the DuckDB connection "db" is not checked, and the capture is 5 hours old',
    ]);
    expect(layers[0].info.sourcesReadAt).toBe(source.info.capturedAt);
  } finally {
    jest.useRealTimers();
  }
});

test("a Hop's release is its version, its plugins and its options", () => {
  const HOP_HOME = folderWith({ "lib/core/hop-engine-2.19.0.jar": "", "plugins/geo/geo-1.0.jar": "" });
  const first = releaseOf({ HOP_HOME });
  expect(first?.version).toBe("2.19.0");
  mkdirSync(join(HOP_HOME, "audit"));
  expect(releaseOf({ HOP_HOME, HOP_OPTIONS: "-Xmx1g" })).toEqual(first);
  expect(releaseOf({ HOP_HOME, HOP_OPTIONS: "-Xmx1g -Da=1" })).not.toEqual(first);
  renameSync(join(HOP_HOME, "plugins/geo/geo-1.0.jar"), join(HOP_HOME, "plugins/geo/geo-1.1.jar"));
  expect(releaseOf({ HOP_HOME })).not.toEqual(first);
});
