import { InspectorError } from "../../errors";

/** Hop's "Format". Mixed drops every carriage return; for Unix, each one ends a line. */
export type LineEnds = "dos" | "unix" | "mixed";

export interface LineRules {
  readonly lineEnds: LineEnds;
  /** Set if a line break inside it belongs to the value. */
  readonly enclosure?: string;
  readonly escape?: string;
}

const LONGEST_LINE = 256 * 1024 * 1024;

/** Cuts text that arrives in pieces into lines. */
export class LineSplitter {
  /** The line of the file in which the present one starts. */
  lineNumber = 1;
  private pending = "";
  private isEnclosed = false;
  private lastCharacter = "";
  private breaksInLine = 0;
  private awaitsSecondBreak = false;
  private readonly stops: RegExp;

  constructor(
    private readonly rules: LineRules,
    private readonly visit: (line: string) => void,
  ) {
    const enclosure = rules.enclosure && `\\u${rules.enclosure.charCodeAt(0).toString(16).padStart(4, "0")}`;
    this.stops = new RegExp(`[\\n${rules.lineEnds === "mixed" ? "" : "\\r"}${enclosure ?? ""}]`, "g");
  }

  /** Whether the next character starts a line. */
  get isBetweenLines(): boolean {
    return this.pending === "" && !this.isEnclosed && !this.awaitsSecondBreak;
  }

  write(text: string): void {
    if (text === "") return;
    const { stops, rules } = this;
    let start = this.awaitsSecondBreak ? this.finishPair(text, 0) : 0;
    for (stops.lastIndex = start; stops.test(text);) {
      const at = stops.lastIndex - 1;
      if (text[at] === rules.enclosure) {
        if ((at > 0 ? text[at - 1] : this.lastCharacter) !== rules.escape) this.isEnclosed = !this.isEnclosed;
      } else if (this.isEnclosed) {
        if (text[at] === "\n") this.breaksInLine++;
      } else {
        this.pending += text.slice(start, at);
        start = at + 1;
        if (rules.lineEnds !== "dos") this.emit();
        else if (start === text.length) this.awaitsSecondBreak = true;
        else stops.lastIndex = start = this.finishPair(text, start);
      }
    }
    this.pending += text.slice(start);
    this.lastCharacter = text[text.length - 1];
    if (this.pending.length > LONGEST_LINE) {
      const cause = this.isEnclosed ? "an enclosure is never closed" : "the line ends do not fit the format";
      throw new InspectorError(`The line is longer than ${LONGEST_LINE >> 20} MiB; perhaps ${cause}.`);
    }
  }

  end(): void {
    if (this.awaitsSecondBreak) this.finishPair("", 0);
    if (this.rules.lineEnds === "mixed" ? /[^\r]/.test(this.pending) : this.pending) this.emit();
  }

  private finishPair(text: string, at: number): number {
    if (text[at] !== "\n" && text[at] !== "\r") {
      throw new InspectorError(
        'The line ends with a single character, but the format is set to "DOS". Set it to "mixed".',
      );
    }
    this.awaitsSecondBreak = false;
    this.emit();
    return at + 1;
  }

  private emit(): void {
    const line = this.rules.lineEnds === "mixed" ? this.pending.replaceAll("\r", "") : this.pending;
    this.pending = "";
    this.visit(line);
    this.lineNumber += 1 + this.breaksInLine;
    this.breaksInLine = 0;
  }
}
