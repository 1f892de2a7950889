import { createHash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { attempt } from "../errors";
import { fileStamp, isSettled, NOT_A_PLAIN_FILE } from "../system/file-stamp";

const MOST_HASHED_BYTES = 256 * 1024 * 1024;
const UNPROVABLE = "?";

export interface SavedSightings {
  readonly files: Record<string, string>;
  readonly listings: Record<string, string>;
}

/** Each real file and folder as a sandbox first saw it. While all are the same, a new rehearsal would see the same. */
export class Sightings {
  private readonly files: Map<string, string>;
  private readonly listings: Map<string, string>;

  constructor(saved?: SavedSightings) {
    this.files = new Map(Object.entries(saved?.files ?? {}));
    this.listings = new Map(Object.entries(saved?.listings ?? {}));
  }

  see(path: string): void {
    if (!this.files.has(path)) this.files.set(path, stateOf(path));
  }

  /** For a file that is read anew for each look. */
  forget(path: string): void {
    this.files.delete(path);
  }

  list(folder: string): string[] {
    const names = readdirSync(folder);
    if (!this.listings.has(folder)) this.listings.set(folder, digest(names.join("/")));
    return names;
  }

  get areUnchanged(): boolean {
    return ![...this.files.values()].includes(UNPROVABLE) && this.changed.length === 0;
  }

  /** The files and folders that are known to differ now. */
  get changed(): string[] {
    const differs = ([path, state]: [string, string]): boolean =>
      state !== UNPROVABLE && state !== stateOf(path, state.startsWith("content"));
    const hasOtherNames = ([folder, names]: [string, string]): boolean =>
      names !== attempt(() => digest(readdirSync(folder).join("/")));
    return [...[...this.files].filter(differs), ...[...this.listings].filter(hasOtherNames)].map(
      ([path]) => path,
    );
  }

  get saved(): SavedSightings {
    return { files: Object.fromEntries(this.files), listings: Object.fromEntries(this.listings) };
  }
}

/** A file that changed just now could change again under the same stamp, so its content counts too. */
function stateOf(path: string, byContent?: boolean): string {
  const stamp = fileStamp(path);
  const stats = attempt(() => statSync(path));
  if (stamp === undefined || !stats) return "absent";
  if (stats.isDirectory()) return `folder ${realpathSync(path)}`;
  if (stamp === NOT_A_PLAIN_FILE) return UNPROVABLE;
  if (!(byContent ?? !isSettled(stamp))) return stamp;
  const content = stats.size <= MOST_HASHED_BYTES && attempt(() => readFileSync(path));
  return content ? `content ${digest(content)} ${stamp}` : UNPROVABLE;
}

function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("base64");
}
