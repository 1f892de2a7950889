import { readdir, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { folderBytes, ownPrefix, removeFolder } from "../system/private-folder";

/** The folder of the sandboxes that wait for a second look, and of the empty databases that new ones start from. */
export function shelfOf(cacheRoot: string): string {
  return join(cacheRoot, "sandboxes");
}

/** Removes those that were last used before `expiry`, and the longest unused ones until the rest fit into `room`. */
export async function tidyShelf(
  cacheRoot: string,
  workFolder: string,
  room: number,
  expiry: number,
): Promise<void> {
  const names = (await readdir(shelfOf(cacheRoot)).catch(() => [])).filter((name) =>
    /^(sandbox|postgresql)-[\da-f]{32}$/.test(name),
  );
  const sandboxes = await Promise.all(
    names.map(async (name) => {
      const folder = join(shelfOf(cacheRoot), name);
      const usedAt = (await stat(folder).catch(() => undefined))?.mtimeMs ?? 0;
      return { name, folder, usedAt, bytes: await folderBytes(folder) };
    }),
  );
  for (const { name, folder, usedAt, bytes } of sandboxes.sort((a, b) => b.usedAt - a.usedAt)) {
    if (usedAt >= expiry && bytes <= room) room -= bytes;
    else {
      // Nobody must take one that is half removed.
      const taken = join(workFolder, ownPrefix("old") + name);
      await rename(folder, taken).then(
        () => removeFolder(taken),
        () => {},
      );
    }
  }
}
