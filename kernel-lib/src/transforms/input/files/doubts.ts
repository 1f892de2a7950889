import { type Field, isNumericType } from "../../../values/field";

/** Notes about rows that Hop reads without complaint, but perhaps not as meant. One for each kind. */
export class Doubts {
  private readonly noted = new Set<string>();

  constructor(private readonly note: (text: string) => void) {}

  once(kind: string, sentence: () => string): void {
    if (this.noted.has(kind)) return;
    this.noted.add(kind);
    this.note(sentence());
  }

  has(kind: string): boolean {
    return this.noted.has(kind);
  }

  /** Whether `checkNumber` may still have to say something of this cell. It errs towards yes. */
  watcher(field: Field): ((bytes: Uint8Array, start: number, end: number) => boolean) | undefined {
    const symbol = doubtfulSymbol(field)?.charCodeAt(0);
    if (!symbol || this.has(`grouping ${field.name}`)) return undefined;
    return (bytes, start, end) => {
      while (end > start && (bytes[end - 1] <= 0x20 || bytes[end - 1] >= 0x80)) end--;
      let at = end;
      while (at > start && bytes[at - 1] >= 0x30 && bytes[at - 1] <= 0x39) at--;
      return at > start && bytes[at - 1] === symbol && end - at !== 3;
    };
  }

  /** Java skips grouping symbols wherever they stand, so that 7,53 becomes 753. */
  checkNumber(text: string, field: Field, place: () => string): void {
    const [{ name }, groupingSymbol] = [field, doubtfulSymbol(field)];
    if (!groupingSymbol || !text.includes(groupingSymbol)) return;
    if (/([.,])(\d\d?|\d{4,})\s*$/.exec(text)?.[1] !== groupingSymbol) return;
    this.once(
      `grouping ${name}`,
      () =>
        `${place()}: "${text}" seems to have "${groupingSymbol}" as its decimal symbol, but in the field "${name}" that groups digits.`,
    );
  }
}

/** A grouping symbol that elsewhere is a decimal symbol. */
function doubtfulSymbol({ type, groupingSymbol = ",", decimalSymbol = "." }: Field): string | undefined {
  const isDoubtful = isNumericType(type) && groupingSymbol !== decimalSymbol;
  return isDoubtful && (groupingSymbol === "," || groupingSymbol === ".") ? groupingSymbol : undefined;
}
