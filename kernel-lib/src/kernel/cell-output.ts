import { randomUUID } from "node:crypto";
import { inspect } from "node:util";
import { PROGRESS_KEY, type ProgressMark } from "../protocol/comm";
import { PICTURES_MIME_TYPE } from "../protocol/markup";
import type { MimeBundle } from "../protocol/result";
import type { CellCalls } from "../session/cell-calls";
import { type Displayable, toMimeBundle } from "../session/display";
import type { ErrorContent } from "./traceback";
import type { Connection, StreamText } from "./wire/connection";
import type { Header } from "./wire/message";

const MAX_VALUE_CHARACTERS = 100_000;
const MAX_STREAM_CHARACTERS = 10_000_000;

export function isDisplayable(value: unknown): value is Displayable {
  return typeof (value as Partial<Displayable> | null | undefined)?.[toMimeBundle] === "function";
}

export async function bundleOf(value: unknown): Promise<MimeBundle> {
  if (isDisplayable(value)) return value[toMimeBundle]();
  const text = inspect(value, { depth: 4 });
  const rest = text.length - MAX_VALUE_CHARACTERS;
  return {
    "text/plain":
      rest > 0 ? `${text.slice(0, MAX_VALUE_CHARACTERS).toWellFormed()}\n... ${rest} more characters` : text,
  };
}

/** The output area of one execution. */
export class CellOutput {
  private progressId: string | undefined;
  private showsProgress = false;
  private hasLastingOutput = false;
  private streamed = 0;

  constructor(
    private readonly connection: Connection,
    private readonly parent: Header,
    private readonly executionCount: number,
    private readonly silent: boolean,
    readonly calls: CellCalls,
  ) {}

  stream(name: StreamText["name"], text: string): void {
    if (this.silent || !text || this.streamed > MAX_STREAM_CHARACTERS) return;
    const { parent } = this;
    this.noteLastingOutput();
    this.connection.stream({ parent, name, text: text.slice(0, MAX_STREAM_CHARACTERS - this.streamed) });
    this.streamed += text.length;
    if (this.streamed > MAX_STREAM_CHARACTERS) {
      const notice = `\nThis cell's output is cut off after ${MAX_STREAM_CHARACTERS.toLocaleString("en")} characters.\n`;
      this.connection.stream({ parent, name: "stderr", text: notice });
    }
  }

  display(bundle: MimeBundle): void {
    const data = this.afterPictures(bundle);
    this.add("display_data", { data, metadata: this.calls.takeMetadata() });
  }

  result(bundle: MimeBundle): void {
    const data = this.afterPictures(bundle);
    this.add("execute_result", {
      data,
      metadata: this.calls.takeMetadata(),
      execution_count: this.executionCount,
    });
  }

  /** Calls that no output has carried into the notebook get an empty one. */
  finish(): void {
    this.hideProgress();
    const metadata = this.calls.takeMetadata();
    if (Object.keys(metadata).length > 0) this.add("display_data", { data: { "text/plain": "" }, metadata });
  }

  error(content: ErrorContent): void {
    this.add("error", content);
  }

  add(type: string, content: object): void {
    this.hideProgress();
    this.noteLastingOutput();
    this.publish(type, content);
  }

  showProgress(text: string): void {
    const type = this.progressId ? "update_display_data" : "display_data";
    this.progressId ??= randomUUID();
    this.showsProgress = true;
    const { parent, executionCount } = this;
    const mark: ProgressMark = { execution: parent.msg_id, executionCount, cellId: this.calls.cellId };
    this.publish(type, {
      data: { "text/plain": text },
      metadata: text ? { [PROGRESS_KEY]: mark } : {},
      transient: { display_id: this.progressId },
    });
  }

  /** Jupyter can clear a whole output area but not remove one display, so beside other output it is emptied. */
  hideProgress(): void {
    if (!this.showsProgress) return;
    if (this.hasLastingOutput) {
      this.showProgress("");
    } else {
      this.publish("clear_output", { wait: false });
      this.progressId = undefined;
    }
    this.showsProgress = false;
  }

  /** Shows the bundle's pictures, and gives the rest of it. */
  private afterPictures({ [PICTURES_MIME_TYPE]: svgs = [], ...rest }: MimeBundle): MimeBundle {
    const hasWidget = Object.keys(rest).some((type) => type.startsWith("application/"));
    for (const svg of svgs as string[]) {
      const data = { "image/svg+xml": svg, "text/plain": "", ...(hasWidget && { [PICTURES_MIME_TYPE]: {} }) };
      this.add("display_data", { data, metadata: {} });
    }
    return rest;
  }

  private noteLastingOutput(): void {
    this.hasLastingOutput = true;
    // The next progress belongs below this output.
    if (!this.showsProgress) this.progressId = undefined;
  }

  private publish(type: string, content: object): void {
    if (!this.silent) this.connection.publish(type, content, this.parent);
  }
}
