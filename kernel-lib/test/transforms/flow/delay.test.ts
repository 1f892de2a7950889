import { grid, runStream, runStreams } from "../../support/pipelines";

const Grid = grid(["n:Integer"], [[1], [2]]);
const delayed = (settings: object) => ({ transforms: { Grid, Wait: { type: "Delay", ...settings } } });

test("the rows pass unchanged", async () => {
  const { rows } = await runStream(delayed({ timeout: 5, scaletime: "milliseconds" }));
  expect(rows).toEqual([[1n], [2n]]);
});

test.each([1, 1000])("a row waits for %d hours, and a cancel ends the wait", async (timeout) => {
  const signal = AbortSignal.timeout(300);
  const run = await runStreams(delayed({ timeout, scaletime: "hours" }), ["Wait"], { signal });
  expect([run.ending, run.streams[0].rows]).toEqual(["aborted", []]);
});

test.each([null, "1.5", "-1", "${UNSET}"])("the timeout %j is no wait", async (timeout) => {
  expect((await runStream(delayed({ timeout, scaletime: "hours" }))).rows).toHaveLength(2);
});

test.each([{ timeout_field: "n" }, { scaletime_from_field: true }])("%j is refused", async (settings) => {
  await expect(runStream(delayed(settings))).rejects.toMatchObject({ name: "Refusal" });
});
