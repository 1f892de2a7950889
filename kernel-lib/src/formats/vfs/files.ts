// Files by their paths, whether local, packed or remote: what Hop has its "virtual file system" for.
import { mkdtemp } from "node:fs/promises";
import { basename, dirname, join, posix } from "node:path";
import { unescape } from "node:querystring";
import { pipeline as pipe } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import type { Entry } from "yauzl";
import { InspectorError, messageOf } from "../../errors";
import { isUri, type PackedUri, parseUri, type Uri, uriText, withoutCredentials } from "../../pipeline/uris";
import { createReadStream, createWriteStream, readdir, readFile, sourceOf, stat } from "../../system/disk";
import { describeFileError, errorCode } from "../../system/file-errors";
import { PRIVATE_FILE } from "../../system/private-folder";
import { fileAccess, type FileStatus, once } from "./access";
import { httpChunks, httpStatus } from "./http";
import { objectChunks, objectsIn, objectStatus } from "./s3";
import { entryChunks, entryTime, zipEntries } from "./zip";

/** Of all that one transform has to download or unpack, because it cannot read it as a stream. */
export const MOST_COPIED_GIB = 4;

/** Undefined for what is not there. A server that refuses is an error. */
export async function statusOf(given: string): Promise<FileStatus | undefined> {
  const path = sourceOf(given);
  const uri = parseUri(path);
  if (uri) return once(`status ${path}`, () => uriStatus(uri));
  const stats = await stat(path).catch(() => undefined);
  return (
    stats && {
      isFolder: stats.isDirectory(),
      size: stats.size,
      modified: new Date(Math.floor(stats.mtimeMs)),
    }
  );
}

async function uriStatus(uri: Uri): Promise<FileStatus | undefined> {
  if (uri.kind === "http") return httpStatus(uri.url);
  if (uri.kind === "s3") return objectStatus(uri);
  const outer = await statusOf(uri.archive);
  if (!outer) return undefined;
  // Any name in a gz: is its one file.
  if (uri.kind === "gz") return { isFolder: uri.entry === "", size: -1, modified: outer.modified };
  const { entries, folders } = await zipIndex(uri);
  const entry = entries.get(uri.entry);
  if (!entry && !folders.has(uri.entry)) return undefined;
  const modified = entry ? entryTime(entry, fileAccess().timeZone) : new Date(0);
  return { isFolder: folders.has(uri.entry), size: entry?.uncompressedSize ?? 0, modified };
}

/** The names in a folder, each with its path. */
export async function childrenOf(folder: string): Promise<[name: string, path: string][]> {
  const uri = parseUri(folder);
  if (!uri) return (await readdir(folder).catch(() => [])).map((name) => [name, join(folder, name)]);
  if (uri.kind === "http") return [];
  if (uri.kind === "s3") {
    const pathOf = (name: string): string => uriText({ ...uri, key: posix.join(uri.key, name) });
    const objects = await objectsIn(uri);
    for (const [name, status] of objects) fileAccess().known.set(`status ${pathOf(name)}`, status);
    const written = sourceOf(folder) === folder ? [] : await readdir(folder).catch(() => []);
    return [...new Set([...objects.keys(), ...written])].map((name) => [name, pathOf(name)]);
  }
  const names =
    uri.kind === "gz"
      ? [shortNameOf(uri.archive).replace(/\.gz$/, "")]
      : [...((await zipIndex(uri)).folders.get(uri.entry) ?? [])];
  return names.map((name) => [name, uriText({ ...uri, entry: posix.join(uri.entry, name) })]);
}

/** The last step of a path, unescaped. */
export function shortNameOf(path: string): string {
  const uri = parseUri(path);
  if (!uri) return basename(path);
  if (uri.kind === "http") return posix.basename(unescape(uri.url.replace(/^.*?\/\/[^/]*|\?.*/gs, "")));
  return posix.basename(uri.kind === "s3" ? uri.key || uri.bucket : uri.entry);
}

/** A local file's errors are Node's own. */
export async function* chunksOf(given: string): AsyncGenerator<Buffer> {
  const path = sourceOf(given);
  const uri = parseUri(path);
  if (!uri) yield* createReadStream(path);
  else if (uri.kind === "http") yield* httpChunks(uri.url);
  else if (uri.kind === "s3") yield* objectChunks(uri);
  else if (uri.kind === "gz") yield* gunzipped(uri.archive);
  else {
    const { file, entries, folders } = await zipIndex(uri);
    const [entry, shown] = [entries.get(uri.entry), withoutCredentials(path)];
    if (folders.has(uri.entry)) throw new InspectorError(`${shown} is a folder, not a file.`);
    if (!entry) throw new InspectorError(`${shown} does not exist.`);
    yield* entryChunks(file, entry, withoutCredentials(uri.archive));
  }
}

export async function* gunzipped(path: string): AsyncGenerator<Buffer> {
  try {
    yield* pipe(chunksOf(path), createGunzip({ chunkSize: 65_536 }), () => {});
  } catch (error) {
    if (error instanceof InspectorError) throw error;
    const shown = withoutCredentials(path);
    if (errorCode(error)?.startsWith("E")) throw new InspectorError(describeFileError(error, shown));
    throw new InspectorError(
      `${shown} is damaged, or is not compressed with gzip: ${messageOf(error).replace(/\.$/, "")}.`,
    );
  }
}

/** For a reader that jumps about in a file. Those `sidecars` that exist, such as ".dbf", are put beside the copy. */
export async function localCopy(path: string, sidecars: readonly string[] = []): Promise<string> {
  if (!isUri(sourceOf(path))) return sourceOf(path);
  return once(`copy ${path}`, async () => {
    const folder = await mkdtemp(join(await fileAccess().folder(), "copy-"));
    // Readers tell a format, and name a layer, by the file's name.
    const name = shortNameOf(path).replace(/^\.*$|[\\:*?"<>|\p{Cc}]/gu, "_");
    const copy = await download(path, join(folder, name));
    for (const extension of sidecars) {
      const beside = (file: string): string =>
        file.replace(/\.(\w+)(?=\?[^!]*$|$)/, (_, own: string) =>
          own === own.toUpperCase() ? extension.toUpperCase() : extension,
        );
      if (await statusOf(beside(path))) await download(beside(path), join(dirname(copy), beside(name)));
    }
    return copy;
  });
}

/** Its text must fit in one JavaScript string. */
const MOST_MIB = 500;

export async function readWholeFile(path: string): Promise<Buffer> {
  const file = await localCopy(path);
  try {
    if ((await stat(file)).size <= MOST_MIB * 1024 * 1024) return await readFile(file);
  } catch (error) {
    throw new InspectorError(describeFileError(error, path));
  }
  throw new InspectorError(`${path} must be read whole, and is larger than the limit of ${MOST_MIB} MiB.`);
}

async function download(path: string, target: string): Promise<string> {
  const copied = once("copied", () => ({ bytes: 0 }));
  const requireRoom = (bytes: number): void => {
    if (copied.bytes + bytes <= MOST_COPIED_GIB * 2 ** 30) return;
    throw new InspectorError(
      `${withoutCredentials(path)} must be copied here to be read, which would pass the limit of ${MOST_COPIED_GIB} GiB. ` +
        "Make a copy yourself, and lead to it with the option paths.",
    );
  };
  requireRoom((await statusOf(path))?.size ?? 0);
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of chunksOf(path)) {
      requireRoom(chunk.length);
      copied.bytes += chunk.length;
      yield chunk;
    }
  }
  await pipeline(counted(), createWriteStream(target, { mode: PRIVATE_FILE }), {
    signal: fileAccess().signal,
  });
  return target;
}

interface ZipIndex {
  readonly file: string;
  readonly entries: ReadonlyMap<string, Entry>;
  /** The names in each. An archive need not have entries for its folders. */
  readonly folders: ReadonlyMap<string, ReadonlySet<string>>;
}

function zipIndex({ archive }: PackedUri): Promise<ZipIndex> {
  return once(`zip ${archive}`, async () => {
    const file = await localCopy(archive);
    const entries = new Map<string, Entry>();
    const folders = new Map([["", new Set<string>()]]);
    for (const entry of await zipEntries(file, withoutCredentials(archive))) {
      const steps = entry.fileName.split("/").filter((step) => step !== "" && step !== ".");
      entries.set(steps.join("/"), entry);
      for (const [at, step] of steps.entries()) {
        const folder = steps.slice(0, at).join("/");
        folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(step));
      }
      if (entry.fileName.endsWith("/") && !folders.has(steps.join("/")))
        folders.set(steps.join("/"), new Set());
    }
    return { file, entries, folders };
  });
}
