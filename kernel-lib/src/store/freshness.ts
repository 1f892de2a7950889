import { basename } from "node:path";
import { configureCopy, resourcesRead } from "../engine/configure";
import { messageOf } from "../errors";
import { startedTransforms } from "../pipeline/definition";
import type { Freshness } from "../protocol/result";
import { fileStamp, NOT_A_PLAIN_FILE } from "../system/file-stamp";
import type { Cache } from "./cache-folder";
import type { Fingerprinter } from "./fingerprint";
import { type Fingerprint, type TransformPrint, WAS_ABSENT } from "./manifest";

export interface Verdict {
  readonly freshness: Freshness;
  /** Whether a replay may choose it. */
  readonly serves: boolean;
  /** Whether at most its source files differ, so that it replays if the user names it. */
  readonly fitsPipeline: boolean;
}

interface SourceFindings {
  changed: string[];
  absent: string[];
}

/** Compares what a cache depended on with the pipeline and the files as they are now. */
export async function judgeCache(cache: Cache, now: Fingerprinter, signal?: AbortSignal): Promise<Verdict> {
  const { fingerprint, pipeline, capturedAt } = cache.manifest;
  const stale = (reasons: string[], fitsPipeline: boolean): Verdict => ({
    freshness: { state: "stale", reasons },
    serves: false,
    fitsPipeline,
  });
  if (!fingerprint) return stale(["its recording did not finish"], false);
  const edits = pipelineChanges(cache, fingerprint, now);
  if (edits.length > 0) return stale(edits, false);

  const findings: SourceFindings = { changed: [], absent: [] };
  const prints = withChildren(fingerprint.transforms, now);
  for (const [print, judge] of prints) await compareSources(print, judge, findings, signal);
  if (findings.changed.length > 0) return stale(findings.changed, true);
  // Without the source, nothing shows that another pipeline file with the same settings means the same data.
  if (findings.absent.length > 0 && !cache.packed && pipeline.file !== now.topology.pipeline.source.file) {
    return stale([...findings.absent, `it was recorded from ${pipeline.file}`], true);
  }
  const unchecked = [...new Set(prints.flatMap(([print]) => print.unchecked))];
  const reasons = [
    ...(fingerprint.engine === now.engine ? [] : [`it was recorded by the engine ${fingerprint.engine}`]),
    ...findings.absent.map((reason) => `${reason}, so the cache serves as recorded`),
    ...unchecked.map((source) => `${source} is not checked, and the capture is ${ageOf(capturedAt)} old`),
  ];
  return {
    freshness: { state: reasons.length > 0 ? "unverified" : "fresh", reasons },
    serves: true,
    fitsPipeline: true,
  };
}

function pipelineChanges({ manifest, packed }: Cache, recorded: Fingerprint, now: Fingerprinter): string[] {
  const { source, graph } = now.topology.pipeline;
  const changed = (what: string, before: string, after: string): string[] =>
    before === after ? [] : [`${what} changed from ${before} to ${after}`];
  const { transform, peer } = manifest.stream;
  const names = [transform, ...(peer ? [peer] : []), ...recorded.transforms.map(({ name }) => name)];
  const missing = [...new Set(names)].filter((name) => graph.find(name)?.name !== name);
  if (missing.length > 0) return missing.map((name) => `"${name}" is no longer in the pipeline`);
  try {
    return [
      ...new Set([
        // An archive must keep working with later releases, and has no sources to record anew from.
        ...(packed ? [] : changed("the engine", recorded.engine, now.engine)),
        ...changed("the time zone", recorded.timeZone, source.timeZone),
        ...changed("the locale", recorded.locale, source.locale),
        ...(recorded.share === now.inputShare(manifest.stream) ? [] : [`the hops out of "${peer}" changed`]),
        ...recorded.transforms.flatMap((print) => transformChanges(print, now, packed === true)),
      ]),
    ];
  } catch (error) {
    return [messageOf(error).replace(/\.$/, "")];
  }
}

function transformChanges(print: TransformPrint, now: Fingerprinter, packed: boolean): string[] {
  const { name } = print;
  const label = now.label(name);
  const { metadata } = now.topology.pipeline;
  // An archive has neither the secrets nor the key of their digests.
  const variables = print.variables.filter(({ keyed }) => !(keyed && packed));
  return [
    ...(print.settings === now.settings(name) ? [] : [`the settings of ${label} changed`]),
    ...(print.input === now.input(name) ? [] : [`the input of ${label} changed`]),
    ...(print.hops === now.hops(name) ? [] : [`the hops or round-robin shares at ${label} changed`]),
    ...variables
      .filter((variable) => variable.digest !== now.variable(variable.name).digest)
      .map((variable) => `the variable ${variable.name}, which ${label} uses, changed`),
    ...print.metadata
      .filter((object) => object.digest !== now.metadata(metadata.get(object.kind, object.name)))
      .map((object) => `the ${object.kind} "${object.name}", which ${label} uses, changed`),
    ...(print.children ?? []).flatMap((prints, copy) => {
      const child = now.child(name, copy);
      const started = startedTransforms(child.topology.pipeline.definition);
      if (started.size !== prints.length || prints.some((inner) => !started.has(inner.name)))
        return [`the pipeline that ${label} runs has other transforms`];
      return prints.flatMap((inner) => transformChanges(inner, child, packed));
    }),
  ];
}

/** Each print with the fingerprinter of the pipeline that it belongs to. */
function withChildren(prints: TransformPrint[], now: Fingerprinter): [TransformPrint, Fingerprinter][] {
  return prints.flatMap((print): [TransformPrint, Fingerprinter][] => [
    [print, now],
    ...(print.children ?? []).flatMap((inner, copy) => withChildren(inner, now.child(print.name, copy))),
  ]);
}

/** Files are paired by name and compared by content, so it does not matter where they lie. */
async function compareSources(
  print: TransformPrint,
  now: Fingerprinter,
  findings: SourceFindings,
  signal?: AbortSignal,
): Promise<void> {
  const namedByRows = print.files.filter(({ fromRows }) => fromRows).map(({ path }) => now.localPath(path));
  const present = [...new Set([...(await declaredFiles(print.name, now)), ...namedByRows])].flatMap(
    (path) => {
      const stamp = fileStamp(path);
      return stamp === undefined ? [] : [{ path, stamp }];
    },
  );
  const describe = (path: string): string =>
    `the file ${basename(now.localPath(path))}, which ${now.label(print.name)} reads,`;
  const recorded = print.files.filter(({ sha256 }) => sha256 !== WAS_ABSENT);
  if (present.length === 0)
    return void findings.absent.push(...recorded.map(({ path }) => `${describe(path)} is absent`));

  const unpaired = new Map<string, typeof present>();
  for (const file of present) {
    const name = basename(now.mask(file.path));
    unpaired.set(name, [...(unpaired.get(name) ?? []), file]);
  }
  for (const { path, sha256, stamp } of recorded) {
    const file = unpaired.get(basename(now.localPath(path)))?.shift();
    if (!file) findings.changed.push(`${describe(path)} is gone`);
    else if (sha256 === null || file.stamp === NOT_A_PLAIN_FILE) {
      findings.changed.push(`${describe(path)} did not stay the same while it was recorded`);
    } else if (file.stamp !== stamp && (await now.contentOf(file.path, file.stamp, signal)) !== sha256) {
      findings.changed.push(`${describe(path)} changed`);
    }
  }
  for (const { path } of [...unpaired.values()].flat()) findings.changed.push(`${describe(path)} is new`);
}

async function declaredFiles(name: string, { topology }: Fingerprinter): Promise<string[]> {
  const files: string[] = [];
  try {
    for (let copy = 0; copy < topology.copies(name); copy++) {
      const resources = await resourcesRead(configureCopy(topology, name, copy));
      files.push(
        ...resources
          .filter((resource) => resource.kind === "file" && !resource.matches)
          .map((resource) => resource.name),
      );
    }
  } catch {
    // Its settings are as recorded, so only a missing folder or secret can keep it from listing its files.
  }
  return files;
}

function ageOf(capturedAt: string): string {
  const minutes = Math.max(0, Math.round((Date.now() - Date.parse(capturedAt)) / 60_000));
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} hours` : `${Math.round(minutes / 1440)} days`;
}
