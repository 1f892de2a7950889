import { CR, type Dialect, LF, RecordScanner } from "./record-scanner";

/**
 * Finds the values of plain lines, about which no reader has rules of its own: they end as the format says, have
 * a value for each column, and have no escape, and no enclosure but around a value. Any other line has no values.
 */
class LineScanner extends RecordScanner {
  private readonly endsEnclosed = new Uint8Array(256);
  private readonly endsBare: Uint8Array;

  constructor(dialect: Dialect) {
    super(dialect);
    for (const byte of [CR, LF, ...dialect.enclosure, dialect.plainLines?.escape ?? LF])
      this.endsEnclosed[byte] = 1;
    this.endsBare = this.endsEnclosed.with(dialect.separator[0], 1);
  }

  override scan(bytes: Buffer, start: number): number {
    const { separator, enclosure, columns, plainLines } = this.dialect;
    const mark = enclosure.length > 0 ? enclosure[0] : -1;
    const size = bytes.length;
    this.ending = "line";
    let at = start - 1;
    let column = 0;
    do {
      const isEnclosed = bytes[++at] === mark;
      const stops = isEnclosed ? this.endsEnclosed : this.endsBare;
      const first = isEnclosed ? ++at : at;
      let seen = 0;
      for (; at < size && stops[bytes[at]] === 0; at++) seen |= bytes[at];
      if (column < columns) {
        this.starts[column] = first;
        this.ends[column] = at;
        this.wide[column] = seen >> 7;
      } else if (at > first) this.ending = "surplus";
      column++;
      if (isEnclosed && bytes[at++] !== mark) return this.passLine(bytes, start);
    } while (bytes[at] === separator[0]);

    const hasReturn = bytes[at] === CR;
    const isEnded =
      bytes[at + Number(hasReturn)] === LF && plainLines?.lineEnds !== (hasReturn ? "unix" : "dos");
    if (!isEnded || column < columns || at === start) return this.passLine(bytes, start);
    this.count = columns;
    return at + Number(hasReturn) + 1;
  }

  private passLine(bytes: Buffer, start: number): number {
    this.count = 0;
    let at = start;
    while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
    return Math.min(bytes.length, at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1));
  }
}

export function scannerFor(dialect: Dialect): RecordScanner {
  return dialect.plainLines ? new LineScanner(dialect) : new RecordScanner(dialect);
}
