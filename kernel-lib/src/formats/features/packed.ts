// A file within a zip archive has a path such as download.zip/data/towns.csv.
import { InspectorError } from "../../errors";
import { statSync } from "../../system/disk";
import { fileChunks } from "../text/text-stream";
import { entryChunks, zipEntries } from "../vfs/zip";

function archiveOf(path: string): string | undefined {
  return [...path.matchAll(/\.zip(?=\/)/gi)]
    .map(({ index }) => path.slice(0, index + ".zip".length))
    .find((archive) => statSync(archive, { throwIfNoEntry: false })?.isFile());
}

export function isPacked(path: string): boolean {
  return /\.gz$/i.test(path) || archiveOf(path) !== undefined;
}

/** The bytes of a file that `isPacked`. */
export async function* unpackedChunks(path: string): AsyncGenerator<Buffer, void> {
  const archive = archiveOf(path);
  if (archive === undefined) return yield* fileChunks(path, "gzip");
  const entry = (await zipEntries(archive)).find(({ fileName }) => `${archive}/${fileName}` === path);
  if (!entry) throw new InspectorError(`${path} does not exist.`);
  yield* entryChunks(archive, entry);
}

/** The files of an archive, without those that macOS adds. */
export async function zipMembers(archive: string): Promise<string[]> {
  const entries = await zipEntries(archive);
  return entries.map(({ fileName }) => fileName).filter((name) => !/(^|\/)(__MACOSX\/|\._)|\/$/.test(name));
}
