import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Topology } from "../engine/topology";
import { InspectorError } from "../errors";
import type { LoadedPipeline } from "../pipeline/load";
import { XmlElement } from "../pipeline/xml";
import { PRIVATE_FILE } from "../system/private-folder";
import { element, tapMainStreams, toXml } from "./taps";

const RUN_CONFIGURATION = "hop-inspector-local";
const LOG_CHARACTERS = 64 * 1024;

export interface LocalRunOptions {
  readonly hopHome: string;
  /** The transforms whose MAIN streams are kept. */
  readonly taps: readonly string[];
  /** A private, empty folder that the caller removes once it has read the taps. */
  readonly folder: string;
  readonly signal?: AbortSignal;
}

export interface LocalRun {
  readonly succeeded: boolean;
  /** The end of Hop's error log, which may quote secrets. */
  readonly log: string;
  /** For each tapped transform, one file per copy, for `readCubeFile`. */
  readonly files: ReadonlyMap<string, readonly string[]>;
}

/** Runs the whole pipeline with Hop's local engine. No writer is held: every side effect happens. */
export async function runOnHop(topology: Topology, options: LocalRunOptions): Promise<LocalRun> {
  const { hopHome, folder, signal } = options;
  const launcher = join(hopHome, "hop-run.sh");
  if (!existsSync(launcher)) throw new InspectorError(`${hopHome} is no Apache Hop: it has no hop-run.sh.`);

  const { pipeline } = topology;
  const { root, files } = tapMainStreams(pipeline.root, topology, options.taps, folder);
  const file = join(folder, "tapped.hpl");
  await save(file, relocatedXml(root, pipeline));
  await saveConfiguration(pipeline, folder);

  const { timeZone, locale } = pipeline.source;
  const { language, region = "" } = new Intl.Locale(locale);
  const javaOptions = `-Duser.timezone=${timeZone} -Duser.language=${language} -Duser.country=${region}`;
  const env = {
    ...process.env,
    HOP_CONFIG_FOLDER: join(folder, "config"),
    HOP_AUDIT_FOLDER: join(folder, "audit"),
    HOP_OPTIONS: `${process.env.HOP_OPTIONS ?? "-Xmx2048m"} ${javaOptions}`,
  };
  const outcome = await launch(launcher, ["-f", file, "-r", RUN_CONFIGURATION, "-l", "ERROR"], env, signal);
  return { ...outcome, files };
}

/**
 * The XML for a copy of the pipeline in another folder. It still refers to the original's folder, and carries
 * the parameters' values as their defaults, since a command line is visible to every user.
 */
export function relocatedXml(root: XmlElement, { definition, source, variables }: LoadedPipeline): string {
  const names = new Set([
    ...definition.parameters.map(({ name }) => name),
    ...Object.keys(source.parameters),
  ]);
  const parameters = [...names].map((name) =>
    element("parameter", { name, default_value: variables.get(name) ?? "" }),
  );
  const info = [
    element("name", definition.name),
    element("name_sync_with_filename", false),
    new XmlElement("parameters", parameters, ""),
  ];
  const others = root.child("info")?.elements.filter(({ tag }) => !info.some((own) => own.tag === tag)) ?? [];
  const elements = [
    new XmlElement("info", [...info, ...others], ""),
    ...root.elements.filter(({ tag }) => tag !== "info"),
  ];
  return toXml(new XmlElement(root.tag, elements, ""), (text) =>
    text.replace(
      /\$\{(Internal\.(Pipeline\.Filename|Entry\.Current)\.\w+|HOP_PROJECT_NAME)\}/g,
      (reference) => variables.resolve(reference),
    ),
  );
}

/** A configuration of its own, so that the user's is neither needed nor changed. */
async function saveConfiguration({ project, source }: LoadedPipeline, folder: string): Promise<void> {
  const metadata = join(folder, "metadata");
  const values = new Map([...project.variables, ...Object.entries(source.variables)]);
  // With this set, Hop insists that the project be registered.
  values.delete("HOP_PROJECT_NAME");
  values.set("HOP_METADATA_FOLDER", [...project.metadataFolders, metadata].join(","));
  const variables = [...values].map(([name, value]) => ({ name, value }));
  await save(
    join(folder, "config", "hop-config.json"),
    JSON.stringify({ projectsConfig: { enabled: false }, variables }),
  );
  await save(
    join(metadata, "pipeline-run-configuration", `${RUN_CONFIGURATION}.json`),
    JSON.stringify({ name: RUN_CONFIGURATION, engineRunConfiguration: { Local: { rowset_size: "10000" } } }),
  );
}

async function save(path: string, content: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content, { mode: PRIVATE_FILE });
}

function launch(
  launcher: string,
  words: readonly string[],
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<Omit<LocalRun, "files">> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    // In a group of its own, so that stopping it reaches the JVM behind the script.
    const child = spawn(launcher, words, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    const stop = (): void => void (child.pid && child.exitCode === null && process.kill(-child.pid));
    signal?.addEventListener("abort", stop);
    let log = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => (log = (log + text).slice(-LOG_CHARACTERS)));
    }
    child.on("error", reject).on("close", (code) => {
      signal?.removeEventListener("abort", stop);
      resolve({ succeeded: code === 0, log });
    });
  });
}
