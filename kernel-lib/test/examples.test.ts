import { existsSync } from "node:fs";
import { join } from "node:path";
import { readGeometry } from "../src/geometry/read";
import { runStreams } from "./support/pipelines";

const example = (path: string) => join(__dirname, "../../examples", path);

test("every northern place gets its canton's name, and inspecting saves nothing", async () => {
  const run = await runStreams(
    example("swiss-places/places.hpl"),
    ["Source", "North", "South", "Countries", "Save"],
    {
      parameters: { OUTPUT_NAME: "never-written" },
    },
  );
  expect(run.error).toBeFalsy();
  expect(run.streams.map(({ rows }) => rows.length)).toEqual([1425, 964, 461, 6, 964]);
  const saved = run.streams[4].rows;
  expect(saved[0]).toEqual([2n, "Aarau", "AG", "Aargau", "SRID=2056;POINT(2645722 1249256)"]);
  expect(saved.filter((row) => row.includes(null))).toEqual([]);
  expect(existsSync(example("swiss-places/output/never-written.csv"))).toBe(false);
});

test("of the awkward geometry, only the malformed row takes the error hop", async () => {
  const run = await runStreams(example("awkward-geometry/geometry.hpl"), ["Source", "Converted", "Errors"]);
  const [source, converted, errors] = run.streams.map(({ rows }) => rows);
  expect(source.filter((row) => row[2] && "error" in readGeometry(row[2] as string))).toEqual([source[7]]);
  expect(converted.filter((row) => row[2] === null).map((row) => row[1])).toEqual(["null", "empty"]);
  expect(errors.map((row) => row[1])).toEqual(["malformed"]);
});
