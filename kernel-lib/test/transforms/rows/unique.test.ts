import { csvSource, DUMMY, jobRunner, rowsOf } from "../../support/jobs";
import { grid, runStream, savePipeline } from "../../support/pipelines";

const Grid = grid(["s"], [["Aa"], ["aa"], ["BB"], ["Aa"]]);

test("Unique counts runs of equal rows, and can redirect the duplicates", async () => {
  const Unique = {
    type: "Unique",
    count_rows: true,
    count_field: "n",
    reject_duplicate_row: true,
    fields: { field: { name: "s", case_insensitive: true } },
  };
  const pipeline = {
    transforms: { Grid, Unique, Twice: DUMMY },
    errors: [{ source_transform: "Unique", target_transform: "Twice", codes_valuename: "code" }],
  };
  expect((await runStream(pipeline, "Unique")).rows).toEqual([
    ["Aa", 2n],
    ["BB", 1n],
    ["Aa", 1n],
  ]);
  expect((await runStream(pipeline, "Twice")).rows).toEqual([["aa", 1n, "UNR001"]]);
});

test("a hash set without stored values drops colliding rows as Hop does, and says so", async () => {
  const kept = (store_values: boolean) =>
    runStream({ transforms: { Grid, Unique: { type: "UniqueRowsByHashSet", store_values } } });
  expect(await kept(true)).toMatchObject({ rows: [["Aa"], ["aa"], ["BB"]], notes: [] });
  expect(await kept(false)).toMatchObject({
    rows: [["Aa"], ["aa"]],
    notes: [expect.stringContaining("hash codes are equal")],
  });
});

test("a hash set compares lazily read values as they stood in the file", async () => {
  const transforms = {
    Read: csvSource(undefined, { lazy_conversion: true }),
    Unique: { type: "UniqueRowsByHashSet", store_values: true, fields: { field: { name: "id" } } },
  };
  const files = { "data.csv": "id;name\n1;a\n01;b\n1;c\n" };
  const { rows } = await runStream({ transforms }, "Unique", { files });
  expect(rows).toEqual([
    [1n, "a"],
    [1n, "b"],
  ]);

  const [jobs, file] = [await jobRunner(), savePipeline({ transforms }, files)];
  await jobs.record(file, ["Read"]);
  expect(await rowsOf((await jobs.replay(file, { from: "Unique" })).layers[0])).toEqual(rows);
});
