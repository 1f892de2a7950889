import { unzipSync } from "fflate";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cli, script } from "../support/built";
import { csvSource, DUMMY, type JobSettings, jobRunner } from "../support/jobs";
import { folderWith, grid, pipelineXml, savePipeline } from "../support/pipelines";
import { notebookWith } from "../support/outputs";

const CHILD = {
  In: { type: "MappingInput" },
  Read: csvSource("${PROJECT_HOME}/${NAME}.csv", {
    password: "${LOGIN}",
    token: "canary-child",
    connection: "db",
  }),
  Out: { type: "MappingOutput" },
};
const childXml = (changes = {}) =>
  pipelineXml({ transforms: { ...CHILD, ...changes }, hops: ["Read > Out"] });
const parent = (filename: string, login = "canary-handed") => ({
  transforms: {
    Grid: grid(["a"], [["a"]]),
    Map: {
      type: "SimpleMapping",
      filename,
      mappings: {
        parameters: {
          variablemapping: [
            { variable: "NAME", input: "${OUTER}" },
            { variable: "LOGIN", input: login },
          ],
        },
      },
    },
    Result: DUMMY,
  },
  parameters: { OUTER: "data", UNUSED: "1" },
});
const FILENAME = "${PROJECT_HOME}/sub/child.hpl";
const FILES = {
  "sub/child.hpl": childXml(),
  "data.csv": "id;name\n1;a\n",
  "metadata/rdbms/db.json": '{"password":"canary-db"}',
};

type Change = (folder: string) => void | (JobSettings & { folder?: string });
const saving =
  (name: string, content: string): Change =>
  (folder) =>
    writeFileSync(join(folder, name), content);

test.each<[string, Change, string | RegExp]>([
  [
    "a moved box in the child",
    saving("sub/child.hpl", childXml({ Read: { ...CHILD.Read, GUI: { xloc: 7, yloc: 7 } } })),
    "fresh",
  ],
  ["an unused parameter", () => ({ parameters: { UNUSED: "2" } }), "fresh"],
  ["a new password", saving("test.hpl", pipelineXml(parent(FILENAME, "other"))), "fresh"],
  [
    "a moved project",
    (folder) => {
      const moved = folderWith();
      cpSync(folder, moved, { recursive: true });
      return { folder: moved };
    },
    "fresh",
  ],
  [
    "a setting in the child",
    saving("sub/child.hpl", childXml({ Read: { ...CHILD.Read, header: false } })),
    /settings of "Read" in child.hpl changed/,
  ],
  [
    "a new transform in the child",
    saving("sub/child.hpl", childXml({ More: DUMMY })),
    /"Map" runs has other transforms/,
  ],
  [
    "a variable that is handed down",
    () => ({ parameters: { OUTER: "other" } }),
    /variable NAME, which "Read" in child.hpl uses/,
  ],
  [
    "the child's source",
    saving("data.csv", "id;name\n2;b\n"),
    /data.csv, which "Read" in child.hpl reads, changed/,
  ],
  ["a missing child", (folder) => rmSync(join(folder, "sub"), { recursive: true }), /stale: .*child.hpl/],
])("a mapping's cache after %s", async (_, change, verdict) => {
  const jobs = await jobRunner();
  const file = savePipeline(parent(FILENAME), FILES);
  const { layers, secrets } = await jobs.record(file, ["Map"]);
  expect(secrets.toSorted()).toEqual(["canary-child", "canary-db", "canary-handed"]);
  expect(readFileSync(join(layers[0].store.folder, "manifest.json"), "utf8")).not.toMatch(/canary|LOGIN/);
  const { folder = dirname(file), ...settings } = change(dirname(file)) ?? {};
  const answer = await jobs
    .replay(join(folder, "test.hpl"), { from: "Result", planOnly: true }, settings)
    .then(
      ({ plan }) => plan!.caches[0].freshness.state,
      ({ message }) => message,
    );
  expect(answer).toEqual(typeof verdict === "string" ? verdict : expect.stringMatching(verdict));
});

test("an archive has the child without its secrets, and replays elsewhere", async () => {
  const project = dirname(savePipeline({ transforms: {} }, FILES));
  writeFileSync(join(project, "test.hpl"), pipelineXml(parent(join(project, "sub/child.hpl"))));
  const settings = { cwd: project, cache: folderWith() };
  const data = await script(
    'return (await record("test.hpl", "Map"))[Symbol.for("hop-inspector.toMimeBundle")]();',
    settings,
  );
  writeFileSync(join(project, "n.ipynb"), notebookWith({ outputs: [{ data }] }));
  const inbox = folderWith();
  expect(await cli(["share", "n.ipynb", join(inbox, "n.zip")], settings)).toMatchObject({ code: 0 });
  rmSync(project, { recursive: true });

  const entries = unzipSync(readFileSync(join(inbox, "n.zip")));
  expect(Object.keys(entries)).toEqual(expect.arrayContaining(["sub/child.hpl", "metadata/rdbms/db.json"]));
  expect(Buffer.concat(Object.values(entries)).toString()).not.toContain("canary");
  await cli(["open", "n.zip"], { cwd: inbox });
  const rows = await script('return (await replay("test.hpl", { from: "Result" })).layers[0].rows();', {
    cwd: join(inbox, "n"),
  });
  expect(rows).toEqual([{ id: 1, name: "a" }]);
});
