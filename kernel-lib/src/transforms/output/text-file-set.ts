import { basename } from "node:path";
import type { ConfigureContext, FileResource } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { OutputFile, type Packing } from "../../formats/output-file";
import { textFormatter } from "../../values/convert";
import { escapeRegExp } from "../../values/text";
import type { TextFileOptions } from "./text-file-options";

/** Of private use, so no file name has it. */
const ANY_NUMBER = "\ue000";

/** The files of one copy of Text File Output. Creating it touches nothing. */
export class TextFileSet {
  private readonly files = new Map<string, OutputFile>();
  private timeText?: (now: Date) => string | null;

  constructor(
    private readonly options: TextFileOptions,
    private readonly context: ConfigureContext,
    private readonly copy: number,
  ) {}

  /** The first file, and if the name has the number of a copy or a part, a pattern for all. */
  resource(): FileResource {
    const { stem } = this.options.naming;
    const [name, anyNumber] = [this.pathOf(stem, 0), this.pathOf(stem, ANY_NUMBER, ANY_NUMBER)];
    if (name === anyNumber) return { kind: "file", name };
    const pattern = new RegExp(`^${anyNumber.split(ANY_NUMBER).map(escapeRegExp).join("\\d+")}$`);
    return { kind: "file", name, pattern };
  }

  pathOf(stem: string | null, part: number | string, copy: number | string = this.copy): string {
    if (!stem) throw new InspectorError("The file name is empty.");
    const { naming, compression, linesPerFile } = this.options;
    const { timeMask: mask, extension } = naming;
    this.timeText ??= mask
      ? textFormatter({ name: "time", type: "Date", mask }, this.context.environment)
      : () => "";
    return this.context.resolvePath(
      [
        stem,
        this.timeText(new Date()),
        naming.withCopy ? `_${copy}` : "",
        naming.withPartition ? "_null" : "",
        linesPerFile > 0 ? `_${part}` : "",
        compression === "Zip" ? ".zip" : extension && `.${extension}`,
        compression === "GZip" ? ".gz" : "",
      ].join(""),
    );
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
