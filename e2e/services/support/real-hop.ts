import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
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
