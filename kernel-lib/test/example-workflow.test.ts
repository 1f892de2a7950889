import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { diffIn } from "../src/session/analyses/diff";
import { tableIn } from "../src/session/analyses/table";
import { rehearseIn } from "../src/session/rehearsals/rehearse";
import { newSession } from "./support/built";
import { folderWith } from "./support/pipelines";
import { stateBelow } from "./support/sandboxes";

jest.setTimeout(120_000);
const { session, inspect, loadWorkflow } = newSession();

function copyOfExample() {
  const folder = folderWith();
  cpSync(join(__dirname, "../../examples/feed-in"), folder, { recursive: true });
  return folder;
}

test("a look into the workflow names the variables that it set, and none of Hop's own", async () => {
  const folder = copyOfExample();
  const before = stateBelow(folder);
  const nightly = await loadWorkflow(join(folder, "nightly.hwf"));
  const [{ info }] = (await inspect(nightly.pipeline("Report"), "Sum")).layers;
  expect(info.ranWith!.parameters).toEqual({
    DAY: "2026-06-02",
    INBOX: "${PROJECT_HOME}/data/2026-06-02",
    REPORT: "${PROJECT_HOME}/output/totals-2026-06-02",
  });
  expect(stateBelow(folder)).toEqual(before);
});

test("a sample is outdated once a file that an earlier action staged has changed", async () => {
  const folder = copyOfExample();
  const nightly = await loadWorkflow(join(folder, "nightly.hwf"));
  const [{ info }] = (await inspect(nightly.pipeline("Report"), "Sum")).layers;
  const { madeFrom, source } = session.layers.get(info.id);
  const judge = () => session.changesSince([madeFrom!], source!, new AbortController().signal);
  const rates = join(folder, "data/2026-06-02/rates.csv");
  expect(await judge()).toEqual({ changes: [], files: expect.arrayContaining([rates]) });
  appendFileSync(join(folder, "report.hpl"), "\n");
  expect((await judge()).changes).toEqual([]);
  appendFileSync(rates, "VS,Hydro,90\n");
  expect((await judge()).changes).toEqual(["rates.csv has changed"]);
});

test("table finds the connections of a loaded workflow", async () => {
  const own = newSession();
  await own.loadWorkflow(join(copyOfExample(), "nightly.hwf"));
  expect((await tableIn(own.session, "warehouse", "canton_total")).info.rowCount).toBe(26);
});

test("the rehearsals of two copies of a project are compared file by file", async () => {
  const [faulty, mended] = [copyOfExample(), copyOfExample()];
  const before = stateBelow(faulty);
  const rates = join(mended, "data/2026-06-02/rates.csv");
  writeFileSync(rates, readFileSync(rates, "utf8").replace(/(GR,wind,\d+)0/, "$1"));
  const [one, other] = await Promise.all(
    [faulty, mended].map((folder) => rehearseIn(session, join(folder, "nightly.hwf"))),
  );
  const { layers } = await diffIn(session, one, other);
  expect(layers.map(({ info }) => [info.title, info.rowCount]).sort()).toEqual(
    [
      ["canton_total: Changed", 1],
      ["stg_rate: Changed", 1],
      ["output/totals-2026-06-02.csv: Removed", 1],
      ["output/totals-2026-06-02.csv: Added", 1],
    ].sort(),
  );
  expect(stateBelow(faulty)).toEqual(before);
});
