import { existsSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join, posix, relative, resolve, sep, win32 } from "node:path";
import { z } from "zod";
import { mapValues } from "../collections";
import { InspectorError } from "../errors";
import { readJsonFile } from "../pipeline/json-file";
import type { PipelineSource } from "../pipeline/load";
import { replaceFolder } from "../pipeline/paths";
import { TAKEN_OUT } from "../pipeline/secret-names";
import { type Cache, readCaches, type UnreadableCache } from "../store/cache-folder";
import { sha256OfFile } from "../store/parts";
import { PRIVATE_FILE } from "../system/private-folder";
import { type CallPlace, type SavedCall, savedCall } from "./saved-calls";

export const ARCHIVE_FORMAT_VERSION = 2;
/** In an archive and in the folder that it opens into, all that is ours lies below this name. */
export const OWN_FOLDER = ".hop-inspector";
export const INDEX_PATH = `${OWN_FOLDER}/archive.json`;
export const CACHES_PATH = `${OWN_FOLDER}/caches`;
export const METADATA_PATH = `${OWN_FOLDER}/metadata`;
/** Written only by the recipient, never unpacked. */
const PERMISSION_PATH = `${OWN_FOLDER}/writes-allowed`;

const index = z.object({
  version: z.literal([1, ARCHIVE_FORMAT_VERSION]),
  /** The sender's folder that the archive's paths are relative to. */
  root: z.string(),
  notebook: z.string(),
  pipelines: z.array(
    z.object({
      file: z.string(),
      /** The project's folder, or the pipeline's without one. */
      home: z.string(),
      environment: z.string().optional(),
      timeZone: z.string(),
      locale: z.string(),
      hopVersion: z.string().optional(),
      /** Those that the pipeline's own project does not set. No secrets. */
      variables: z.record(z.string(), z.string()),
    }),
  ),
  /** Since version 2. It keys the digests in the packed caches, none of which holds a secret. */
  key: z.string().optional(),
  /** Since version 2: each code cell, with the calls that it made. */
  cells: z
    .array(z.object({ id: z.string().optional(), code: z.string(), calls: z.array(savedCall) }))
    .default([]),
  entries: z.array(z.object({ path: z.string(), bytes: z.number().int().nonnegative(), sha256: z.string() })),
});

export type ArchiveIndex = z.infer<typeof index>;

export function parseIndex(content: unknown): ArchiveIndex {
  const version = Number((content as { version?: unknown } | null)?.version);
  if (version > ARCHIVE_FORMAT_VERSION)
    throw new InspectorError(`It has the format ${version}, which needs a newer Hop Inspector.`);
  const { data } = index.safeParse(content);
  if (!data) throw new InspectorError(`Its ${INDEX_PATH} is damaged.`);
  return data;
}

/** The folder of an opened archive. Its caches stay in it, where nothing evicts them. */
export class ArchiveFolder {
  private constructor(readonly folder: string) {}

  /** The archive that a folder is in, if any. */
  static around(folder: string): ArchiveFolder | undefined {
    if (existsSync(join(folder, INDEX_PATH))) return new ArchiveFolder(folder);
    return dirname(folder) === folder ? undefined : ArchiveFolder.around(dirname(folder));
  }

  get allowsWrites(): boolean {
    return existsSync(join(this.folder, PERMISSION_PATH));
  }

  allowWrites(): Promise<void> {
    return writeFile(join(this.folder, PERMISSION_PATH), "", { mode: PRIVATE_FILE });
  }

  async caches(): Promise<{ caches: Cache[]; unreadable: UnreadableCache[] }> {
    const { caches, unreadable } = await readCaches(join(this.folder, CACHES_PATH));
    return { caches: caches.map((cache) => ({ ...cache, packed: true })), unreadable };
  }

  /** The key of the digests of the pipeline in this file, if that is not the cache folder's. */
  static keyFor(file: string): string | undefined {
    return ArchiveFolder.around(dirname(file))?.index.key;
  }

  /**
   * The sender's call in this place of the notebook, unless the recipient has changed it or a file of its `family`.
   * With `hasOwnValues`, they have put in secrets, or changed the project's variables or metadata.
   */
  async callAt(
    place: CallPlace,
    source: PipelineSource,
    family: readonly string[],
  ): Promise<{ call: SavedCall; hasOwnValues: boolean } | undefined> {
    const { cells, entries, notebook } = this.index;
    const twins = cells.filter(({ code }) => code === place.code);
    const earlierRuns = place.history.filter(({ code }) => code === place.code).length - 1;
    const cell = cells.find(({ id }) => id && id === place.cellId) ?? twins[earlierRuns % twins.length];
    const call = cell?.calls.find(
      ({ file, request, turn }) =>
        join(this.folder, file) === source.file && request === place.request && turn === place.turn,
    );
    if (!call) return undefined;
    const { parameters = {}, variables = {} } = call.options;
    const senders = { parameters, variables, ...this.settingsFor({ ...source, parameters, variables }) };
    const changed = (["parameters", "variables"] as const).flatMap((group) =>
      Object.keys({ ...senders[group], ...source[group] })
        .filter((name) => senders[group][name] !== source[group][name])
        .map((name) => senders[group][name] ?? ""),
    );
    if (changed.some((value) => !value.includes(TAKEN_OUT))) return undefined;

    // The sender's cells may edit a pipeline, and here they meet it edited already.
    const isSendersRun = place.history.every(({ code }) => cells.some((own) => own.code === code));
    const isEditedByCell = (path: string): boolean => {
      const time = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      return isSendersRun && place.history.some(({ from, to = Infinity }) => from < time && time <= to);
    };
    const edited: string[] = [];
    for (const { path, sha256 } of entries) {
      const file = join(this.folder, path);
      if (path === notebook || path.startsWith(CACHES_PATH) || isEditedByCell(file)) continue;
      if ((await sha256OfFile(file).catch(() => "")) !== sha256) edited.push(file);
    }
    if (edited.some((file) => family.includes(file))) return undefined;
    return { call, hasOwnValues: changed.length > 0 || edited.some((file) => file.endsWith(".json")) };
  }

  /** The parameters and variables that the sender's cells gave, and that were secrets. */
  get namesTakenOut(): Set<string> {
    const given = this.index.cells.flatMap(({ calls }) =>
      calls.flatMap(({ options }) => Object.entries({ ...options.variables, ...options.parameters })),
    );
    return new Set(given.flatMap(([name, value]) => (value.includes(TAKEN_OUT) ? name : [])));
  }

  /** A packed file or project for its path on the sender's machine, which a cell may still name. */
  locate(path: string): string {
    const { root, pipelines } = this.index;
    const packed = pipelines
      .flatMap(({ file, home }) => [file, home])
      .find((own) => resolve(sendersPath(root, own)) === resolve(path));
    return packed === undefined ? path : join(this.folder, packed);
  }

  /** What makes a packed pipeline load here as it did for the sender. */
  settingsFor(
    source: Pick<PipelineSource, "file" | "environment" | "parameters" | "variables">,
  ): Partial<PipelineSource> {
    const { root, pipelines } = this.index;
    const candidates = pipelines.filter(({ file }) => join(this.folder, file) === source.file);
    const packed = candidates.find(({ environment }) => environment === source.environment);
    if (!packed) return {};
    const moved = (values: Readonly<Record<string, string>>): Record<string, string> =>
      mapValues(values, (value) =>
        replaceFolder(value, sendersPath(root, packed.home), join(this.folder, packed.home)),
      );
    return {
      timeZone: packed.timeZone,
      locale: packed.locale,
      hopVersion: packed.hopVersion,
      parameters: moved(source.parameters),
      variables: moved(source.variables),
      moved: { from: root, to: this.folder },
      inherited: { variables: moved(packed.variables), metadataFolder: join(this.folder, METADATA_PATH) },
    };
  }

  private get index(): ArchiveIndex {
    return parseIndex(readJsonFile(join(this.folder, INDEX_PATH)));
  }
}

/** The sender's system may be another than ours. */
function sendersPath(root: string, packed: string): string {
  return (posix.isAbsolute(root) ? posix : win32).join(root, packed);
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}
