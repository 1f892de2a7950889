import { constants, cp, mkdir, readFile, rename, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { z } from "zod";
import { attempt } from "../errors";
import type { Digester } from "../store/digester";
import { shelfOf } from "../store/shelved-sandboxes";
import { createPrivateFolder, PRIVATE_FILE, PRIVATE_FOLDER, removeFolder } from "../system/private-folder";
import type { SandboxState } from "./sandbox";

export const SANDBOX_FORMAT_VERSION = 1;
const MANIFEST = "sandbox.json";
const manifestShape = z.object({ version: z.literal(SANDBOX_FORMAT_VERSION), sealed: z.string() });

export interface Shelved<Outcome> {
  readonly state: SandboxState;
  readonly outcome: Outcome;
  /** ISO 8601. */
  readonly madeAt: string;
  readonly servers: readonly { readonly name: string; readonly identity: string; readonly proof: string }[];
}

/**
 * Where one rehearsal waits for the next look. While it is in use it lies in its user's work folder, and it changes
 * places in one step. So no two notebooks have it at once, and one that a crash left half-done is swept with the rest.
 */
export class Shelf<Outcome> {
  private readonly place: string;

  /** The key of `digester` must hold all that tells this rehearsal from others, also its secrets. */
  constructor(
    private readonly cacheRoot: string,
    private readonly workFolder: string,
    private readonly digester: Digester,
  ) {
    const name = digester.of({ value: "sandbox", mayBeSecret: true }).slice(-32);
    this.place = join(shelfOf(cacheRoot), `sandbox-${name}`);
  }

  /** The caller removes the folder, or puts it back. */
  async take(): Promise<(Shelved<Outcome> & { folder: string }) | undefined> {
    const folder = await createPrivateFolder(this.workFolder, "sandbox");
    await removeFolder(folder);
    const text = await rename(this.place, folder)
      .then(() => readFile(join(folder, MANIFEST), "utf8"))
      .catch(() => "");
    const manifest = attempt(() => manifestShape.parse(JSON.parse(text)));
    const content = manifest && this.digester.unseal(manifest.sealed);
    const shelved = content && attempt(() => deserialize(Buffer.from(content, "base64")) as Shelved<Outcome>);
    if (shelved) return { ...shelved, folder };
    await removeFolder(folder);
    return undefined;
  }

  /** With "copy" the folder stays the caller's. A sandbox that cannot be kept is no fault. */
  async put(own: string, shelved: Shelved<Outcome>, how: "move" | "copy"): Promise<void> {
    const folder = how === "move" ? own : await createPrivateFolder(this.workFolder, "sandbox");
    try {
      if (folder !== own)
        await cp(own, folder, {
          recursive: true,
          preserveTimestamps: true,
          mode: constants.COPYFILE_FICLONE,
        });
      const sealed = this.digester.seal(serialize(shelved).toString("base64"));
      const manifest = JSON.stringify({ version: SANDBOX_FORMAT_VERSION, sealed });
      await writeFile(join(folder, MANIFEST), manifest, { mode: PRIVATE_FILE });
      await utimes(folder, new Date(), new Date());
      await mkdir(shelfOf(this.cacheRoot), { recursive: true, mode: PRIVATE_FOLDER });
      await rename(folder, this.place);
    } catch {
      await removeFolder(folder);
    }
  }
}
