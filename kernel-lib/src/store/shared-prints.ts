// Each cache of a long pipeline would repeat the prints of all transforms above it. They share one file instead.
import { createHash } from "node:crypto";
import { link, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PRIVATE_FILE } from "../system/private-folder";

export const PRINTS_NAME = "prints.json";

/** What a manifest has in place of its prints: the file's checksum, and their positions in it. */
export interface PrintsReference {
  readonly sha256: string;
  readonly positions: number[];
}

const sha256Of = (text: string): string => createHash("sha256").update(text).digest("hex");

export class SharedPrints<Print> {
  private readonly text: string;
  private readonly sha256: string;
  private readonly positions: Map<Print, number>;
  private written?: string;

  constructor(prints: readonly Print[]) {
    this.text = JSON.stringify(prints);
    this.sha256 = sha256Of(this.text);
    this.positions = new Map(prints.map((print, position) => [print, position]));
  }

  /** Each folder gets a hard link, so that a cache stays whole when it is copied, or when others are deleted. */
  async placeIn(folder: string, own: readonly Print[]): Promise<PrintsReference> {
    const path = join(folder, PRINTS_NAME);
    const write = (): Promise<void> => writeFile((this.written = path), this.text, { mode: PRIVATE_FILE });
    // A file system limits the links to a file, and may have none.
    await (this.written ? link(this.written, path).catch(write) : write());
    return { sha256: this.sha256, positions: own.map((print) => this.positions.get(print) as number) };
  }
}

/** Reads a file once, however many caches link to it. */
export class SharedPrintsReader<Print> {
  private readonly known = new Map<string, Print[]>();

  constructor(private readonly parse: (json: unknown) => Print[]) {}

  /** Undefined if the file is not the one that is meant. */
  async read(folder: string, { sha256, positions }: PrintsReference): Promise<Print[] | undefined> {
    const path = join(folder, PRINTS_NAME);
    const { ino, size, mtimeNs } = await stat(path, { bigint: true });
    const key = [sha256, ino, size, mtimeNs].join();
    let prints = this.known.get(key);
    if (!prints) {
      const text = await readFile(path, "utf8");
      if (sha256Of(text) !== sha256) return undefined;
      this.known.set(key, (prints = this.parse(JSON.parse(text))));
    }
    const own = positions.map((position) => prints[position]);
    return own.every(Boolean) ? own : undefined;
  }
}
