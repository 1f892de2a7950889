import { dirname } from "node:path";
import { Gzip, Zip, ZipDeflate } from "fflate";
import { SpanWriter } from "../columns/spans";
import { InspectorError } from "../errors";
import { type FileHandle, makeFolder, open } from "../system/disk";
import { describeFileError, errorCode, fileFailure } from "../system/file-errors";
import type { ByteText } from "./delimited/line-format";

const BUFFER_BYTES = 256 * 1024;

export type Packing = { readonly kind: "none" | "gzip" } | { readonly kind: "zip"; readonly entry: string };

export interface OutputFileOptions {
  readonly append: boolean;
  readonly createFolder: boolean;
  readonly packing: Packing;
}

/** A file that is written piece by piece, perhaps compressed. Await `flush` whenever it is `full`. */
export class OutputFile {
  /** What waits to be written. Rows may name thousands of files, so it starts small. */
  readonly pending = new SpanWriter(0, 1024);
  private packed: Uint8Array[] = [];
  /** One piece is written while the next one fills. */
  private writing = Promise.resolve();
  private readonly pack: (bytes: Uint8Array, last: boolean) => void;

  private constructor(
    private readonly path: string,
    private readonly file: FileHandle,
    /** Whether the file held nothing once it was open. */
    readonly startedEmpty: boolean,
    packing: Packing,
  ) {
    this.pack = packer(packing, (bytes) => this.packed.push(bytes));
  }

  static async open(path: string, { append, createFolder, packing }: OutputFileOptions): Promise<OutputFile> {
    try {
      if (createFolder) await makeFolder(dirname(path));
      // Nothing can be appended to an existing archive.
      const file = await open(path, !append ? "w" : packing.kind === "zip" ? "wx" : "a");
      return new OutputFile(path, file, (await file.stat()).size === 0, packing);
    } catch (error) {
      if (error instanceof InspectorError) throw error;
      if (errorCode(error) !== "ENOENT") throw new InspectorError(describeFileError(error, path));
      throw new InspectorError(`${path} cannot be written: its folder does not exist.`);
    }
  }

  get full(): boolean {
    return this.pending.size >= BUFFER_BYTES;
  }

  write(bytes: ByteText): void {
    this.pending.appendLatin1(bytes);
  }

  async flush(last = false): Promise<void> {
    this.pack(Buffer.from(this.pending.spans.bytes), last);
    this.pending.size = 0;
    const bytes = Buffer.concat(this.packed.splice(0));
    await this.writing;
    this.writing = this.file.appendFile(bytes).catch(fileFailure(this.path));
    // The next call reports a failure.
    this.writing.catch(() => {});
    if (last) await this.writing;
  }

  async close(): Promise<void> {
    try {
      await this.flush(true);
    } finally {
      await this.file.close();
    }
  }
}

function packer(
  packing: Packing,
  emit: (bytes: Uint8Array) => void,
): (bytes: Uint8Array, last: boolean) => void {
  if (packing.kind === "zip") {
    const archive = new Zip((error, bytes) => {
      if (error) throw error;
      emit(bytes);
    });
    const entry = new ZipDeflate(packing.entry);
    archive.add(entry);
    return (bytes, last) => {
      entry.push(bytes, last);
      if (last) archive.end();
    };
  }
  if (packing.kind === "none") return emit;
  const gzip = new Gzip({ mtime: 0 }, emit);
  return (bytes, last) => gzip.push(bytes, last);
}
