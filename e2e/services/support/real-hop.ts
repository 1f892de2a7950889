import { execFile, execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { streamLabel } from "../../../kernel-lib/src/protocol/labels";
import type { JobReport } from "../../../kernel-lib/src/replay/job";
import { rowsOf } from "../../../kernel-lib/test/support/jobs";
import { folderWith } from "../../../kernel-lib/test/support/pipelines";

export const hopHome = process.env.HOP_HOME ?? "";

/** Tests that need Apache Hop 2.19 or later are reported as skipped without HOP_HOME. */
export const describeWithHop = hopHome ? describe : describe.skip;

const javaHome = process.env.HOP_JAVA_HOME ?? process.env.JAVA_HOME;

/** Runs the pipelines one after the other in a single JVM, in the zone and locale of our own tests. */
export async function runInOneJvm(pipelines: { file: string; project: string }[]) {
  const folder = folderWith({
    "cases.txt": pipelines.map(({ file, project }) => `${file}\t${project}\n`).join(""),
  });
  writeFileSync(join(folder, "hop-config.json"), JSON.stringify({ projectsConfig: { enabled: false } }));
  const properties = {
    "user.timezone": "Europe/Zurich",
    "user.language": "en",
    "user.country": "US",
    HOP_CONFIG_FOLDER: folder,
    HOP_AUDIT_FOLDER: folder,
  };
  await promisify(execFile)(
    javaHome ? join(javaHome, "bin", "java") : "java",
    [
      ...["-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"],
      ...Object.entries(properties).map(([name, value]) => `-D${name}=${value}`),
      ...["-cp", ["lib/core/*", "lib/swt/linux/x86_64/*"].join(delimiter)],
      ...[join(__dirname, "RunCases.java"), join(folder, "cases.txt")],
    ],
    { cwd: hopHome, maxBuffer: 1024 ** 3 },
  );
  return pipelines.map(({ file }) => {
    const [ending, ...log] = readFileSync(`${file}.outcome`, "utf8").split("\n");
    return {
      ending: ending as "ok" | "failed" | "hung",
      log: log.filter((line) => !/^\s+at /.test(line)).join("\n"),
    };
  });
}

/** Options that make a JVM start sooner. */
export const QUICK_JAVA = "-Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1";

/** The settings of a job on the Hop in a folder. */
export function onHop(home = hopHome) {
  const processEnvironment = { ...process.env, HOP_HOME: home, HOP_OPTIONS: QUICK_JAVA };
  return { engine: "hop" as const, processEnvironment };
}

/** The layers of a report by stream, with their values as text, in which geometry is EWKT. */
export async function contentOf({ status, layers }: JobReport) {
  if (status.error) throw new Error(status.error);
  const entries = layers.map(async (layer) => {
    const rows = (await rowsOf(layer)).map((row) =>
      row.map((value) => (value === null ? null : String(value))),
    );
    return [
      streamLabel(layer.info.stream),
      { fields: layer.info.fields.map(({ name, type }) => `${name}:${type}`), rows },
    ] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** The command lines of the processes that mention a folder. */
export function processesIn(folder: string) {
  const lines = execFileSync("ps", ["-eww", "-o", "args="], { encoding: "utf8" }).split("\n");
  return lines.filter((line) => line.includes(folder));
}
