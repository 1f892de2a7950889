import { createHash } from "node:crypto";
import { readFile, rename, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import { attempt, InspectorError } from "../errors";
import { describeFileError } from "../system/file-errors";
import { PRIVATE_FILE } from "../system/private-folder";
import { VALUE_TYPES } from "../values/field";
import { DamagedCache } from "./parts";
import { PRINTS_NAME, type PrintsReference, SharedPrints, SharedPrintsReader } from "./shared-prints";

export const CACHE_FORMAT_VERSION = 2;
/** The same, with its prints in a file of their own. It is read as the version before. */
const SHARED_PRINTS_VERSION = 3;
/** With fewer, each manifest holds its own. */
const FEWEST_SHARED_PRINTS = 32;
export const PRINT_VERSION = 2;
export const MANIFEST_NAME = "manifest.json";
export const MANIFEST_DRAFT_NAME = "manifest.json.new";

/** In place of a file's checksum: a row named it, and it was not there. */
export const WAS_ABSENT = "absent";

/** In place of a file's checksum, in a sample's print: only its stamp is known. */
export const NOT_READ = "not read";

const count = z.number().int().nonnegative();

export const streamShape = z.object({
  transform: z.string(),
  kind: z.enum(["MAIN", "TARGET", "ERROR", "INPUT"]),
  peer: z.string().optional(),
  copy: count.optional(),
});

const filePrint = z.object({
  /** With its secrets hidden. If it has any, `sealedPath` is the whole path, encrypted. */
  path: z.string(),
  sealedPath: z.string().optional(),
  /** Null where the content could not be pinned down. */
  sha256: z.string().nullable(),
  /** It only saves reading the file again. */
  stamp: z.string().optional(),
  /** Rows named it, so the transform's settings cannot list it. */
  fromRows: z.boolean().optional(),
  /** Digests of what else the rows depend on. */
  details: z.partialRecord(z.enum(["path", "time", "access"]), z.string()).optional(),
});

const transformPrint = z.object({
  /** Absent in a print of format 1, which a replay in an archive of that format passes on. */
  version: z.literal(PRINT_VERSION).optional(),
  name: z.string(),
  settings: z.string(),
  hops: z.string(),
  /** How many hops it copied its rows to, if they depend on that. */
  copiedTo: count.optional(),
  variables: z.array(
    z.object({
      name: z.string(),
      /** Of the value as it reads wherever the project lies. In format 1, null if it was not set. */
      digest: z.string().nullable(),
      /** Of a value with the project's path, where that may be in the rows. */
      exact: z.string().optional(),
      /** Format 1 marked the digests of secrets so. */
      keyed: z.boolean().optional(),
    }),
  ),
  metadata: z.array(z.object({ kind: z.string(), name: z.string(), digest: z.string() })),
  files: z.array(filePrint),
  /** The paths that were not there as written, and what the project had in their place. */
  searches: z.array(z.object({ written: z.string(), found: z.string().optional() })).optional(),
  foundNoFile: z.boolean().optional(),
  /** A digest, if its rows named files by relative paths. */
  workingFolder: z.string().optional(),
  /** Sources that cannot be checked, such as databases. */
  unchecked: z.array(z.string()),
  varies: z.enum(["clock", "chance", "machine"]).optional(),
  /** From this year on, a two-digit year that it read may mean another century. */
  centuryHoldsUntil: z.number().optional(),
  /** The differences between Hop's releases that mattered, and the side that it took. */
  differences: z.record(z.string(), z.boolean()).optional(),
  /** The real Hop that ran it. */
  hop: z.object({ version: z.string(), digest: z.string() }).optional(),
  /** The digest of the rows that it was given as an input. */
  input: z.string().optional(),
  /** Why that input was less than a whole stream. */
  partial: z.string().optional(),
  /** Set if that input was a layer, and not fresh. */
  inputDoubt: z.object({ state: z.string(), capturedAt: z.string() }).optional(),
  /** Set if a replay took its rows from a cache: the run that made them. */
  origin: z.object({ capturedAt: z.string(), engine: z.string(), packed: z.boolean().optional() }).optional(),
  /** For each copy of a mapping: the transforms of the pipeline that it runs. */
  get children(): z.ZodOptional<z.ZodArray<z.ZodArray<typeof transformPrint>>> {
    return z.array(z.array(transformPrint)).optional();
  },
});

const fingerprint = z.object({
  engine: z.string(),
  timeZone: z.string(),
  locale: z.string(),
  /** The digest of the option `paths`, if it was given. */
  paths: z.string().optional(),
  /** For an INPUT stream: which share of the producer's rows the hop gets. */
  share: z.string().optional(),
  transforms: z.array(transformPrint),
});

const manifest = z.object({
  version: z.literal([1, CACHE_FORMAT_VERSION]),
  id: z.string(),
  generation: z.string(),
  capturedAt: z.iso.datetime(),
  pipeline: z.object({ name: z.string(), file: z.string() }),
  /** The options that the pipeline was loaded with. Of the variables those that were used, and are no secrets. */
  loadedWith: z
    .object({
      project: z.string().optional(),
      environment: z.string().optional(),
      runConfig: z.string().optional(),
      workingFolder: z.string().optional(),
      hopVersion: z.string().optional(),
      paths: z.record(z.string(), z.string()).optional(),
      timeZone: z.string(),
      locale: z.string(),
      parameters: z.record(z.string(), z.string()),
      variables: z.record(z.string(), z.string()),
      /** By transform: the data files that replaced their output. */
      inputs: z.record(z.string(), z.string()).optional(),
      /** The names of those that were left out as secrets. */
      secrets: z.array(z.string()),
    })
    .optional(),
  stream: streamShape,
  /** Only "completed" is a complete cache. "recording" stays if the recorder is killed. */
  ending: z.enum(["recording", "completed", "timeout", "cancelled", "failed"]),
  rowCount: count,
  /** What made the rows. It is no part of the fingerprint. */
  engine: z.string().optional(),
  /** For its label: with Hop's default environment and the parameters' defaults. */
  ranWith: z
    .object({
      environment: z.string().optional(),
      parameters: z.record(z.string(), z.string()),
      replaced: z.array(z.string()).optional(),
    })
    .optional(),
  emptyDiffersFromNull: z.boolean().optional(),
  timeZone: z.string(),
  fields: z.array(z.looseObject({ name: z.string(), type: z.enum(VALUE_TYPES) })),
  geometryFields: z.array(count),
  assumedSrid: count.optional(),
  unconvertedCount: count.optional(),
  notes: z.array(z.string()),
  parts: z.array(z.object({ rows: count, bytes: count, sha256: z.string() })),
  /** Set if an inspection kept it unasked. `notes` are what the transforms above it said in that run. A head has only its stream's first rows. */
  kept: z.object({ notes: z.array(z.string()), isHead: z.boolean().optional() }).optional(),
  /** Absent until the recording has ended. */
  fingerprint: fingerprint.optional(),
});

export type FilePrint = z.infer<typeof filePrint>;
export type TransformPrint = z.infer<typeof transformPrint>;
export type Fingerprint = z.infer<typeof fingerprint>;
export type Manifest = z.infer<typeof manifest>;

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

type ManifestWithReference = Omit<Manifest, "version"> & {
  version: typeof SHARED_PRINTS_VERSION;
  prints: PrintsReference;
};

export function manifestText(content: Manifest | ManifestWithReference): string {
  return JSON.stringify({ ...content, checksum: digestOf(content) }, null, 1);
}

/** Replaces the manifest in one step, so that a reader sees the old one or the new one. */
export async function writeManifest(
  folder: string,
  content: Manifest | ManifestWithReference,
): Promise<void> {
  const draft = join(folder, MANIFEST_DRAFT_NAME);
  await writeFile(draft, manifestText(content), { mode: PRIVATE_FILE });
  await rename(draft, join(folder, MANIFEST_NAME));
}

/** For the caches of one run. */
export async function writeManifests(
  caches: readonly { folder: string; manifest: Manifest }[],
): Promise<void> {
  const all = new Set<TransformPrint>();
  for (const { manifest } of caches)
    for (const print of manifest.fingerprint?.transforms ?? []) all.add(print);
  const shared =
    all.size >= FEWEST_SHARED_PRINTS && caches.length > 1 ? new SharedPrints([...all]) : undefined;
  for (const { folder, manifest } of caches) {
    const { fingerprint } = manifest;
    await writeManifest(
      folder,
      shared && fingerprint
        ? {
            ...manifest,
            version: SHARED_PRINTS_VERSION,
            fingerprint: { ...fingerprint, transforms: [] },
            prints: await shared.placeIn(folder, fingerprint.transforms),
          }
        : manifest,
    );
  }
}

/** One serves for many manifests. */
export function printsReader(): SharedPrintsReader<TransformPrint> {
  return new SharedPrintsReader((json) => z.array(transformPrint).parse(json));
}

export async function readManifest(folder: string, shared = printsReader()): Promise<Manifest> {
  const path = join(folder, MANIFEST_NAME);
  const damaged = (fault: string): Error =>
    new DamagedCache(`The cache is damaged: ${fault} Delete it and record it again.`);
  const text = await readFile(path, "utf8").catch((error: unknown) =>
    Promise.reject(damaged(describeFileError(error, path))),
  );
  const { checksum, ...content } = attempt(() => JSON.parse(text) as Record<string, unknown> | null) ?? {};
  if (checksum !== digestOf(content)) throw damaged(`${path} does not match its checksum.`);
  if (Number(content.version) > SHARED_PRINTS_VERSION) {
    throw new InspectorError(
      `${path} has the format ${Number(content.version)}, which needs a newer Hop Inspector.`,
    );
  }
  const sharesPrints = content.version === SHARED_PRINTS_VERSION;
  const { data } = manifest.safeParse(sharesPrints ? { ...content, version: CACHE_FORMAT_VERSION } : content);
  if (data?.id !== basename(folder)) throw damaged(`${path} is no manifest of this cache.`);
  if (!sharesPrints || !data.fingerprint) return data;
  const transforms = await shared.read(folder, content.prints as PrintsReference).catch(() => undefined);
  if (!transforms) throw damaged(`${join(folder, PRINTS_NAME)} is missing, or does not match its checksum.`);
  return { ...data, fingerprint: { ...data.fingerprint, transforms } };
}
