// Runs us and each peer in turn, and prints the ratios. docs/performance.md has the method.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";

const MEMORY_LIMIT_MB = 1000;
/** These run only when they are named. */
const LONG_CASES = ["hundred-million"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "3" },
    scale: { type: "string", default: "1" },
    seed: { type: "string", default: "1" },
    unchecked: { type: "boolean", default: false },
  },
});
const known = readdirSync(join(import.meta.dirname, "cases")).map((file) => basename(file, ".mjs"));
const names = positionals.length > 0 ? positionals : known.filter((name) => !LONG_CASES.includes(name));
if (!names.every((name) => known.includes(name))) {
  console.error(
    `Usage: npm run bench -- [--rounds N] [--scale FACTOR] [--seed N] [--unchecked] [${known.join("|")}]…`,
  );
  process.exit(2);
}

const megabytes = (bytes) => Math.round(bytes / 1e6);
const figure = (number) => Number(number.toPrecision(number < 1 ? 2 : 3));

function verdict({ ratio, atMost, peakBytes, isMemoryLimited = true, memoryLimitMb = MEMORY_LIMIT_MB }) {
  if (ratio > atMost) return "MISSED";
  if (isMemoryLimited && megabytes(peakBytes) >= memoryLimitMb) return `OVER ${memoryLimitMb / 1000} GB`;
  return atMost ? "met" : "";
}

function describe(line) {
  if (line.skipped) return `${line.work}: not measured, as ${line.skipped}`;
  if (line.isMean)
    return `${line.work}: geometric mean ${figure(line.ratio)} (at most ${line.atMost}) ${verdict(line)}`;
  const ours = `${line.work}: ${figure(line.seconds)} s, ${megabytes(line.peakBytes)} MB`;
  if (!line.peer) return `${ours} ${verdict(line)}`;
  const theirs = `${line.peer}: ${figure(line.peerSeconds)} s, ${megabytes(line.peerPeakBytes)} MB`;
  const target = line.atMost ? ` (at most ${line.atMost})` : "";
  return `${ours} | ${theirs} | ratio ${figure(line.ratio)}${target} ${verdict(line)}`;
}

const root = mkdtempSync(join(tmpdir(), "hop-inspector-bench-"));
const data = process.env.HOP_INSPECTOR_BENCH_DATA ?? join(root, "data");
mkdirSync(data, { recursive: true });
console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 1e9)} GB, Node ${process.version}`,
);

for (const name of names) {
  const scratch = mkdtempSync(join(root, `${name}-`));
  const settings = {
    name,
    scratch,
    data,
    rounds: Number(values.rounds),
    scale: Number(values.scale),
    seed: Number(values.seed),
    checksRows: !values.unchecked,
  };
  const child = fork(join(import.meta.dirname, "support", "run-case.mjs"), [JSON.stringify(settings)]);
  child.on("message", (line) => {
    if (line === "done") return;
    console.log(describe(line));
    if (!["met", ""].includes(verdict(line))) process.exitCode = 1;
  });
  const [code] = await once(child, "exit");
  if (code !== 0) process.exitCode = 1;
  rmSync(scratch, { recursive: true, force: true });
}
rmSync(root, { recursive: true, force: true });
