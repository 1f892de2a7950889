import iconv from "iconv-lite";
import { Refusal } from "../errors";

/** A text encoding that behaves as Java's does: what it cannot read becomes U+FFFD, and cannot write, "?". */
export interface Charset {
  readonly name: string;
  /** Whether ASCII text has the same bytes in it. */
  readonly extendsAscii: boolean;
  decode(bytes: Buffer, start?: number, end?: number): string;
  encode(text: string): Buffer;
}

const BYTE_ORDER_MARKS: readonly (readonly [string, Buffer])[] = [
  ["UTF-8", Buffer.from("efbbbf", "hex")],
  ["UTF-32BE", Buffer.from("0000feff", "hex")],
  ["UTF-32LE", Buffer.from("fffe0000", "hex")],
  ["UTF-16BE", Buffer.from("feff", "hex")],
  ["UTF-16LE", Buffer.from("fffe", "hex")],
  ["GB18030", Buffer.from("84319533", "hex")],
];

export function byteOrderMark(head: Buffer): { encoding: string; size: number } | undefined {
  const found = BYTE_ORDER_MARKS.find(([, mark]) => mark.equals(head.subarray(0, mark.length)));
  return found && { encoding: found[0], size: found[1].length };
}

const LONE_SURROGATE = /\p{Surrogate}/gu;

const UTF_8: Charset = {
  name: "UTF-8",
  extendsAscii: true,
  decode: (bytes, start, end) => bytes.toString("utf8", start, end),
  encode: (text) => Buffer.from(text.isWellFormed() ? text : text.replace(LONE_SURROGATE, "?")),
};

/** Big-endian unless a mark says otherwise, and every written piece starts with a mark. */
const MARKED_UTF_16: Charset = {
  name: "UTF-16",
  extendsAscii: false,
  decode(bytes, start, end) {
    const piece = bytes.subarray(start, end);
    const mark = piece.length >= 2 ? piece.readUInt16BE() : 0;
    const text = mark === 0xfffe || mark === 0xfeff ? piece.subarray(2) : piece;
    return charsetNamed(mark === 0xfffe ? "UTF-16LE" : "UTF-16BE").decode(text);
  },
  encode: (text) => iconv.encode(text.toWellFormed(), "utf16be", { addBOM: text !== "" }),
};

/** Java's own names, in lower case and without punctuation. */
const JAVA_NAMES: Record<string, string> = {
  unicodebigunmarked: "utf16be",
  unicodelittleunmarked: "utf16le",
};

/** No name means UTF-8, Java's default. */
export function charsetNamed(name: string | undefined): Charset {
  const plain = (name ?? "").toLowerCase().replace(/^x-|[^a-z\d]/g, "");
  if (name === undefined || plain === "" || plain === "utf8") return UTF_8;
  if (plain === "utf16") return MARKED_UTF_16;
  const id = JAVA_NAMES[plain] ?? plain;
  if (!iconv.encodingExists(id) || /^(base64|hex|binary|utf32|utf7)$/.test(id)) {
    throw new Refusal(`The encoding "${name}" is not supported.`);
  }

  const hasAstralPlanes = /^(utf|gb18030)/.test(id);
  return {
    name,
    extendsAscii: iconv.encode("a\\~", id).toString("latin1") === "a\\~",
    decode(bytes, start, end) {
      const piece = bytes.subarray(start, end);
      return id.startsWith("utf16")
        ? decodeUtf16(piece, id === "utf16be")
        : iconv.decode(piece, id, { stripBOM: false });
    },
    encode: (text) =>
      iconv.encode(
        hasAstralPlanes ? text.toWellFormed() : text.replace(/[\u{10000}-\u{10ffff}\ufffd]/gu, "?"),
        id,
      ),
  };
}

/** Java drops whatever follows a lone high surrogate along with it. */
function decodeUtf16(bytes: Buffer, bigEndian: boolean): string {
  const units = bytes.subarray(0, bytes.length & ~1);
  const text =
    (bigEndian ? Buffer.from(units).swap16() : units).toString("utf16le") +
    (bytes.length % 2 ? "\ufffd" : "");
  return text.replace(/[\ud800-\udbff](?![\udc00-\udfff])[^]?/g, "\ufffd").toWellFormed();
}
