import { cpSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { csvSource, DUMMY, idFilter, type JobSettings, jobRunner, SAVE } from "../support/jobs";
import { folderWith, grid, type PipelineSpec, pipelineXml, savePipeline } from "../support/pipelines";

const DATA = "id;name\n1;a\n2;b\n3;c\n";
const SPEC: PipelineSpec = {
  transforms: {
    Source: csvSource("${PROJECT_HOME}/${NAME}.csv", { password: "${DB_PASSWORD}" }),
    Filter: idFilter(">", 0),
    Side: DUMMY,
    Result: DUMMY,
  },
  hops: ["Source > Filter > Result", "Source > Side"],
  parameters: { NAME: "data", UNUSED: "1", DB_PASSWORD: "canary" },
};

interface Scene {
  file: string;
  data: string;
  /** Saves the pipeline again with some transforms or hops replaced. */
  edit(transforms: object, hops?: string[]): void;
}

type Change = (scene: Scene) => void | (JobSettings & { file?: string });

/** Records "Filter", makes the change, and gives the freshness or the refusal of a replay that needs it. */
async function after(change: Change) {
  const jobs = await jobRunner();
  const file = savePipeline(SPEC, { "data.csv": DATA, "other.csv": DATA });
  expect((await jobs.record(file, ["Filter"])).layers[0].info.freshness).toEqual({
    state: "fresh",
    reasons: [],
  });
  const edit: Scene["edit"] = (transforms, hops = SPEC.hops) =>
    writeFileSync(file, pipelineXml({ ...SPEC, transforms: { ...SPEC.transforms, ...transforms }, hops }));
  const settings = change({ file, data: join(dirname(file), "data.csv"), edit }) ?? {};
  return jobs.replay(settings.file ?? file, { from: "Result", planOnly: true }, settings).then(
    ({ plan }) => [plan!.caches[0].freshness.state, ...plan!.caches[0].freshness.reasons].join(": "),
    ({ message }) => message,
  );
}

const moved = (file: string, move: (from: string, to: string) => void) => {
  const folder = join(folderWith(), "moved here");
  move(dirname(file), folder);
  return join(folder, "test.hpl");
};

test.each<[string, Change]>([
  [
    "moving a box or describing it",
    ({ edit }) =>
      edit({ Filter: { ...idFilter(">", 0), GUI: { xloc: 9, yloc: 9 }, description: "Keeps all" } }),
  ],
  [
    "a downstream edit",
    ({ edit }) =>
      edit({ Result: idFilter("=", 1), Side: { type: "Unknown" }, More: DUMMY }, [
        ...SPEC.hops!,
        "Filter > More",
      ]),
  ],
  [
    "saving the settings in another order",
    ({ edit }) => edit({ Filter: { compare: idFilter(">", 0).compare, type: "FilterRows" } }),
  ],
  ["a new password and an unused variable", () => ({ parameters: { DB_PASSWORD: "new", UNUSED: "2" } })],
  ["saving the source again", ({ data }) => writeFileSync(data, DATA)],
  ["moving the project", ({ file }) => ({ file: moved(file, renameSync) })],
])("%s changes nothing", async (_, change) => expect(await after(change)).toBe("fresh"));

test.each<[Change, string]>([
  [({ edit }) => edit({ Filter: idFilter(">", 1) }), 'the settings of "Filter" changed'],
  [
    ({ edit }) => edit({}, ["Source > Side", "Source > Filter > Result"]),
    'the hops or round-robin shares at "Filter" changed',
  ],
  [
    ({ edit }) => edit({}, ["Source > Filter > Result", "Source x Side"]),
    'the hops or round-robin shares at "Filter" changed',
  ],
  [() => ({ parameters: { NAME: "other" } }), 'the variable NAME, which "Source" uses, changed'],
  [
    () => ({ variables: { HOP_EMPTY_STRING_DIFFERS_FROM_NULL: "Y" } }),
    "the variable HOP_EMPTY_STRING_DIFFERS_FROM_NULL",
  ],
  [() => ({ timeZone: "UTC" }), "the time zone changed from Europe/Zurich to UTC"],
  [() => ({ locale: "de-CH" }), "the locale changed from en-US to de-CH"],
  [
    ({ data }) => {
      const { atime, mtime } = statSync(data);
      writeFileSync(data, DATA.replace("a\n", "x\n"));
      utimesSync(data, atime, mtime);
    },
    'the file data.csv, which "Source" reads, changed',
  ],
])("change %# makes the cache stale, and is named", async (change, reason) => {
  const refusal = await after(change);
  expect(refusal).toMatch(/The boundary Filter · MAIN cannot be replayed: its cache cache-\w+ is stale: /);
  expect(refusal).toContain(reason);
  expect(refusal).toContain('run record(pipeline, ["Filter"])');
});

test("without its source a cache serves the pipeline file that recorded it, and no other", async () => {
  expect(await after(({ data }) => rmSync(data))).toBe(
    'unverified: the file data.csv, which "Source" reads, is absent, so the cache serves as recorded',
  );
  const elsewhere = await after(({ file, data }) => {
    rmSync(data);
    return { file: moved(file, (from, to) => cpSync(from, to, { recursive: true })) };
  });
  expect(elsewhere).toMatch(/is stale: .* is absent; it was recorded from .*test\.hpl/);
});

test("a file that rows name counts as a source", async () => {
  const jobs = await jobRunner();
  const data = join(folderWith({ "data.csv": DATA }), "data.csv");
  const transforms = {
    Names: grid(["file"], [[data]]),
    Source: csvSource("", { filename_field: "file" }),
    Result: DUMMY,
  };
  const file = savePipeline({ transforms });
  await jobs.record(file, ["Source"]);
  expect((await jobs.replay(file, { from: "Result" })).layers[0].info.rowCount).toBe(3);
  writeFileSync(data, `${DATA}4;d\n`);
  await expect(jobs.replay(file, { from: "Result" })).rejects.toThrow(
    'the file data.csv, which "Source" reads, changed',
  );
});

describe("a new file makes a listing stale", () => {
  const listing = (folder: string) => ({
    type: "GetFileNames",
    filter: { filterfiletype: "only_files" },
    doNotFailIfNoFile: true,
    file: { name: folder, filemask: ".*\\.csv" },
  });
  const byRows = (folder: string) => ({
    Folders: grid(["folder"], [[folder]]),
    Source: { ...listing(""), filefield: true, filename_Field: "folder", dynamic_include_subfolders: true },
  });

  test.each<[string, (folder: string) => PipelineSpec["transforms"], string, RegExp]>([
    [
      "that a wildcard matches",
      (folder) => ({ Source: listing(folder) }),
      "b.csv",
      /the file b\.csv, which "Source" reads, is new/,
    ],
    ["below a folder that a row names", byRows, "sub/b.csv", /the file sub, which "Source" reads, changed/],
    [
      "that a row named in vain",
      (folder) => byRows(join(folder, "b.csv")),
      "b.csv",
      /the file b\.csv, which "Source" reads, is new/,
    ],
  ])("%s", async (_, transforms, added, reason) => {
    const [jobs, folder] = [await jobRunner(), folderWith({ "a.csv": "", "sub/c.txt": "" })];
    const file = savePipeline({ transforms: { ...transforms(folder), Result: DUMMY } });
    await jobs.record(file, ["Source"]);
    const replay = () => jobs.replay(file, { from: "Result", planOnly: true });
    expect((await replay()).plan?.caches[0].freshness.state).toBe("fresh");
    writeFileSync(join(folder, added), "");
    await expect(replay()).rejects.toThrow(reason);
  });

  test("and so would a held writer's, which is refused", async () => {
    const jobs = await jobRunner();
    const inspect = (extention: string) => {
      const transforms = {
        Source: listing("${PROJECT_HOME}"),
        Save: { ...SAVE, file: { ...SAVE.file, extention } },
      };
      return jobs.inspect(savePipeline({ transforms }), ["Save"]);
    };
    await expect(inspect("csv")).rejects.toThrow(/"Save" writes, and cannot be held: "Source" reads/);
    expect((await inspect("txt")).status.held).toEqual(["Save"]);
  });
});

test("a secret that changes rows makes the cache stale, and is in no manifest", async () => {
  const jobs = await jobRunner();
  const file = savePipeline(
    { transforms: { Source: csvSource("${PROJECT_HOME}/${API_TOKEN}.csv"), Result: DUMMY } },
    { "canary.csv": DATA, "other.csv": DATA },
  );
  const parameters = { API_TOKEN: "canary", DB_PASSWORD: "canary2" };
  const [{ store }] = (await jobs.record(file, ["Source"], { parameters })).layers;
  expect(readFileSync(join(store.folder, "manifest.json"), "utf8")).not.toContain("canary");
  expect((await jobs.replay(file, { from: "Result" }, { parameters })).plan?.caches[0].freshness.state).toBe(
    "fresh",
  );
  await expect(jobs.replay(file, { from: "Result" }, { parameters: { API_TOKEN: "other" } })).rejects.toThrow(
    "the variable API_TOKEN",
  );
});

test("another behaviour version of the engine makes a cache stale", async () => {
  const [root, file] = [folderWith(), savePipeline(SPEC, { "data.csv": DATA })];
  await (await jobRunner({ root, behaviour: "builtin 0" })).record(file, ["Filter"]);
  await expect((await jobRunner({ root })).replay(file, { from: "Result" })).rejects.toThrow(
    "the engine changed from builtin 0 to",
  );
});
