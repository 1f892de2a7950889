import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { lostIn, traceIn } from "../../src/session/analyses/lineage";
import { cli, jsonLines, newSession } from "../support/built";
import { csvSource, idFilter, SAVE } from "../support/jobs";
import { folderWith, savePipeline } from "../support/pipelines";

const file = savePipeline(
  { transforms: { Source: csvSource(), Filter: idFilter(">", 1), Save: SAVE } },
  { "data.csv": "id;name\n1;a\n2;b\n3;c\n", "table.csv": "id,name\n2,b\n" },
);
const cache = folderWith();
const route = ["--from", "Source", "--to", "Save", "--key", "id"];

test("lost prints the lost rows, writes nothing, and with --check fails on them", async () => {
  const found = await cli(["lost", file, ...route, "--format", "jsonl"], { cache });
  expect(found.code).toBe(0);
  expect(jsonLines(found.stdout)).toEqual([
    { id: 1, name: "a", lost_at: "Filter", lost_reason: "The condition is false: id > 1 fails for id = 1." },
  ]);
  expect(found.stderr).toContain('Unchecked, because held or not run: "Save"');
  expect(existsSync(join(dirname(file), "out.csv"))).toBe(false);

  const target = ["--target", join(dirname(file), "table.csv")];
  const checked = await cli(["lost", file, ...route, ...target, "--check", "--format", "jsonl"], { cache });
  expect(jsonLines(checked.stdout).map((row) => row.lost_at)).toEqual(["Filter", "Save"]);
  expect(checked).toMatchObject({ code: 1, stderr: expect.stringContaining("Reused fresh caches") });
  const clean = await cli(["lost", file, ...route.with(1, "Filter"), "--check"], { cache });
  expect(clean.code).toBe(0);
});

test("trace prints a row at every step", async () => {
  const { code, stdout } = await cli(["trace", file, "id=2", "--format", "jsonl"], { cache });
  expect(code).toBe(0);
  expect(jsonLines(stdout).map((row) => [row.trace_at, row.name])).toEqual([
    ["Source", "b"],
    ["Filter", "b"],
    ["Save", "b"],
  ]);
});

test("in code: what cannot run is left out, a sample is no target, and no cache stays protected", async () => {
  const { session, inspect, caches } = newSession();
  const unknown = savePipeline(
    { transforms: { Source: csvSource(), Mystery: { type: "Mystery" } } },
    { "data.csv": "id;name\n1;a\n" },
  );
  const { steps } = await lostIn(session, unknown, {
    from: "Source",
    to: "Mystery",
    key: "id",
    engine: "builtin",
  });
  expect(steps[1]).toMatchObject({ transform: "Mystery", rowsIn: 1, unchecked: true });
  const trace = await traceIn(session, unknown, { id: 1 }, { engine: "builtin" });
  expect(trace.steps[1]).toMatchObject({ transform: "Mystery", ending: "unchecked" });
  expect([...(await caches())].map(({ open }) => open)).toEqual([false]);

  const to = inspect(file, "Source", { size: 1 });
  await expect(lostIn(session, file, { from: "Source", to, key: "id" })).rejects.toThrow(
    "must have all its rows",
  );
  await expect(lostIn(session, file, { from: "Source", to: "Save" } as never)).rejects.toThrow(
    "needs from, to and key",
  );
});
