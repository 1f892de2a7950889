#!/usr/bin/env node
import { join } from "node:path";
import { startAhead } from "../system/worker-process";

const PIPELINE_COMMANDS = [
  "capture",
  "record",
  "replay",
  "run",
  "rehearse",
  "lost",
  "trace",
  "explain",
  "test",
];

const words = process.argv.slice(2);
if (PIPELINE_COMMANDS.includes(words[0]))
  startAhead(join(__dirname, "..", "session", "workers", "run-worker.js"));

void Promise.all([import("./program.js"), import("../session/host.js")]).then(async ([program, host]) => {
  process.exitCode = await program.runCommandLine(host.defaultSession, words);
});
