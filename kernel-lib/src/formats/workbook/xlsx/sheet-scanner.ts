// A sheet has millions of cells of one form, which one pattern finds several times faster than an XML parser.
import { numberCell, serialOfWallMillis } from "../serial-dates";
import type { Cell, StoredRow } from "../sheet";
import { SHEET_SIZES } from "../workbook-draft";
import { PREFIX, richText, unescaped } from "./markup";
import type { SharedStrings } from "./shared-strings";

/** A cell as Excel writes it. The groups are its column, style, type and value. */
const USUAL_CELL = /<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="(\w+)")?(?:\/>|><v>([^<]+)<\/v><\/c>)/y;
/** The groups are a row's attributes, or a cell's attributes and content. */
const ROW_OR_CELL = new RegExp(
  `<${PREFIX}(?:row(?=[\\s/>])([^>]*)>|c(?=[\\s/>])([^>]*?)(?:/>|>([^]*?)</${PREFIX}c\\s*>))`,
  "g",
);
const [PLACE, STYLE, TYPE] = ["r", "s", "t"].map((name) => new RegExp(`\\s${name}\\s*=\\s*["'](\\w+)`));
const VALUE = new RegExp(`<${PREFIX}v(?:\\s[^>]*)?(?<!/)>([^<]+)`);
const FORMULA = new RegExp(`<${PREFIX}f[\\s/>]`);
const TWO_RUNS = new RegExp(`</${PREFIX}r>\\s*<${PREFIX}r>`);
const DATA_END = new RegExp(`</${PREFIX}sheetData\\s*>|<${PREFIX}sheetData\\s*/>`);
const DAYS_FROM_1900_TO_1904 = 1462;

interface GrowingRow extends StoredRow {
  readonly cells: (Cell | undefined)[];
  hasMixedText: boolean;
}

/** Finds the rows in the pieces of a sheet's XML. */
export class SheetScanner {
  private index = -1;
  private hasEnded = false;
  /** The cells of this piece that wait for their shared text. */
  private waiting: { cell: { value: string }; number: number }[] = [];

  constructor(
    private readonly strings: SharedStrings,
    private readonly dateStyles: readonly boolean[],
    private readonly from1904: boolean,
    /** Completes "the sheet …". */
    private readonly fault: (cause: string) => Error,
  ) {}

  async rowsIn(piece: string): Promise<StoredRow[]> {
    if (this.hasEnded) return [];
    const end = piece.includes("sheetData") ? piece.search(DATA_END) : -1;
    this.hasEnded = end >= 0;
    const rows = this.scan(this.hasEnded ? piece.slice(0, end) : piece);
    await this.strings.reach(this.waiting.reduce((most, { number }) => Math.max(most, number), -1));
    for (const { cell, number } of this.waiting) cell.value = this.strings.at(number);
    this.waiting = [];
    return rows;
  }

  end(): void {
    if (this.index >= 0 && !this.hasEnded) throw this.fault("is cut short");
  }

  private scan(xml: string): StoredRow[] {
    const rows: GrowingRow[] = [];
    let row: GrowingRow | undefined;
    let [position, column] = [0, -1];
    for (;;) {
      USUAL_CELL.lastIndex = position;
      const usual = row && USUAL_CELL.exec(xml);
      if (row && usual) {
        position = USUAL_CELL.lastIndex;
        column = this.columnAt(usual[1], column);
        row.cells[column] = this.cell(usual[3], usual[2], usual[4], "");
        continue;
      }
      ROW_OR_CELL.lastIndex = position;
      const found = ROW_OR_CELL.exec(xml);
      if (!found) return rows;
      position = ROW_OR_CELL.lastIndex;
      const [, ofRow, ofCell, content = ""] = found;
      if (ofRow !== undefined) {
        rows.push((row = { index: this.nextIndex(PLACE.exec(ofRow)?.[1]), cells: [], hasMixedText: false }));
        column = -1;
      } else if (row) {
        column = this.columnAt(PLACE.exec(ofCell)?.[1], column);
        const type = TYPE.exec(ofCell)?.[1];
        if (type === "inlineStr") row.hasMixedText ||= TWO_RUNS.test(content);
        row.cells[column] = this.cell(type, STYLE.exec(ofCell)?.[1], VALUE.exec(content)?.[1], content);
      }
    }
  }

  private nextIndex(number: string | undefined): number {
    const index = number === undefined ? this.index + 1 : Number(number) - 1;
    if (!(index > this.index)) throw this.fault(`has row ${number} after row ${this.index + 1}`);
    if (index >= SHEET_SIZES.xlsx.rows) throw this.fault("has more than Excel's 1,048,576 rows");
    return (this.index = index);
  }

  private columnAt(address: string | undefined, previous: number): number {
    let number = 0;
    for (let at = 0; address && address.charCodeAt(at) > 64; at++)
      number = number * 26 + (address.charCodeAt(at) & 31);
    const column = number > 0 ? number - 1 : previous + 1;
    if (column >= SHEET_SIZES.xlsx.columns) throw this.fault("has more than Excel's 16,384 columns");
    return column;
  }

  private cell(type = "n", style = "0", value: string | undefined, content: string): Cell | undefined {
    if (type === "inlineStr") return { type: "text", value: richText(content) };
    if (type === "str") return { type: "text", value: unescaped(value ?? "") };
    if (type === "e") return { type: "error", value: value ?? "#N/A" };
    if (value === undefined) return FORMULA.test(content) ? { type: "uncomputed", value: null } : undefined;
    if (type === "b") return { type: "boolean", value: /^(1|true)$/i.test(value) };
    const number = type === "d" ? this.serialOf(value) : parseFloat(value);
    if (type !== "s") return numberCell(number, this.dateStyles[Number(style)], this.from1904);
    if (!Number.isInteger(number) || number < 0) throw this.fault(`refers to the text "${value}"`);
    const cell = { type: "text" as const, value: "" };
    this.waiting.push({ cell, number });
    return cell;
  }

  /** Of a date, a time or both in ISO 8601. */
  private serialOf(text: string): number {
    const wall = (moment: string): number => Date.parse(moment.replace(/(T[\d:.]+)$/, "$1Z"));
    if (/^\d\d:/.test(text)) return serialOfWallMillis(wall(`1900-01-01T${text}`)) - 1;
    return serialOfWallMillis(wall(text)) - (this.from1904 ? DAYS_FROM_1900_TO_1904 : 0);
  }
}
