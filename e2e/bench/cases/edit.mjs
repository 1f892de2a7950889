// From saving an edit of the last step until its new rows are on screen, beside hop-run on the same pipeline.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { inLab } from "../support/lab.mjs";
import { measure } from "../support/measure.mjs";
import { enrichment, ordersInput, sortAndGroup } from "../support/orders.mjs";
import { Project, WITHOUT_HOP } from "../support/project.mjs";

/** A user looks at the rows before the next edit. */
const PAUSE_MILLISECONDS = 1500;

export default async function (bench) {
  const rows = bench.rows(2_000_000);
  const work = `From a save to the new rows, of ${rows.toLocaleString("en-US")}`;
  if (WITHOUT_HOP) return bench.skip(work, WITHOUT_HOP);
  const grouping = sortAndGroup(await ordersInput(bench.data, rows), ["customer"], [["SUM", "price"]]);
  const pipelines = {
    [work]: await enrichment(bench.data, rows),
    "The same behind a sort and a group": grouping,
  };
  const folder = bench.folder();
  await inLab(folder, { HOP_INSPECTOR_CACHE: bench.folder() }, async (lab) => {
    for (const [index, [name, pipeline]] of Object.entries(pipelines).entries()) {
      const project = new Project(join(folder, "root", `project-${index}`));
      await lab.inTab(save(project, pipeline, "edit 0"), (page) =>
        compare(bench, name, lab, page, project, pipeline),
      );
    }
  });
}

async function compare(bench, work, lab, page, project, pipeline) {
  const cellWith = (text) => page.getByRole("gridcell", { name: text, exact: true }).first();
  await page.locator('.hop-Graph-hop[aria-label^="Mark → Save ("] .hop-Graph-halo').click();
  await cellWith("edit 0").waitFor();
  let edits = 0;
  await bench.compare({
    work,
    peer: "hop-run",
    atMost: 0.1,
    // The browser and JupyterLab's server count too.
    isMemoryLimited: false,
    async ours() {
      await setTimeout(PAUSE_MILLISECONDS);
      const text = `edit ${++edits}`;
      return measure(async () => {
        save(project, pipeline, text);
        await page.waitForFunction(
          (text) =>
            [...globalThis.document.querySelectorAll("[role=gridcell]")].some(
              (cell) => cell.textContent === text,
            ),
          text,
        );
        return text;
      }, lab.serverPid);
    },
    theirs: () => project.runOnHop(join(project.folder, "work.hpl")),
    agree: async (text) => assert.ok(gunzipSync(await readFile(project.binaryFile)).includes(text)),
  });
}

/** With a last step that adds `text` to each row, and a writer that is held for us. */
function save(project, { transforms, chains }, text) {
  const Mark = { type: "Constant", fields: { field: { name: "mark", type: "String", nullif: text } } };
  const all = Object.entries({ ...transforms, Mark, Save: project.serializer });
  const placed = all.map(([name, settings], index) => [
    name,
    { ...settings, GUI: { xloc: 150 * index, yloc: 60 * (index % 2) } },
  ]);
  return project.pipeline("work", Object.fromEntries(placed), ...chains, ["Last", "Mark", "Save"]);
}
