import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { UsageError } from "../errors";
import { spelledFor } from "../protocol/next-step";
import { columnLayout, isNumeric, plainCells, printable } from "../protocol/plain-text";
import type { MimeBundle } from "../protocol/result";
import type { Layer } from "../session/layers/layer";
import type { Where } from "../session/layers/where";
import { writeStaged } from "../system/staging";
import { jsonRowWriter } from "../values/json-row";

export type RowFormat = "table" | "jsonl";

/** Without a terminal, progress is a log, and a line every few seconds is enough. */
const LOG_INTERVAL_MILLISECONDS = 5000;
const JSON_LINES = /\.(jsonl|ndjson)$/i;

/** What the command line asks of whatever its command prints. */
interface Wish {
  readonly where?: Where;
  readonly output?: string;
  /** The pipeline, for the commands that messages suggest. */
  readonly file?: string;
}

/** Rows go to standard output; status and progress to standard error. */
export class Terminal {
  wish: Wish = {};
  private readonly stopper = new AbortController();
  private progressLines = 0;
  private lastLogged = performance.now();
  /** The reader has had enough, as `head` does. That is no failure. */
  private isOutputClosed = false;

  constructor(private readonly workFolder: () => Promise<string>) {
    process.stdout.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "EPIPE") this.isOutputClosed = true;
      else this.stopper.abort(error);
    });
  }

  get signal(): AbortSignal {
    return this.stopper.signal;
  }

  stop(reason: Error): void {
    this.stopper.abort(reason);
  }

  /** Each line is printable already. */
  status(lines: readonly string[]): void {
    this.clearProgress();
    process.stderr.write(
      lines.map((line) => `${spelledFor("command line", line, this.wish.file)}\n`).join(""),
    );
  }

  progress(text: string): void {
    const lines = text.split("\n").map(printable);
    if (process.stderr.isTTY) {
      this.status(lines.map((line) => line.slice(0, (process.stderr.columns || 80) - 1)));
      this.progressLines = lines.length;
    } else if (performance.now() - this.lastLogged > LOG_INTERVAL_MILLISECONDS) {
      this.lastLogged = performance.now();
      this.status(lines);
    }
  }

  async print(text: string): Promise<void> {
    this.clearProgress();
    if (!this.isOutputClosed && !process.stdout.write(text))
      await once(process.stdout, "drain").catch(() => {});
    this.signal.throwIfAborted();
  }

  printLines(lines: readonly string[]): Promise<void> {
    return this.print(lines.map((line) => `${printable(line)}\n`).join(""));
  }

  /** A list as one JSON object per line, or as a cell shows it in text. */
  printList(objects: readonly object[], bundle: MimeBundle, format: RowFormat): Promise<void> {
    const lines = this.wantsJson(format)
      ? objects.map((object) => JSON.stringify(object))
      : [String(bundle["text/plain"])];
    return this.deliver(lines);
  }

  /** Prints a report, or writes it to the file that was asked for. Each line is printable already. */
  async deliver(lines: readonly string[]): Promise<void> {
    const { where, output } = this.wish;
    if (where) throw new UsageError("--where chooses among rows, and this is a list.");
    const text = lines.map((line) => `${line}\n`).join("");
    await (output ? this.save(output, [text]) : this.print(text));
  }

  /** Whether a list is to be JSON Lines. */
  wantsJson(format: RowFormat): boolean {
    return format === "jsonl" || JSON_LINES.test(this.wish.output ?? "");
  }

  /** The layers are copies of one stream, and print as one. */
  async printRows(layers: readonly Layer[], format: RowFormat): Promise<void> {
    if (layers.length === 0) return;
    const { where, output } = this.wish;
    if (output) return this.exportRows(layers, output);
    const { fields, timeZone } = layers[0].info;
    const toJson = jsonRowWriter(fields);
    const header = fields.map(({ name }) => printable(name));
    let layout: ((cells: string[]) => string) | undefined;
    for (const layer of layers) {
      for await (const rows of layer.batches(this.signal, where)) {
        let lines: string[];
        if (format === "jsonl") lines = rows.map(toJson);
        else {
          // The first batch decides the widths, so that a table of any length streams.
          const cells = [...(layout ? [] : [header]), ...rows.map((row) => plainCells(row, timeZone))];
          lines = cells.map((layout ??= columnLayout(cells, fields.map(isNumeric))));
        }
        await this.print(`${lines.join("\n")}\n`);
        if (this.isOutputClosed) return;
      }
    }
    if (format === "table" && !layout) await this.print(`${header.join("  ")}\n`);
  }

  /** Layers with fields of their own. */
  async printSeveral(layers: readonly Layer[], format: RowFormat): Promise<void> {
    if (this.wish.output) return this.exportRows(layers, this.wish.output);
    for (const [index, layer] of layers.entries()) {
      if (index > 0 && format === "table") await this.print("\n");
      await this.printRows([layer], format);
    }
  }

  /** Only JSON Lines can hold several layers. In other formats each gets a numbered file. */
  private async exportRows(layers: readonly Layer[], output: string): Promise<void> {
    const { where } = this.wish;
    const { signal } = this;
    async function* jsonLines(): AsyncGenerator<string> {
      for (const layer of layers) {
        const toJson = jsonRowWriter(layer.fields);
        for await (const rows of layer.batches(signal, where))
          yield rows.map((row) => `${toJson(row)}\n`).join("");
      }
    }
    if (layers.length > 1 && JSON_LINES.test(output)) return this.save(output, jsonLines());
    for (const [index, layer] of layers.entries()) {
      const file = layers.length > 1 ? output.replace(/(\.\w+)?$/, `-${index + 1}$1`) : output;
      this.status(String(await layer.export(file, { where })).split("\n"));
    }
  }

  private async save(file: string, texts: Iterable<string> | AsyncIterable<string>): Promise<void> {
    const path = resolve(file);
    await writeStaged({ path, workFolder: await this.workFolder() }, (staged) => writeFile(staged, texts));
    this.status([printable(`Wrote ${path}.`)]);
  }

  private clearProgress(): void {
    if (this.progressLines > 0) process.stderr.write(`\x1b[${this.progressLines}F\x1b[J`);
    this.progressLines = 0;
  }
}
