import { Refusal } from "../errors";
import type { ArchiveFolder } from "../sharing/archive-folder";

/** `archive` is the opened one that the file lies in, if any. */
export function refuseInArchive(archive: ArchiveFolder | undefined, what: string): void {
  if (!archive || archive.allowsWrites) return;
  throw new Refusal(
    `It came in a shared archive, so ${what} are refused. If you trust it, allow them with: ` +
      `hop-inspector open ${JSON.stringify(archive.folder)} --allow-writes`,
  );
}
