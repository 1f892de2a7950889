import { once } from "node:events";
import { isNumeric, columnLayout, plainCells, printable } from "../protocol/plain-text";
import type { MimeBundle } from "../protocol/result";
import type { Layer } from "../session/layers/layer";
import { jsonRowWriter } from "../values/json-row";

export type RowFormat = "table" | "jsonl";

/** Without a terminal, progress is a log, and a line every few seconds is enough. */
const LOG_INTERVAL_MILLISECONDS = 5000;

/** Rows go to standard output; status and progress to standard error. */
export class Terminal {
  private readonly stopper = new AbortController();
  private progressLines = 0;
  private lastLogged = performance.now();
  /** The reader has had enough, as `head` does. That is no failure. */
  private isOutputClosed = false;

  constructor() {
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
    process.stderr.write(lines.map((line) => `${line}\n`).join(""));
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
    const lines =
      format === "jsonl" ? objects.map((object) => JSON.stringify(object)) : [String(bundle["text/plain"])];
    return this.print(lines.map((line) => `${line}\n`).join(""));
  }

  /** The layers are copies of one stream, and print as one. */
  async printRows(layers: readonly Layer[], format: RowFormat): Promise<void> {
    if (layers.length === 0) return;
    const { fields, timeZone } = layers[0].info;
    const toJson = jsonRowWriter(fields);
    const header = fields.map(({ name }) => printable(name));
    let layout: ((cells: string[]) => string) | undefined;
    for (const layer of layers) {
      for await (const rows of layer.batches(this.signal)) {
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

  private clearProgress(): void {
    if (this.progressLines > 0) process.stderr.write(`\x1b[${this.progressLines}F\x1b[J`);
    this.progressLines = 0;
  }
}
