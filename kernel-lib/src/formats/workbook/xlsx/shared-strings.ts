import { NamelessFile } from "../../../system/nameless-file";
import { MOST_COPIED_GIB } from "../../vfs/files";
import { elementsNamed, PREFIX, richText } from "./markup";
import { unreadable, type XlsxPackage } from "./package";

/** The texts in so much XML stay in memory. Frequent texts come early, since Excel lists them by first use. */
const HELD_LENGTH = 16 * 1024 * 1024;
const PAGE_TEXTS = 32;
const CACHED_PAGES = 64;
const ITEM = elementsNamed(`${PREFIX}si`);

/** The texts that cells refer to by number. It reads only as far as it is asked, and keeps most of a large table on disk. */
export class SharedStrings {
  private readonly pieces?: AsyncGenerator<string, void>;
  private readonly held: string[] = [];
  private count = 0;
  private readLength = 0;
  private file?: NamelessFile;
  /** Where each page starts in the file, and where the last one ends. */
  private readonly offsets = [0];
  private unwritten: string[] = [];
  private readonly cached: { page: number; texts: string[] }[] = [];

  constructor(
    private readonly archive: XlsxPackage,
    part: string | undefined,
    private readonly heldLength = HELD_LENGTH,
  ) {
    if (part) this.pieces = archive.pieces(part, "si");
  }

  /** Makes `at` work up to that number. */
  async reach(number: number): Promise<void> {
    while (number >= this.count) {
      const { value: xml } = (await this.pieces?.next()) ?? {};
      if (typeof xml !== "string")
        throw unreadable(this.archive.path, "a cell refers to a text that it lacks");
      const texts = Array.from(xml.matchAll(ITEM), (item) => richText(item[2] ?? ""));
      this.count += texts.length;
      if ((this.readLength += xml.length) > MOST_COPIED_GIB * 2 ** 30)
        throw unreadable(this.archive.path, `its texts unpack to more than ${MOST_COPIED_GIB} GiB`);
      if (this.readLength <= this.heldLength) for (const text of texts) this.held.push(text);
      else this.spill(this.unwritten.concat(texts));
    }
  }

  at(number: number): string {
    const beyond = number - this.held.length;
    return beyond < 0 ? this.held[number] : this.page(Math.floor(beyond / PAGE_TEXTS))[beyond % PAGE_TEXTS];
  }

  async close(): Promise<void> {
    this.file?.close();
    await this.pieces?.return();
  }

  private spill(texts: string[]): void {
    let pages = "";
    let start = 0;
    for (; start + PAGE_TEXTS <= texts.length; start += PAGE_TEXTS) {
      const page = JSON.stringify(texts.slice(start, start + PAGE_TEXTS));
      this.offsets.push(this.offsets[this.offsets.length - 1] + Buffer.byteLength(page));
      pages += page;
    }
    this.unwritten = texts.slice(start);
    (this.file ??= new NamelessFile()).append(pages);
  }

  private page(page: number): string[] {
    if (this.file === undefined || page === this.offsets.length - 1) return this.unwritten;
    const slot = page % CACHED_PAGES;
    if (this.cached[slot]?.page !== page) {
      const json = this.file.text(this.offsets[page], this.offsets[page + 1]);
      this.cached[slot] = { page, texts: JSON.parse(json) as string[] };
    }
    return this.cached[slot].texts;
  }
}
