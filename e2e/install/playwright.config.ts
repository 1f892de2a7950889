import { defineConfig } from "@playwright/test";
import { join } from "node:path";

export default defineConfig({
  outputDir: join(__dirname, "../../test-results/install"),
  workers: 1,
  timeout: 600_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  reportSlowTests: null,
  // Each is named after the Python environment that it uses.
  projects: [{ name: "newest" }, { name: "oldest", grepInvert: /git URL|a pipeline opens/ }],
  use: {
    viewport: { width: 1440, height: 1000 },
    actionTimeout: 60_000,
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: process.env.HOP_INSPECTOR_CHROMIUM || undefined,
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
    },
  },
});
