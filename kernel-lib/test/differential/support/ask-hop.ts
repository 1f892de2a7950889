import { execFile } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { installedVersion } from "../../../src/apache-hop/server/installation";
import { readCubeFile } from "../../../src/formats/hop-rows/cube-file";
import { convertedRow } from "../../../src/values/value";
import { ENVIRONMENT, folderWith } from "../../support/pipelines";
import type { Answer } from "./answers";
import { type Case, type CaseProject, digestOf, PROJECT_FOLDER, setUp } from "./case";
import { relocatedXml, tapMainStreams } from "./main-taps";
import { type Ending, outcomeOf, type Stream } from "./outcome";

const { HOP_HOME = "", HOP_JAVA_HOME, JAVA_HOME } = process.env;
const LONGEST_CAUSE = 160;

/** The release of the Hop in HOP_HOME. */
export function installedRelease() {
  const release = installedVersion(HOP_HOME);
  if (!release) throw new Error(`HOP_HOME is ${HOP_HOME}, which has no lib/core/hop-core-*.jar.`);
  return release;
}

/** The answers of the Hop in HOP_HOME, by digest. It gives none to a case whose plugin or library it lacks. */
export async function askHop(cases: [string, Case][]) {
  const answers = new Map<string, Answer>();
  if (cases.length === 0) return answers;
  const release = installedRelease();
  const runs = [];
  for (const [name, spec] of cases) runs.push({ name, ...tapped(await setUp(spec, release)) });
  await runInOneJvm(runs);

  for (const run of runs) {
    const report = `${run.tappedFile}.outcome`;
    const [ending, ...log] = readFileSync(report, "utf8").split("\n");
    // What this installation lacks says nothing about its release.
    const lack = [ending, ...log].find((line) =>
      /lacks a plugin|NoClassDefFoundError|ClassNotFound/.test(line),
    );
    if (lack) {
      process.stderr.write(`This Hop cannot answer "${run.name}": ${lack}\n`);
      continue;
    }
    // Hop fails on a field without a type wherever it has a value, and its tap cannot be read back.
    const streams = await Promise.all(ending === "ok" ? run.taps.map(readTap) : []).catch((error) => {
      if (!/value type 0/.test(error.message)) throw error;
    });
    const digest = digestOf(run.spec);
    const outcome = await outcomeOf(run, streams ? (ending as Ending) : "failed", streams ?? []);
    const varies = JSON.stringify(answers.get(digest)?.outcome ?? outcome) !== JSON.stringify(outcome);
    answers.set(digest, {
      digest,
      name: run.name,
      day: statSync(report).mtime.toLocaleDateString("sv"),
      why: ending === "ok" ? undefined : causeIn(log, run.project),
      outcome: varies ? { ending: "varies" } : outcome,
    });
  }
  return answers;
}

/** Saves a copy of the pipeline, outside its project, that writes the compared streams to files. */
function tapped(project: CaseProject) {
  const { topology, compared } = project;
  const scratch = folderWith();
  const { root, files } = tapMainStreams(topology.pipeline.root, topology, compared, scratch);
  const tappedFile = join(scratch, "tapped.hpl");
  writeFileSync(tappedFile, relocatedXml(root, topology.pipeline));
  return { ...project, tappedFile, taps: [...files.values()].flat() };
}

/** Runs the pipelines one after the other, in the zone and locale of our own tests. */
async function runInOneJvm(runs: { tappedFile: string; project: string }[]) {
  const folder = folderWith({
    "cases.txt": runs.map(({ tappedFile, project }) => `${tappedFile}\t${project}\n`).join(""),
    "hop-config.json": JSON.stringify({ projectsConfig: { enabled: false } }),
  });
  const properties = {
    "user.timezone": ENVIRONMENT.timeZone,
    "user.language": "en",
    "user.country": "US",
    // Before Java 18 this follows the machine.
    "file.encoding": "UTF-8",
    HOP_CONFIG_FOLDER: folder,
    HOP_AUDIT_FOLDER: folder,
  };
  const javaHome = HOP_JAVA_HOME ?? JAVA_HOME;
  await promisify(execFile)(
    javaHome ? join(javaHome, "bin", "java") : "java",
    [
      ...["-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"],
      ...Object.entries(properties).map(([name, value]) => `-D${name}=${value}`),
      ...["-cp", ["lib/core/*", "lib/swt/linux/x86_64/*"].join(delimiter)],
      ...[join(__dirname, "RunCases.java"), join(folder, "cases.txt")],
    ],
    { cwd: HOP_HOME, maxBuffer: 1024 ** 3 },
  );
}

async function readTap(file: string) {
  const stream: Stream = { fields: [], rows: [] };
  for await (const { fields, rows } of readCubeFile(file, ENVIRONMENT)) {
    stream.fields = fields;
    for (const row of rows) stream.rows.push(convertedRow(row));
  }
  return stream;
}

/** The innermost exception in the log, or else its first line, without times and this machine's paths. */
function causeIn(log: string[], project: string) {
  const lines = log
    .map((line) => line.replace(/^[\d/]{10} [\d:]{8} - .*? - (ERROR.*?: ?)?/, "").trim())
    .filter(
      (line) => line && !/^(at |\.\.\. \d+ more|Errors detected|Error initializing transform)/.test(line),
    );
  const index = Math.max(
    0,
    lines.findLastIndex((line) => /^(Caused by: |[\w.]+(Exception|Error)\b)/.test(line)),
  );
  return lines
    .slice(index, index + 2)
    .join(" ")
    .replaceAll(project, PROJECT_FOLDER)
    .replaceAll(tmpdir(), "…")
    .replace(/^Caused by: |\b(?:[a-z]+\d*\.){2,}(?=[A-Z])/g, "")
    .slice(0, LONGEST_CAUSE);
}
