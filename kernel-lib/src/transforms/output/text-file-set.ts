import { basename } from "node:path";
import type { ConfigureContext } from "../../engine/transform";
import { OutputFile, type Packing } from "../../formats/output-file";
import { dotted, FileNames } from "./output-files";
import type { TextFileOptions } from "./text-file-options";

export function textFileNames(
  { naming, compression, linesPerFile }: TextFileOptions,
  context: ConfigureContext,
): FileNames {
  return new FileNames(
    context,
    naming.stem,
    ({ copy, part, time }) =>
      time(naming.timeMask) +
      (naming.withCopy ? `_${copy}` : "") +
      (naming.withPartition ? "_null" : "") +
      (linesPerFile > 0 ? `_${part}` : "") +
      (compression === "Zip" ? ".zip" : dotted(naming.extension)) +
      (compression === "GZip" ? ".gz" : ""),
  );
}

/** The files of one copy of Text File Output. Creating it touches nothing. */
export class TextFileSet {
  private readonly files = new Map<string, OutputFile>();

  constructor(
    private readonly options: TextFileOptions,
    private readonly names: FileNames,
    private readonly copy: number,
  ) {}

  pathOf(stem: string | null, part: number): string {
    return this.names.path(this.copy, part, new Date(), stem ?? "");
  }

  get(path: string): OutputFile | undefined {
    return this.files.get(path);
  }

  async open(path: string): Promise<OutputFile> {
    const { append, createsFolder } = this.options;
    const file = await OutputFile.open(path, {
      append,
      createFolder: createsFolder,
      packing: this.packingOf(path),
    });
    if (file.startedEmpty) file.write(this.options.mark);
    this.files.set(path, file);
    return file;
  }

  /** Closes every file, even if one fails. */
  async closeAll(): Promise<void> {
    const closings = [...this.files.values()].map((file) => file.close());
    this.files.clear();
    await Promise.allSettled(closings);
    await Promise.all(closings);
  }

  private packingOf(path: string): Packing {
    const { compression, naming } = this.options;
    const kind = compression.toLowerCase();
    if (kind === "none" || kind === "gzip") return { kind };
    return { kind: "zip", entry: basename(path, ".zip") + (naming.extension && `.${naming.extension}`) };
  }
}
