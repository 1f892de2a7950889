// The benchmarks in a browser, on the tests' JupyterLab. Their caches lie with their data, and are used again.
import { defineConfig } from "@playwright/test";
import { tmpdir } from "node:os";
import { join } from "node:path";
import tests from "../playwright.config";

process.env.HOP_INSPECTOR_BENCH_DATA ??= join(tmpdir(), "hop-inspector-bench");
process.env.HOP_INSPECTOR_CACHE = join(process.env.HOP_INSPECTOR_BENCH_DATA, "cache");

export default defineConfig({
  ...tests,
  testDir: ".",
  timeout: 1_800_000,
  expect: { timeout: 120_000 },
  use: { ...tests.use, deviceScaleFactor: 2, actionTimeout: 120_000 },
  webServer: { ...(tests.webServer as { command: string }), cwd: join(__dirname, "..") },
});
