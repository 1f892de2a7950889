import { type Encoding, encodingNamed, UTF_8 } from "../values/encoding";

/** An encoding for the buffers of files, whose readers decode many small ranges. */
export interface Charset extends Pick<Encoding, "name" | "extendsAscii"> {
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

/** No name means UTF-8, Java's default. */
export function charsetNamed(name: string | undefined): Charset {
  const encoding = encodingNamed(name);
  return {
    ...encoding,
    decode:
      encoding === UTF_8
        ? (bytes, start, end) => bytes.toString("utf8", start, end)
        : (bytes, start, end) => encoding.decode(bytes.subarray(start, end)),
    encode: (text) => Buffer.from(encoding === UTF_8 && text.isWellFormed() ? text : encoding.encode(text)),
  };
}
