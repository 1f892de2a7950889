import { crc32 } from "node:zlib";
import type { Entry, ZipFile } from "yauzl";
import { InspectorError, messageOf } from "../../errors";
import { sourceOf } from "../../system/disk";
import { timeZoneNamed } from "../../values/dates/time-zone";
import { openPlainFile } from "../features/reading";

/** The extra fields in which Unix and Windows put a time in UTC. */
const INSTANT_FIELDS = [0x5455, 0x000a];

/** `label` names the archive in messages, where `file` is a copy of it. */
export async function zipEntries(file: string, label = file): Promise<Entry[]> {
  const zip = await openZip(file, label);
  const entries: Entry[] = [];
  try {
    for await (const entry of zip.eachEntry()) entries.push(entry);
    return entries;
  } catch (error) {
    throw unreadable(label, error);
  } finally {
    zip.close();
  }
}

export async function* entryChunks(file: string, entry: Entry, label = file): AsyncGenerator<Buffer, void> {
  if (entry.isEncrypted()) throw new InspectorError(`${label} is protected by a password. Unpack it.`);
  const zip = await openZip(file, label);
  try {
    const stream = await zip.openReadStreamPromise(entry);
    let checksum = 0;
    for await (const bytes of stream as AsyncIterable<Buffer>) {
      checksum = crc32(bytes, checksum);
      yield bytes;
    }
    if (checksum !== entry.crc32) throw new Error(`the checksum of ${entry.fileName} is wrong`);
  } catch (error) {
    throw unreadable(label, error);
  } finally {
    zip.close();
  }
}

/** Most entries have only a time on the clocks of whoever packed them, which Java takes for its own. */
export function entryTime(entry: Entry, timeZone: string): Date {
  const time = entry.getLastModDate({ timezone: "UTC" }).getTime();
  const isInstant = entry.extraFields.some(({ id }) => INSTANT_FIELDS.includes(id));
  return new Date(isInstant ? time : time - timeZoneNamed(timeZone).offsetAtWall(time));
}

async function openZip(file: string, label: string): Promise<ZipFile> {
  await (await openPlainFile(file)).file.close();
  const { openPromise } = await import("yauzl");
  return openPromise(sourceOf(file), { autoClose: false }).catch((error: unknown) =>
    Promise.reject(unreadable(label, error)),
  );
}

function unreadable(archive: string, error: unknown): InspectorError {
  if (error instanceof InspectorError) return error;
  return new InspectorError(
    `${archive} cannot be read as a zip archive: ${messageOf(error).replace(/\.$/, "")}.`,
  );
}
