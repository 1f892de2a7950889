import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PRIVATE_FILE } from "./private-folder";

/** A temporary file for code that has no scratch folder. It is gone once it is closed, however the process ends. */
export class NamelessFile {
  private readonly descriptor: number;

  constructor() {
    const path = join(tmpdir(), `hop-inspector-${randomUUID()}`);
    this.descriptor = openSync(path, "ax+", PRIVATE_FILE);
    unlinkSync(path);
  }

  append(text: string): void {
    writeFileSync(this.descriptor, text);
  }

  /** Between two positions in bytes. */
  text(start: number, end: number): string {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.toString("utf8", 0, readSync(this.descriptor, bytes, 0, bytes.length, start));
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
