import { join } from "node:path";
import { counting, csvSource, DUMMY, SAVE } from "../../support/jobs";
import { folderWith, grid, runStream, runStreams } from "../../support/pipelines";

const waitFor = (name: string) => ({
  type: "BlockUntilTransformsFinish",
  transforms: { transform: { name, CopyNr: 0 } },
});

/** "Read" reads the file that "Save" writes on another branch. */
function handOver(Save: { type: string } = SAVE) {
  const folder = folderWith({ "out.csv": "id;name\n0;old\n" });
  return {
    transforms: {
      Names: grid(["file"], [[join(folder, "out.csv")]]),
      Wait: waitFor("Save"),
      Read: csvSource("", { filename_field: "file" }),
      Data: grid(["id:Integer", "name"], [[1, "new"]]),
      Save: { ...Save, file: { name: join(folder, "out"), extention: "csv" } },
    },
    hops: ["Names > Wait > Read", "Data > Save"],
  };
}

test("what follows the wait sees what was written", async () => {
  expect((await runStream(handOver(), "Read", { write: "all" })).rows).toEqual([[1n, "new"]]);
});

test("a pruned writer counts as held, so its old output is not read", async () => {
  await expect(runStream(handOver(), "Read")).rejects.toThrow('write: ["Save"]');
  expect((await runStream(handOver(), "Wait")).rows).toHaveLength(1);
});

test("a pruned unknown transform matters only to a reader after the wait", async () => {
  const pipeline = handOver({ type: "Mystery" });
  await expect(runStream(pipeline, "Read")).rejects.toThrow('"Save" (Mystery)');
  expect((await runStream(pipeline, "Wait")).rows).toHaveLength(1);
});

test.each(["Source", "Side"])(
  "waiting for %s does not deadlock, though nothing else asks for its rows",
  async (awaited) => {
    const { Rows, Source } = counting(30_000);
    const { rows } = await runStream({
      transforms: { Rows, Source, Wait: waitFor(awaited), Side: DUMMY, End: DUMMY },
      hops: ["Rows > Source > Wait > End", "Source > Side > End"],
    });
    expect(rows).toHaveLength(30_000);
  },
);

test("waits that form a circle fail before anything runs", async () => {
  const pipeline = {
    transforms: { Grid: grid(["a"], []), One: waitFor("Two"), Two: waitFor("One") },
    hops: ["Grid > One", "Grid > Two"],
  };
  await expect(runStreams(pipeline, ["One", "Two"])).rejects.toThrow("cannot finish before it");
});
