import { grid, type PipelineSpec, runStream, runStreams } from "../../support/pipelines";

const Grid = grid(["s"], [["secret-a"], ["b"], ["c"]]);
const Empty = grid(["s"], []);
const after = (Last: PipelineSpec["transforms"][string], First = Grid) =>
  runStream({ transforms: { First, Last } });

test.each(["ABORT", "ABORT_WITH_ERROR", "SAFE_STOP"])(
  "%s fails the run past its threshold, and keeps the rows so far",
  async (abort_option) => {
    const Stop = { type: "Abort", row_threshold: 1, message: "Too many", abort_option };
    const { error, streams, ended } = await runStreams({ transforms: { Grid, Stop } }, ["Stop"]);
    expect([error?.message, streams[0].rows.length, ended.size]).toEqual([
      'Transform "Stop": Input row 2: It aborted the run: Too many',
      2,
      0,
    ]);
  },
);

test("WriteToLog passes rows on and shows none; a missing field matters only with rows", async () => {
  expect(await after({ type: "WriteToLog" })).toMatchObject({
    rows: [["secret-a"], ["b"], ["c"]],
    notes: [],
  });
  const Log = { type: "WriteToLog", fields: { field: { name: "gone" } } };
  expect((await after(Log, Empty)).rows).toEqual([]);
  await expect(after(Log)).rejects.toThrow('no field "gone"');
});

test.each([
  [{ type: "DetectEmptyStream" }, [], [[null]]],
  [
    { type: "DetectLastRow", resultfieldname: "last" },
    [
      ["secret-a", false],
      ["b", false],
      ["c", true],
    ],
    [],
  ],
  [{ type: "BlockingTransform" }, [["c"]], []],
  [{ type: "BlockingTransform", pass_all_rows: true }, [["secret-a"], ["b"], ["c"]], []],
])("%j", async (settings, withRows, without) => {
  expect([(await after(settings)).rows, (await after(settings, Empty)).rows]).toEqual([withRows, without]);
});
