/** Where a buffer starts among the lines of its file. */
export interface LineStart {
  readonly line: number;
  /** The byte that ends the file's lines, once that is known. */
  readonly mark?: number;
}

/** The line numbers in one buffer of a file. */
export class LineNumbers {
  private countedTo = 0;
  private breaks = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly start: LineStart,
  ) {}

  at(offset: number): LineStart {
    const { bytes, start } = this;
    if (offset < this.countedTo) this.countedTo = this.breaks = 0;
    if (offset === 0) return start;
    const mark = start.mark ?? (bytes.includes(0x0a) ? 0x0a : 0x0d);
    for (
      let at = bytes.indexOf(mark, this.countedTo);
      at >= 0 && at < offset;
      at = bytes.indexOf(mark, at + 1)
    )
      this.breaks++;
    this.countedTo = offset;
    return { line: start.line + this.breaks, mark };
  }
}
