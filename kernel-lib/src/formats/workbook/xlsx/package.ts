import { posix } from "node:path";
import type { Entry } from "yauzl";
import { InspectorError, messageOf } from "../../../errors";
import { byteOrderMark } from "../../charset";
import { FILE_LIMITS, tooLarge } from "../../features/reading";
import { type ChunkDecoder, chunkDecoder } from "../../text/text-stream";
import { entryChunks, zipEntries } from "../../vfs/zip";
import { attributeOf, elementsIn, escaped, PREFIX, relationsOf } from "./markup";

export interface Relation {
  readonly id: string | undefined;
  /** The last word of its type, such as "styles". */
  readonly type: string;
  readonly part: string;
}

const PIECE_LENGTH = 64 * 1024;
const COMMENT_OR_CDATA = /<!--[^]*?-->|<!\[CDATA\[([^]*?)\]\]>/g;

export function unreadable(path: string, cause: string): InspectorError {
  return new InspectorError(`${path} cannot be read as a workbook: ${cause.replace(/\.$/, "")}.`);
}

/** The zip archive of a workbook. The names of its parts count in any case. */
export class XlsxPackage {
  private constructor(
    readonly path: string,
    private readonly file: string,
    private readonly entries: readonly Entry[],
  ) {}

  /** `file` is the local copy of `path`. */
  static async open(path: string, file: string): Promise<XlsxPackage> {
    const entries = await zipEntries(file, "it").catch((error: unknown) => {
      throw unreadable(path, messageOf(error));
    });
    return new XlsxPackage(path, file, entries);
  }

  get unpackedSize(): number {
    return this.entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  }

  entry(part: string): Entry | undefined {
    return this.entries.find(({ fileName }) => fileName.toLowerCase() === part.toLowerCase());
  }

  /** Unpacks and drops each part, which fails if it is larger than it claims. */
  async checkSizes(): Promise<void> {
    for (const entry of this.entries)
      for await (const bytes of entryChunks(this.file, entry, this.path)) void bytes;
  }

  /** Those of the package itself for "". */
  async relations(part: string): Promise<Relation[]> {
    const xml = this.entry(relationsOf(part)) ? await this.text(relationsOf(part)) : "";
    return elementsIn(xml, `${PREFIX}Relationship`).map((element) => ({
      id: attributeOf(element, "Id"),
      type: posix.basename(attributeOf(element, "Type") ?? ""),
      part: posix.resolve("/", posix.dirname(part), attributeOf(element, "Target") ?? "").slice(1),
    }));
  }

  async text(part: string): Promise<string> {
    let text = "";
    for await (const piece of this.pieces(part)) text += piece;
    return text;
  }

  /** A part's XML, without comments and CDATA. It is cut only after the end tags of `element`. */
  async *pieces(part: string, element?: string): AsyncGenerator<string, void> {
    const entry = this.entry(part);
    if (!entry) throw unreadable(this.path, `its part ${part} is missing`);
    const upToLastEnd = new RegExp(`^[^]*</${PREFIX}${element}>`);
    let decoder: ChunkDecoder | undefined;
    let [text, wanted] = ["", PIECE_LENGTH];
    for await (const bytes of entryChunks(this.file, entry, this.path)) {
      decoder ??= chunkDecoder(byteOrderMark(bytes)?.encoding ?? "UTF-8");
      text += decoder.write(bytes);
      if (text.length > FILE_LIMITS.featureBytes) throw tooLarge(this.path, `an element in ${part}`);
      if (!element || text.length < wanted) continue;
      text = plain(text);
      const piece = text.includes("<!") ? "" : (upToLastEnd.exec(text)?.[0] ?? "");
      text = text.slice(piece.length);
      wanted = Math.max(PIECE_LENGTH, text.length * 2);
      if (piece) yield piece;
    }
    yield plain(text);
  }
}

function plain(xml: string): string {
  return xml.includes("<!") ? xml.replace(COMMENT_OR_CDATA, (_, data = "") => escaped(data as string)) : xml;
}
