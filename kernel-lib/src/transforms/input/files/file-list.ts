import type { Stats } from "node:fs";
import { basename, dirname, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { ConfigureContext, Resource } from "../../../engine/transform";
import { InspectorError, Refusal } from "../../../errors";
import { childrenOf, statusOf } from "../../../formats/vfs/files";
import { isUri, parseUri } from "../../../pipeline/uris";
import { access, constants, realpath, stat } from "../../../system/disk";
import { compareNaturally } from "../../../values/text";
import { isRejectable } from "../../faults";
import { type FileEntry, nameTest } from "./file-entries";

export interface Listing {
  readonly paths: readonly string[];
  /** The folders that were searched. */
  readonly folders: readonly string[];
  /** A sentence for each entry that gave nothing. */
  readonly gaps: readonly { readonly path: string; readonly required: boolean; readonly cause: string }[];
}

/** In Hop's order: each folder sorts all that was found up to then, single files included. */
export async function listFiles(entries: readonly FileEntry[]): Promise<Listing> {
  let paths: string[] = [];
  const folders: string[] = [];
  const gaps: { path: string; required: boolean; cause: string }[] = [];
  for (const entry of entries) {
    const { path, required, wildcard } = entry;
    const stats = await statsOf(path);
    if (!stats) gaps.push({ path, required, cause: `${path} does not exist.` });
    else if (!(await isAllowed(path, constants.R_OK)))
      gaps.push({ path, required, cause: `${path} may not be read.` });
    // To Hop's lists, every name in a gz: is a folder that holds the one file.
    else if (!stats.isDirectory() && parseUri(path)?.kind !== "gz") paths.push(path);
    else {
      try {
        const found: string[] = [];
        await collect(path, entry, nameTest(entry), [], found, folders);
        const cause = wildcard
          ? `Nothing in ${path} matches the wildcard "${wildcard}".`
          : `${path} has no files.`;
        if (found.length === 0) gaps.push({ path, required, cause });
        paths = paths.concat(found).sort(compareNaturally);
      } catch (error) {
        // A server that refuses has not said that there are no files.
        if (!isRejectable(error) || isUri(path)) throw error;
        gaps.push({ path, required, cause: error.message });
      }
    }
  }
  if (paths.length === 0) entries[0]?.foundNoFile?.();
  return { paths, folders, gaps };
}

async function collect(
  folder: string,
  entry: FileEntry,
  isWanted: (name: string) => boolean,
  ancestors: readonly string[],
  found: string[],
  folders: string[],
): Promise<void> {
  // A link may lead back up. Inode numbers would not tell: Windows has them beyond a double's precision.
  const real = await realpath(folder).catch(() => folder);
  if (ancestors.includes(real))
    throw new Refusal(
      `${folder} is a link back to a folder around it, whose files Hop would list again and again.`,
    );
  folders.push(folder);
  for (const [name, path] of await childrenOf(folder)) {
    const stats = await statsOf(path);
    if (!stats) continue;
    const isFolder = stats.isDirectory();
    if (entry.kinds !== (isFolder ? "only_files" : "only_folders") && isWanted(name)) found.push(path);
    if (isFolder && entry.subfolders)
      await collect(path, entry, isWanted, [...ancestors, real], found, folders);
  }
}

export async function statsOf(path: string): Promise<Pick<Stats, "isDirectory" | "isFile"> | undefined> {
  if (!isUri(path)) return stat(path).catch(() => undefined);
  const status = await statusOf(path);
  return status && { isDirectory: () => status.isFolder, isFile: () => !status.isFolder };
}

export async function isAllowed(path: string, mode: number): Promise<boolean> {
  const uri = parseUri(path);
  if (uri) return mode !== constants.W_OK || uri.kind === "gz" || uri.kind === "s3";
  return access(path, mode).then(
    () => true,
    () => false,
  );
}

/** For `effects.reads`: what the entries match now, and the named files that may yet appear. It opens no URI. */
export async function filesRead(entries: readonly FileEntry[]): Promise<Resource[]> {
  const hasUris = entries.some(({ path }) => isUri(path));
  const local = entries
    .filter(({ path }) => !isUri(path))
    .map((entry) => (hasUris ? { ...entry, foundNoFile: undefined } : entry));
  const { paths, gaps } = await listFiles(local);
  const names = new Set(paths);
  for (const { path } of entries) if (isUri(path) || !(await statsOf(path))) names.add(path);
  const lacking = gaps.flatMap(({ required, path }) => (required ? path : []));
  return [
    ...[...names].map((name): Resource => ({ kind: "file", name })),
    ...local.map((entry) => ({
      ...futureMatches(entry),
      ...(lacking.includes(entry.path) && { isLacking: true }),
    })),
  ];
}

/** So that a file that a held writer would create counts as read. */
function futureMatches(entry: FileEntry): Resource {
  const isBelow = (path: string): boolean =>
    entry.subfolders ? path.startsWith(entry.path + sep) : dirname(path) === entry.path;
  return {
    kind: "file",
    name: entry.path,
    matches: (path) => isBelow(path) && nameTest(entry)(basename(path)),
  };
}

/** The files to read. A required entry that gives none fails, unless `tolerant`; any other becomes a note. */
export async function filesToRead(
  entries: readonly FileEntry[],
  note: (text: string) => void,
  tolerant = false,
): Promise<readonly string[]> {
  const { paths, gaps } = await listFiles(entries);
  const missing = gaps.filter(({ required }) => required && !tolerant).map(({ cause }) => cause);
  if (missing.length > 0) throw new InspectorError(`A required file is missing. ${missing.join(" ")}`);
  if (entries.length === 0) note("It names no file to read. A parameter in the name may be blank.");
  for (const { cause } of gaps) note(`${cause} Hop goes on without it.`);
  return paths;
}

/** Logs a path that was found on disk as a source. As a URL, its name is not taken for variables. */
export function logSource(path: string, context: ConfigureContext): void {
  context.resolvePath((isUri(path) ? path : pathToFileURL(path).href).replaceAll("$", "%24"));
}
