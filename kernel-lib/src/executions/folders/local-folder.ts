import { randomBytes } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InspectorError } from "../../errors";
import { describeFileError, errorCode } from "../../system/file-errors";
import { fileStamp, isSettled } from "../../system/file-stamp";
import { DamagedRecord } from "../documents";
import type { Folder, FolderItem, Steps } from "./folder";

export class LocalFolder implements Folder {
  constructor(
    private readonly root: string,
    private readonly mayCreate: boolean,
  ) {}

  async list(steps: Steps): Promise<FolderItem[]> {
    const path = join(this.root, ...steps);
    const entries = await readdir(path, { withFileTypes: true }).catch((error: unknown) => {
      const isOptional = steps.length > 0 || (this.mayCreate && errorCode(error) === "ENOENT");
      if (isOptional && isAbsence(error)) return [];
      throw new InspectorError(
        errorCode(error) === "ENOTDIR" ? `${path} is not a folder.` : describeFileError(error, path),
      );
    });
    return entries.map((entry) => {
      const stamp = entry.isFile() ? fileStamp(join(path, entry.name)) : undefined;
      return {
        name: entry.name,
        isFolder: entry.isDirectory(),
        stamp: stamp && isSettled(stamp) ? stamp : undefined,
      };
    });
  }

  async read(steps: Steps): Promise<string | undefined> {
    const path = join(this.root, ...steps);
    try {
      return new TextDecoder().decode(await readFile(path));
    } catch (error) {
      if (isAbsence(error)) return undefined;
      throw new DamagedRecord(describeFileError(error, path));
    }
  }

  async write(steps: Steps, text: string): Promise<void> {
    const path = join(this.root, ...steps);
    const draft = `${path}.${randomBytes(4).toString("hex")}.new`;
    try {
      if (!this.mayCreate) await stat(this.root);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(draft, text, { flag: "wx" });
      await rename(draft, path);
    } catch (error) {
      await rm(draft, { force: true }).catch(() => undefined);
      throw new InspectorError(describeFileError(error, errorCode(error) === "ENOENT" ? this.root : path));
    }
  }

  async remove(folder: Steps, names: readonly string[]): Promise<void> {
    for (const path of names.map((name) => join(this.root, ...folder, name))) {
      await rm(path, { force: true }).catch((error: unknown) => {
        throw new InspectorError(describeFileError(error, path));
      });
    }
    if (folder.length > 0) await rmdir(join(this.root, ...folder)).catch(() => undefined);
  }
}

function isAbsence(error: unknown): boolean {
  return /^(ENOENT|ENOTDIR)$/.test(errorCode(error) ?? "");
}
