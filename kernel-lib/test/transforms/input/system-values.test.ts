import { Refusal } from "../../../src/errors";
import { periodBoundary } from "../../../src/transforms/input/system/periods";
import { inputFields } from "../../support/input-files";
import { ENVIRONMENT, grid, runStream } from "../../support/pipelines";

const coded = (...codes: string[]) => ({ field: codes.map((type) => ({ name: type, type })) });

test("Get Variables converts, and leaves an unset variable as it is", async () => {
  const fields = inputFields(["n:Integer", { variable: "${N}" }], ["u", { variable: "${UNSET}" }]);
  const { rows } = await runStream({
    parameters: { N: "42" },
    transforms: { Get: { type: "GetVariable", fields } },
  });
  expect(rows).toEqual([[42n, "${UNSET}"]]);
});

test.each([
  ["today start", "2024-03-30T23:00:00.000Z"],
  ["today end", "2024-03-31T21:59:59.999Z"],
  ["last month end", "2024-02-29T22:59:59.999Z"],
  ["this week start", "2024-03-24T23:00:00.000Z"],
  ["this week start us", "2024-03-30T23:00:00.000Z"],
  ["next quarter start", "2024-03-31T22:00:00.000Z"],
  ["prev year end", "2023-12-31T22:59:59.999Z"],
])("%s, on the Sunday when Zurich's clocks change", (code, expected) => {
  const boundary = periodBoundary(code, { ...ENVIRONMENT, locale: "de-CH" });
  expect(boundary?.(Date.UTC(2024, 2, 31, 12)).toISOString()).toBe(expected);
});

test("Get System Info names the pipeline, and refuses what only Java knows", async () => {
  const run = (...codes: string[]) =>
    runStream({ transforms: { Info: { type: "SystemInfo", fields: coded(...codes) } } });
  const { rows, folder } = await run(" pipeline name", " pipeline file name");
  expect(rows).toEqual([["test", `${folder}/test.hpl`]]);
  await expect(run("jvm max memory")).rejects.toThrow(Refusal);
});

test("a seed gives Java's numbers, and a UUID differs by row", async () => {
  const Random = { type: "RandomValue", seed: 42, fields: coded("random integer", "random uuid") };
  const { rows } = await runStream({ transforms: { Rows: grid(["k"], [["a"], ["b"]]), Random } });
  expect(rows.map((row) => row[1])).toEqual([-1170105035n, 234785527n]);
  expect(rows[0][2]).not.toBe(rows[1][2]);
});
