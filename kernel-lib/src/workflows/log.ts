import type { PipelineLog } from "../pipeline/load";
import { localTimeText } from "../values/local-time";
import { Timestamp } from "../values/timestamp";

const LEVELS = ["nothing", "error", "minimal", "basic", "detailed", "debug", "rowlevel"];
/** Of a longer log, the end is kept. */
const MOST_CHARACTERS = 8_000_000;

/** Hop's code for a level. Older files have "log_level_" before it. */
function rankOf(level: string): number {
  const rank = LEVELS.indexOf(level.toLowerCase().replace("log_level_", ""));
  return rank < 0 ? LEVELS.indexOf("basic") : rank;
}

/** Hop's log of a workflow or an action, with the lines of all that it runs. */
export class Log implements PipelineLog {
  /** For scripts and log files. */
  text = "";
  /** Without the lines of transforms, which hold values of rows. */
  outline = "";

  constructor(
    private readonly timeZone: string,
    private readonly parent?: Log,
    private readonly level: string = parent?.level ?? "Basic",
  ) {}

  child(level?: string): Log {
    return new Log(this.timeZone, this, level);
  }

  write(subject: string, message: string, level = "Basic"): void {
    const lines = this.linesOf(subject, message, level);
    this.append(lines, lines);
  }

  writeOfTransform(subject: string, message: string, level = "Basic"): void {
    this.append(this.linesOf(subject, message, level), "");
  }

  include(text: string, isOutline = false): void {
    this.append(text, isOutline ? text : "");
  }

  private linesOf(subject: string, message: string, level: string): string {
    const rank = rankOf(level);
    if (rank === 0 || rank > rankOf(this.level)) return "";
    const time = localTimeText(Timestamp.fromMillis(Date.now()), this.timeZone)
      .slice(0, 19)
      .replaceAll("-", "/");
    const lines = `${rank === 1 ? "ERROR: " : ""}${message}`.replace(/\n+$/, "").split("\n");
    return lines.map((line) => `${time} - ${subject} - ${line}\n`).join("");
  }

  private append(text: string, outline: string): void {
    this.text = endOf(this.text + text);
    this.outline = endOf(this.outline + outline);
    this.parent?.append(text, outline);
  }
}

function endOf(text: string): string {
  return text.length > 2 * MOST_CHARACTERS
    ? text.slice(text.indexOf("\n", text.length - MOST_CHARACTERS) + 1)
    : text;
}
