import { configureCopy, resourcesRead } from "../engine/configure";
import type { Variation } from "../engine/transform";
import { attempt, messageOf, unlessFaulty } from "../errors";
import { startedTransforms } from "../pipeline/definition";
import { homeOf } from "../pipeline/load";
import { writtenPath } from "../pipeline/paths";
import { mayGuess, searchAgain } from "../pipeline/source-paths";
import { ageLabel, fileName } from "../protocol/labels";
import type { Freshness } from "../protocol/result";
import { type Difference, DIFFERENCES } from "../values/differences";
import { areOtherReleases, differenceNotes, hopDoes, type HopRelease } from "../values/releases";
import type { Cache } from "./cache-folder";
import type { Fingerprinter } from "./fingerprint";
import { firstPrintFit, type PrintFit } from "./first-prints";
import type { Fingerprint, TransformPrint } from "./manifest";
import { HOME, portablePath } from "./source-files";

const DAY_MILLISECONDS = 86_400_000;

const VARIATIONS: Record<Variation, string> = {
  clock: "reads the clock",
  chance: "depends on chance",
  machine: "depends on the state of this machine",
};

export interface Verdict {
  readonly freshness: Freshness;
  /** Whether a replay may read it. */
  readonly serves: boolean;
  /** A new run would give other rows, so only a replay that is told to start behind it reads it. */
  readonly varies?: boolean;
  /** Whether it is what a run would give now, unless a source has changed that cannot be checked. */
  readonly standsIn?: boolean;
  /** The source files that have gone. */
  readonly absent?: readonly string[];
  /** Whether at most its sources differ, so that it replays if the user names it. */
  readonly fitsPipeline: boolean;
}

/** As much of a cache as a verdict needs. */
export interface Recorded {
  readonly manifest: Pick<Cache["manifest"], "fingerprint" | "pipeline" | "stream" | "capturedAt">;
  readonly packed?: boolean;
}

/** Which run made a transform's rows. */
type Origin = NonNullable<TransformPrint["origin"]>;

/** A print with the fingerprinter of the pipeline that it belongs to. */
interface Placed {
  readonly print: TransformPrint;
  readonly origin: Origin;
  readonly now: Fingerprinter;
}

/** A cache's prints, for a cache that is made from it. */
export function inheritedPrints({ manifest, packed }: Recorded): TransformPrint[] {
  const { fingerprint, capturedAt } = manifest;
  return (fingerprint?.transforms ?? []).map((print) => ({
    ...print,
    origin: {
      capturedAt,
      engine: fingerprint?.engine ?? "",
      ...print.origin,
      ...(packed && { packed }),
    },
  }));
}

function placedPrints(cache: Recorded, now: Fingerprinter): Placed[] {
  return inheritedPrints(cache).map((print) => ({ print, origin: print.origin as Origin, now }));
}

/** Compares what a cache depended on with the pipeline and the files as they are now. */
export async function judgeCache(
  cache: Recorded,
  now: Fingerprinter,
  signal?: AbortSignal,
): Promise<Verdict> {
  const { fingerprint, pipeline } = cache.manifest;
  const stale = (reasons: string[], fitsPipeline: boolean): Verdict => ({
    freshness: { state: "stale", reasons: [...new Set(reasons)] },
    serves: false,
    fitsPipeline,
  });
  if (!fingerprint) return stale(["its recording did not finish"], false);
  const own = placedPrints(withoutInertPrints(cache, fingerprint, now), now);
  const edits = pipelineChanges(cache, fingerprint, own, now);
  if (edits.length > 0) return stale(edits, false);

  const placed = own.flatMap(withChildren);
  const [changed, absent, elsewhere]: string[][] = [[], [], []];
  for (const each of placed) {
    const { print, origin, now: judge } = each;
    const declared = await declaredFiles(print.name, judge);
    const files = await judge.files.compare(print.files, declared, judge.label(print.name), signal);
    for (const reason of files.changed) changed.push(reason);
    for (const reason of files.absent) absent.push(reason);
    if (!origin.packed) for (const reason of searchChanges(each)) changed.push(reason);
    if (print.inputDoubt?.state === "stale")
      changed.push(`the input of ${judge.label(print.name)} was stale`);
    // An archive lies elsewhere by its nature, and is there to repeat the sender's rows.
    for (const reason of [...files.relocated, ...surroundingChanges(each)])
      (origin.packed ? elsewhere : changed).push(reason);
  }
  if (changed.length > 0) return stale(changed, true);
  // Without the source, nothing shows that another pipeline file with the same settings means the same data.
  if (absent.length > 0 && !cache.packed && pipeline.file !== now.topology.pipeline.source.file) {
    return stale([...absent, `it was recorded from ${pipeline.file}`], true);
  }
  const reasons = [
    ...[...absent, ...elsewhere].map((reason) => `${reason}, so the cache serves as recorded`),
    ...placed.flatMap(doubtsOf),
  ];
  return {
    freshness: { state: reasons.length > 0 ? "unverified" : "fresh", reasons: [...new Set(reasons)] },
    serves: true,
    standsIn:
      absent.length + elsewhere.length === 0 &&
      placed.every((each) => doubtsOf({ ...each, print: { ...each.print, unchecked: [] } }).length === 0),
    absent,
    varies: placed.some((each) => !each.origin.packed && variationOf(each) !== undefined),
    fitsPipeline: true,
  };
}

/** The caches of one run share their prints, so most need to be judged only once. */
const inertPrints = new WeakMap<Fingerprinter, WeakMap<TransformPrint, boolean>>();

function withoutInertPrints(cache: Recorded, fingerprint: Fingerprint, now: Fingerprinter): Recorded {
  if (cache.packed || fingerprint.engine !== now.engine) return cache;
  const known = inertPrints.get(now) ?? new WeakMap<TransformPrint, boolean>();
  inertPrints.set(now, known);
  const transforms = fingerprint.transforms.filter((print) => {
    if (!known.has(print)) known.set(print, attempt(() => isInert(print, now)) ?? false);
    return !known.get(print);
  });
  return { ...cache, manifest: { ...cache.manifest, fingerprint: { ...fingerprint, transforms } } };
}

/** Whether a print fits the pipeline, reads nothing and raises no doubt, so that no verdict has a word on it. */
function isInert(print: TransformPrint, now: Fingerprinter): boolean {
  const { name, files, searches, children, origin = { capturedAt: "", engine: now.engine } } = print;
  const placed = { print, origin, now };
  return (
    !(files.length > 0 || searches || children || origin.packed) &&
    now.topology.pipeline.graph.find(name)?.name === name &&
    [...doubtsOf(placed), ...transformChanges(print, now), ...surroundingChanges(placed)].length === 0 &&
    !configureCopy(now.topology, name, 0).configured.effects.reads
  );
}

/** The files that a cache was made from, that these transforms would read again, and that are not here. */
export async function absentSources(
  cache: Cache,
  now: Fingerprinter,
  running: ReadonlySet<string>,
): Promise<string[]> {
  const own = placedPrints(cache, now).filter(({ print }) => running.has(print.name));
  const absent: string[] = [];
  for (const placed of own) {
    for (const { print, now } of unlessFaulty(() => withChildren(placed)) ?? []) {
      // Other rows may name other files.
      const listed = print.files.filter(({ fromRows }) => !fromRows);
      const found = await now.files.compare(
        listed,
        await declaredFiles(print.name, now),
        now.label(print.name),
      );
      absent.push(...found.absent.slice(0, 1));
    }
  }
  return absent;
}

function pipelineChanges(
  { manifest }: Recorded,
  recorded: Fingerprint,
  placed: readonly Placed[],
  now: Fingerprinter,
): string[] {
  const { source, graph } = now.topology.pipeline;
  const changed = (what: string, before: string, after: string): string[] =>
    before === after ? [] : [`${what} changed from ${before} to ${after}`];
  const { transform, peer } = manifest.stream;
  const names = [transform, ...(peer ? [peer] : []), ...placed.map(({ print }) => print.name)];
  const missing = [...new Set(names)].filter((name) => graph.find(name)?.name !== name);
  if (missing.length > 0) return missing.map((name) => `"${name}" is no longer in the pipeline`);
  // An archive must keep working with later releases, and has no sources to record anew from.
  const local = placed.filter(({ origin }) => !origin.packed);
  const isAllPacked = local.length === 0 && placed.length === recorded.transforms.length;
  if (local.some(({ print }) => print.version === undefined))
    return ["an earlier release recorded it, with too little to prove it fresh"];
  try {
    return [
      ...local.flatMap(({ origin }) => changed("the engine", origin.engine, now.engine)),
      ...changed("the time zone", recorded.timeZone, source.timeZone),
      ...changed("the locale", recorded.locale, source.locale),
      ...(isAllPacked || hasSamePaths(recorded, now) ? [] : ["the option paths changed"]),
      ...(recorded.share === now.inputShare(manifest.stream) ? [] : [`the hops out of "${peer}" changed`]),
      ...placed.flatMap(({ print }) => transformChanges(print, now)),
    ];
  } catch (error) {
    return [messageOf(error).replace(/\.$/, "")];
  }
}

function hasSamePaths({ paths }: Fingerprint, now: Fingerprinter): boolean {
  return paths === undefined ? !now.topology.pipeline.source.paths : now.digester.matches(paths, now.paths());
}

/** Where nothing matches any more, the source is absent, which its files tell. */
function searchChanges({ print, now }: Placed): string[] {
  const { pipeline } = now.topology;
  const home = homeOf(pipeline);
  return (print.searches ?? []).flatMap(({ written, found }) => {
    const source = `${fileName(written)}, which ${now.label(print.name)} reads,`;
    if (!mayGuess(pipeline))
      return found ? `the place of ${source} was a guess, which this run does not take` : [];
    const matches = searchAgain(writtenPath(written.replace(HOME, () => home)), pipeline);
    if (matches.length > 1) return `${source} has several matches in the project now`;
    return matches.some((match) => now.mask(portablePath(match, home)) !== found)
      ? `${source} is found in another place now`
      : [];
  });
}

/** Whether the variables and metadata that a cache depends on are as recorded, whatever its settings are. */
export function usesSameValues(cache: Cache, now: Fingerprinter): boolean {
  const own = placedPrints(cache, now);
  const isSame = ({ print, now: judge }: Placed): boolean => {
    const fit = fitOf(print, judge);
    return print.variables.every(fit.variable) && print.metadata.every(fit.metadata);
  };
  return unlessFaulty(() => own.flatMap(withChildren).every(isSame)) ?? false;
}

function fitOf(print: TransformPrint, now: Fingerprinter): PrintFit {
  if (print.version === undefined) return firstPrintFit(print, now);
  const { digester } = now;
  return {
    settings: digester.matches(print.settings, now.settings(print.name, print.children !== undefined)),
    variable: ({ name, digest }) => digester.matches(digest ?? "", now.variable(name)),
    metadata: (object) => digester.matches(object.digest, now.metadataNamed(object)),
  };
}

function transformChanges(print: TransformPrint, now: Fingerprinter): string[] {
  const { name } = print;
  const label = now.label(name);
  const fit = fitOf(print, now);
  return [
    ...(fit.settings ? [] : [`the settings of ${label} changed`]),
    ...(print.input === now.topology.pipeline.inputs.get(name)?.digest
      ? []
      : [`the input of ${label} changed`]),
    ...(print.hops === now.hops(name) ? [] : [`the hops or round-robin shares at ${label} changed`]),
    ...(print.copiedTo === undefined || print.copiedTo === now.copiedTo(name)
      ? []
      : [`the hops out of ${label} changed, and so do its row numbers`]),
    ...(differencesIn(print).some(
      (each) => hopDoes(now.topology.pipeline, each) !== print.differences?.[each],
    )
      ? [`it has the rows of another release of Hop, and those of ${label} depend on the release`]
      : []),
    ...print.variables
      .filter((variable) => !fit.variable(variable))
      .map((variable) => `the variable ${variable.name}, which ${label} uses, changed`),
    ...print.metadata
      .filter((object) => !fit.metadata(object))
      .map((object) => `the ${object.kind} "${object.name}", which ${label} uses, changed`),
    ...(print.children ?? []).flatMap((prints, copy) => {
      const child = now.child(name, copy);
      const started = startedTransforms(child.topology.pipeline.definition);
      if (started.size !== prints.length || prints.some((inner) => !started.has(inner.name)))
        return [`the pipeline that ${label} runs has other transforms`];
      return prints.flatMap((inner) => transformChanges(inner, child));
    }),
  ];
}

function differencesIn({ differences = {} }: TransformPrint): Difference[] {
  return Object.keys(differences).filter((name): name is Difference => name in DIFFERENCES);
}

/** What a run would have said of the differences between releases that these prints met. */
export function releaseNotes(prints: readonly TransformPrint[] = [], release: HopRelease): string[] {
  return prints.flatMap((print) =>
    [
      ...differenceNotes(differencesIn(print), release.hopVersion),
      ...releaseNotes(print.children?.flat(), release),
    ].map((note) => `"${print.name}": ${note}`),
  );
}

/** What differs although the project is the same: where it lies, and the Hop that runs it. */
function surroundingChanges({ print, now }: Placed): string[] {
  const { digester } = now;
  const label = now.label(print.name);
  const changes = print.variables
    .filter(({ name, exact }) => exact !== undefined && !digester.matches(exact, now.exactVariable(name)))
    .map(({ name }) => `${label} uses ${name}, which has another value in this place`);
  if (print.workingFolder && !digester.matches(print.workingFolder, now.workingFolder()))
    changes.push(`the working folder changed, and ${label} takes relative paths from its rows`);
  const wanted = now.topology.pipeline.source.hopVersion;
  if (print.hop && wanted && areOtherReleases(print.hop.version, wanted))
    changes.push(`Apache Hop ${print.hop.version} made it, and the rows of ${wanted} are asked for`);
  const hop = print.hop && now.hop();
  if (print.hop && hop && !digester.matches(print.hop.digest, hop)) {
    changes.push(
      print.hop.version === hop.version
        ? `the plugins, libraries or options of Apache Hop ${hop.version} changed`
        : `Apache Hop changed from ${print.hop.version} to ${hop.version}`,
    );
  }
  return changes;
}

/** What keeps a print that fits from being a proof. */
function doubtsOf(placed: Placed): string[] {
  const { print, origin, now } = placed;
  const { unchecked, hop, inputDoubt } = print;
  const aged = (doubt: string, { capturedAt }: { capturedAt: string } = origin): string =>
    `${doubt}, and the capture is ${ageLabel(capturedAt)} old`;
  const variation = variationOf(placed);
  const doubts = unchecked.map((source) => aged(`${source} is not checked`));
  if (origin.engine !== now.engine) doubts.unshift(`it was recorded by the engine ${origin.engine}`);
  else if (print.version === undefined) doubts.unshift("an earlier release recorded it");
  if (variation) doubts.push(aged(`${now.label(print.name)} ${variation}`));
  if (hop && !now.hop())
    doubts.push(`Apache Hop ${hop.version} made it, and there is no Hop here to compare`);
  if (inputDoubt)
    doubts.push(aged(`the input of ${now.label(print.name)} was ${inputDoubt.state}`, inputDoubt));
  return doubts;
}

function variationOf({ print: { varies, centuryHoldsUntil = Infinity } }: Placed): string | undefined {
  if (varies) return VARIATIONS[varies];
  // A day early, for the zones ahead of UTC.
  const year = new Date(Date.now() + DAY_MILLISECONDS).getUTCFullYear();
  return year >= centuryHoldsUntil ? "reads a two-digit year whose century depends on the clock" : undefined;
}

function withChildren(placed: Placed): Placed[] {
  const { print, origin, now } = placed;
  return [
    placed,
    ...(print.children ?? []).flatMap((prints, copy) => {
      const child = now.child(print.name, copy);
      return prints.flatMap((inner) => withChildren({ print: inner, origin, now: child }));
    }),
  ];
}

export async function declaredFiles(name: string, { topology }: Fingerprinter): Promise<string[]> {
  const files: string[] = [];
  try {
    for (let copy = 0; copy < topology.copies(name); copy++) {
      for (const resource of await resourcesRead(configureCopy(topology, name, copy)))
        if (resource.kind === "file" && !resource.matches) files.push(resource.name);
    }
  } catch {
    // Its settings are as recorded, so only a missing folder or secret can keep it from listing its files.
  }
  return files;
}
