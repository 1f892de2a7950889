// The kernel's start beside that of Python's, and sharing a notebook with 1M recorded polygons beside 10,000.
import assert from "node:assert/strict";
import { copyFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { python } from "../../../scripts/lib/jupyter.mjs";
import { commandLine } from "../support/kernel.mjs";
import { measureCommand } from "../support/measure.mjs";
import { plainParcels } from "../support/parcels.mjs";
import { csvInput, Project } from "../support/project.mjs";

const KERNEL = "hop-inspector";
const FIRST_ANSWER = `import sys, time
from jupyter_client.manager import start_new_kernel
start = time.time()
manager, client = start_new_kernel(kernel_name=sys.argv[1])
assert client.execute_interactive("1 + 1", output_hook=lambda _: None)["content"]["status"] == "ok"
print(time.time() - start)
manager.shutdown_kernel(now=True)`;

function runPython(cache, cwd, ...words) {
  const [program, ...args] = python(...words);
  return measureCommand(program, args, { cwd, env: { HOP_INSPECTOR_CACHE: cache } });
}

async function firstAnswer(bench, kernel) {
  const measured = await runPython(bench.folder(), undefined, "-c", FIRST_ANSWER, kernel);
  return { ...measured, seconds: Number(measured.value) };
}

async function share(bench, rowCount) {
  const [project, cache] = [new Project(bench.folder()), bench.folder()];
  const { csv, types } = await plainParcels(bench.data, rowCount);
  copyFileSync(csv, join(project.folder, "parcels.csv"));
  project.pipeline("parcels", { Source: csvInput("${PROJECT_HOME}/parcels.csv", types) });
  const cell = { cell_type: "code", metadata: {}, outputs: [], execution_count: null };
  const notebook = project.write("look.ipynb", {
    ...{ nbformat: 4, nbformat_minor: 4, metadata: { kernelspec: { name: KERNEL, display_name: KERNEL } } },
    cells: [{ ...cell, source: 'record("parcels.hpl", "Source")' }],
  });
  await runPython(cache, project.folder, "-m", "nbconvert", "--execute", "--inplace", notebook);
  const archive = join(bench.folder(), "shared.zip");
  const measured = await commandLine(cache, "share", notebook, archive);
  assert.ok(statSync(archive).size > 10 * rowCount);
  return measured;
}

export default async function (bench) {
  await bench.compare({
    work: "From the kernel's start to its first answer",
    peer: "Python's kernel",
    ours: () => firstAnswer(bench, KERNEL),
    theirs: () => firstAnswer(bench, "python3"),
    agree() {},
  });
  await bench.compare({
    work: "Share a notebook",
    peer: "10,000 rows",
    atMost: bench.rows(1_000_000) / 10_000,
    ours: () => share(bench, bench.rows(1_000_000)),
    theirs: () => share(bench, 10_000),
    agree() {},
  });
}
