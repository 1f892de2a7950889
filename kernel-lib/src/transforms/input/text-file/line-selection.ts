import type { ConfigureContext } from "../../../engine/transform";
import { Refusal } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import { foldCase } from "../../../values/text";

interface LineFilter {
  matches(line: string): boolean;
  readonly isPositive: boolean;
  readonly stops: boolean;
}

/** Which lines of a file are rows. */
export interface Layout {
  /** Lines at the very top, which nothing else looks at. */
  readonly documentHeader: number;
  /** Absent without a header. */
  readonly header?: number;
  /** Each page after the first starts with these, even where "Header" is off. */
  readonly pageHeader: number;
  readonly footer?: number;
  readonly pageLines?: number;
  /** How many further lines belong to each row. */
  readonly wraps: number;
  readonly skipsEmpty: boolean;
  readonly filters: readonly LineFilter[];
}

export function readLayout(settings: XmlElement, { variables }: ConfigureContext): Layout {
  const count = (tag: string, fallback: number): number => Math.max(settings.integer(tag, fallback), 0);
  const isPaged = settings.flag("layout_paged");
  const layout: Layout = {
    documentHeader: isPaged ? count("nr_lines_doc_header", 0) : 0,
    header: settings.flag("header") ? count("nr_headerlines", 1) : undefined,
    pageHeader: Math.max(count("nr_headerlines", 1), 1),
    footer: settings.flag("footer") ? count("nr_footerlines", 1) : undefined,
    pageLines: isPaged ? count("nr_lines_per_page", 80) : undefined,
    wraps: settings.flag("line_wrapped") ? count("nr_wraps", 1) : 0,
    skipsEmpty: settings.flag("noempty"),
    filters: settings.children("filters/filter").map((element) => {
      const text = variables.resolve(
        (element.text("filter_string") ?? "").replace(/^Base64: (.*)/s, (_, code) =>
          Buffer.from(code, "base64").toString(),
        ),
      );
      const [position, folded] = [element.integer("filter_position", 0), foldCase(text)];
      return {
        matches: (line) =>
          text !== "" &&
          (position < 0
            ? line.includes(text)
            : foldCase(line.slice(position, position + text.length)) === folded),
        isPositive: element.flag("filter_is_positive"),
        stops: element.flag("filter_is_last_line"),
      };
    }),
  };
  if (layout.wraps > 0 && (isPaged || layout.footer !== undefined || layout.filters.length > 0)) {
    throw new Refusal('"Wrapped lines" is not supported together with a footer, a paged layout or filters.');
  }
  if (layout.pageLines === 0) throw new Refusal("A paged layout without lines per page is not supported.");
  return layout;
}

export interface NumberedLine {
  readonly text: string;
  readonly number: number;
}

/** Drops headers, footers and filtered lines, and joins wrapped ones. It serves all files of one run. */
export class LineSelection {
  /** What Hop holds against the limit: rows and header lines alike. */
  counted = 0;
  /** A filter has ended the file. */
  isStopped = false;
  /** After one filter has ended a file, Hop ends each later file at its first filtered line. */
  private hasStopped = false;
  private seen = 0;
  private toSkip = 0;
  private pageRows = 0;
  private held: NumberedLine[] = [];

  constructor(
    private readonly layout: Layout,
    private readonly emit: (line: NumberedLine) => void,
  ) {}

  get isPastHeader(): boolean {
    return this.toSkip === 0;
  }

  startFile(): void {
    const { header } = this.layout;
    this.isStopped = false;
    this.seen = this.pageRows = 0;
    this.toSkip = header === undefined ? 0 : Math.max(header, 1);
    this.held = [];
  }

  accept(line: NumberedLine): void {
    const { documentHeader, header = 0, footer, pageLines, pageHeader, wraps, skipsEmpty } = this.layout;
    if (this.isStopped || ++this.seen <= documentHeader) return;
    if (skipsEmpty && line.text === "") {
      if (wraps === 0 || this.held.length !== wraps) return;
      throw new Refusal('An empty line inside a wrapped row is not supported with "No empty rows".');
    }
    if (this.seen > documentHeader + header && !this.passes(line.text)) return;
    if (this.toSkip > 0) {
      this.toSkip--;
      this.counted++;
    } else if (pageLines !== undefined) {
      this.give(line);
      if (++this.pageRows % pageLines === 0)
        this.toSkip = pageHeader + (footer === undefined ? 0 : Math.max(footer, 1));
    } else if (wraps > 0) {
      if (this.held.push(line) > wraps) this.giveJoined();
    } else if (!footer) this.give(line);
    else if (this.held.push(line) > footer) this.give(this.held.shift() as NumberedLine);
  }

  endFile(): void {
    if (this.held.length === 0) return;
    if (this.layout.wraps > 0) this.giveJoined();
    else this.counted++;
  }

  private giveJoined(): void {
    const parts = this.held.splice(0);
    this.give({ text: parts.map(({ text }) => text).join(""), number: parts[0].number });
  }

  private give(line: NumberedLine): void {
    this.counted++;
    this.emit(line);
  }

  private passes(line: string): boolean {
    const { filters } = this.layout;
    if (filters.length === 0) return true;
    const dropping = filters.findIndex((filter) => !filter.isPositive && filter.matches(line));
    const wanted = filters.filter(({ isPositive }) => isPositive);
    if (dropping < 0 && (wanted.length === 0 || wanted.some((filter) => filter.matches(line)))) return true;
    // "Stop on filter" also acts when an earlier filter dropped the line.
    this.hasStopped ||= dropping >= 0 && filters.slice(dropping).some(({ stops }) => stops);
    this.isStopped = this.hasStopped;
    return false;
  }
}
