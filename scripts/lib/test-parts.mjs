// Each part takes a temporary folder and an environment, and resolves to its counts.
import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { findChromium } from "./chromium.mjs";
import { exitCodeOf, inRoot, ScriptError, tool } from "./commands.mjs";
import { installPythonPackages, python } from "./jupyter.mjs";
import { readJson } from "./packages.mjs";
import { filesAt } from "./steps.mjs";

const CELL_TIMEOUT_SECONDS = 600;

const installTestPackages = () => installPythonPackages("requirements-test.txt");

/** A runner that fails without blaming a test still counts as a failure. */
async function runReporting(command, env, reportFile, count) {
  const code = await exitCodeOf(command, { env });
  if (!existsSync(reportFile))
    throw new ScriptError(`The runner ended with exit code ${code} and no report.`);
  const { passed, failed } = count(readJson(reportFile));
  return { passed, failed: Math.max(failed, code === 0 ? 0 : 1) };
}

function jest(folder, env) {
  const report = join(folder, "report.json");
  return runReporting(tool("jest/bin/jest.js", "--json", "--outputFile", report), env, report, (result) => ({
    passed: result.numPassedTests,
    failed: result.numFailedTests + result.numRuntimeErrorTestSuites,
  }));
}

async function kernel(folder, env) {
  await installTestPackages();
  const report = join(folder, "report.json");
  return runReporting(python("-B", join("e2e", "kernel", "run.py"), report), env, report, (counts) => counts);
}

async function notebooks(folder, env) {
  const isCheckpoint = (path) => basename(path) === ".ipynb_checkpoints";
  const files = filesAt("notebooks", isCheckpoint).filter((file) => file.endsWith(".ipynb"));
  if (files.length === 0) throw new ScriptError("There is no notebook in notebooks/.");
  // They run on a copy, because a tutorial may write files.
  for (const name of ["notebooks", "examples"]) cpSync(inRoot(name), join(folder, name), { recursive: true });
  const options = [
    "--execute",
    "--to=notebook",
    "--inplace",
    `--ExecutePreprocessor.timeout=${CELL_TIMEOUT_SECONDS}`,
  ];
  const counts = { passed: 0, failed: 0 };
  for (const file of files) {
    const code = await exitCodeOf(python("-m", "nbconvert", ...options, file), { env, cwd: folder });
    counts[code === 0 ? "passed" : "failed"]++;
  }
  return counts;
}

async function galata(folder, env) {
  await installTestPackages();
  const report = join(folder, "report.json");
  const config = join("e2e", "playwright.config.ts");
  return runReporting(
    tool("@playwright/test/cli.js", "test", "-c", config, "--reporter=list,json"),
    { ...env, HOP_INSPECTOR_CHROMIUM: await findChromium(), PLAYWRIGHT_JSON_OUTPUT_FILE: report },
    report,
    ({ stats }) => ({ passed: stats.expected + stats.flaky, failed: stats.unexpected }),
  );
}

export const parts = { jest, kernel, notebooks, galata };
