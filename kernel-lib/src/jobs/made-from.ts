import { basename, dirname, resolve } from "node:path";
import type { PreparedRun } from "../engine/engine";
import { rehearsing } from "../engine/rehearsing";
import type { Topology } from "../engine/topology";
import { familyOf } from "../pipeline/children";
import { homeOf } from "../pipeline/load";
import { referencedMetadata } from "../pipeline/secrets";
import type { StreamId } from "../protocol/result";
import { Sandbox } from "../sandbox/sandbox";
import { type SavedSightings, Sightings } from "../sandbox/sightings";
import type { Cache } from "../store/cache-folder";
import type { Fingerprinter } from "../store/fingerprint";
import { judgeCache, type Recorded } from "../store/freshness";
import { digestOf, type Fingerprint, type TransformPrint } from "../store/manifest";
import { printsOfRun } from "../store/run-prints";
import { HOME } from "../store/source-files";

/** A wildcard may match thousands. Their folder stands for the others. */
const WATCHED_FILES = 50;

/** What a sample or a run's counts depended on. Unlike a cache, it knows its source files only by their stamps. */
export type MadeFrom = Recorded["manifest"] & {
  /** If it ran in a sandbox: the real files that went into that. They count in place of its private copies. */
  readonly rehearsedFrom?: SavedSightings;
};

export interface PreparedSection {
  readonly run: PreparedRun;
  readonly running: ReadonlySet<string>;
  readonly inputs: readonly Cache[];
}

/** For a run that has ended: what each of its streams was made from, and what all its counts were. */
export async function madeFromOf(
  fingerprinter: Fingerprinter,
  { run, running, inputs }: PreparedSection,
  streams: readonly StreamId[],
): Promise<{ streams: MadeFrom[]; counts: MadeFrom[] }> {
  fingerprinter.files.readsContent = false;
  const usageOf: PreparedRun["usageOf"] = (name) => ({
    ...run.usageOf(name),
    variation: async () => undefined,
  });
  const prints = await printsOfRun(fingerprinter, { usageOf }, inputs, running);
  const { definition, source } = fingerprinter.topology.pipeline;
  const sandbox = rehearsing.value;
  const seen = sandbox instanceof Sandbox ? new Sightings(sandbox.sightings.saved) : undefined;
  // Its fingerprint tells which edits of the pipeline itself matter.
  seen?.forget(source.file);
  const rehearsedFrom = seen?.saved;
  const of = (stream: StreamId): MadeFrom => ({
    stream,
    rehearsedFrom,
    capturedAt: new Date().toISOString(),
    pipeline: { name: definition.name, file: source.file },
    fingerprint: fingerprinter.ofStream(stream, prints),
  });
  // The hops at the ends of the section have all that ran above them.
  const hops = run.hopCounts();
  const lastHops = hops.filter(({ to }) => !hops.some(({ from }) => from === to));
  const counted = lastHops.map(({ from, to }): StreamId => ({ transform: to, kind: "INPUT", peer: from }));
  return { streams: streams.map(of), counts: counted.map(of) };
}

/** What has changed since, as phrases. */
export async function changesSince(
  made: readonly MadeFrom[],
  now: Fingerprinter,
  signal: AbortSignal,
): Promise<string[]> {
  const changes: string[] = [];
  for (const manifest of made) {
    const { freshness, fitsPipeline, absent = [] } = await judgeCache({ manifest }, now, signal);
    const changed = new Sightings(manifest.rehearsedFrom).changed;
    changes.push(...changed.map((path) => `${basename(path)} has changed`));
    if (manifest.rehearsedFrom && fitsPipeline) continue;
    changes.push(...(freshness.state === "stale" ? freshness.reasons : absent));
  }
  return [...new Set(changes)];
}

/** The pipeline's own file first, then its children, metadata and settings. */
export function definingFiles({ pipeline, registry }: Topology): string[] {
  return [
    ...familyOf(pipeline, registry).members.map((member) => member.source.file),
    ...referencedMetadata(pipeline).map(({ file }) => file),
    ...pipeline.project.files,
  ];
}

/** The files and folders in which a change can alter a verdict on these. */
export function filesBehind(
  fingerprints: readonly (Fingerprint | undefined)[],
  topology: Topology,
): string[] {
  const home = homeOf(topology.pipeline);
  const sourcesOf = ({ files, children = [] }: TransformPrint): string[] => [
    ...files.slice(0, WATCHED_FILES).map(({ path }) => resolve(path.replace(HOME, () => home))),
    ...children.flat().flatMap(sourcesOf),
  ];
  // The caches of one run share their prints.
  const prints = new Set<TransformPrint>();
  for (const each of fingerprints) for (const print of each?.transforms ?? []) prints.add(print);
  const sources = [...prints].flatMap(sourcesOf);
  return [...new Set([...definingFiles(topology), ...sources, ...sources.map((path) => dirname(path))])];
}

/** The real files and folders that their sandboxes were made from. */
export function filesRehearsed(made: readonly MadeFrom[]): string[] {
  return made.flatMap(({ rehearsedFrom: seen }) =>
    Object.keys({ ...seen?.listings, ...seen?.files }).slice(0, 10 * WATCHED_FILES),
  );
}

/** The same for two loads of a file that were given the same, however that was spelled. */
export function loadKeyOf({ pipeline }: Topology): string {
  const { source, definition, project, inputs } = pipeline;
  const isDefault = (name: string, value: string): boolean =>
    definition.parameters.some((parameter) => parameter.name === name && parameter.defaultValue === value);
  return digestOf([
    [
      project.home,
      project.environment ?? source.environment,
      source.timeZone,
      source.locale,
      source.hopVersion,
    ],
    Object.entries(source.parameters)
      .filter(([name, value]) => !isDefault(name, value))
      .sort(),
    Object.entries(source.variables).sort(),
    Object.entries(source.paths ?? {}).sort(),
    [...inputs].map(([name, { digest }]) => [name, digest]).sort(),
  ]).slice(0, 8);
}
