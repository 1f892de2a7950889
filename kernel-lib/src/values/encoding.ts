import { Refusal } from "../errors";

/** Text to bytes and back, with Java's stand-ins: "?" in bytes and U+FFFD in text. */
export interface Charset {
  encode(text: string): Uint8Array;
  decode(bytes: Uint8Array): string;
}

const LONE_SURROGATE = /\p{Surrogate}/gu;
const REPLACEMENT = "\ufffd";

export function charsetNamed(name: string | undefined): Charset {
  const key = (name || "UTF-8").toLowerCase().replace(/[-_]/g, "");
  if (key === "utf8") {
    const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];
    return {
      encode: (text) => encoder.encode(text.replace(LONE_SURROGATE, "?")),
      decode: (bytes) => decoder.decode(bytes),
    };
  }
  if (/^utf16(be|le)?$/.test(key)) return utf16(key === "utf16le", key === "utf16");
  if (/^(us)?ascii$/.test(key)) return singleByte(() => REPLACEMENT);
  if (key === "latin1" || key === "iso88591") return singleByte((byte) => String.fromCharCode(byte));
  const isoPart = /^iso8859(2|4|5|7|9|13|15)$/.exec(key)?.[1];
  if (isoPart)
    return singleByte((byte) =>
      byte < 0xa0 ? String.fromCharCode(byte) : decodeByte(`iso-8859-${isoPart}`, byte),
    );
  const page = /^(?:windows|cp)(125[01247])$/.exec(key)?.[1];
  if (page)
    return singleByte((byte) => decodeByte(`windows-${page}`, byte).replace(/[\x80-\x9f]/, REPLACEMENT));
  throw new Refusal(`The encoding "${name}" is not supported between String and Binary.`);
}

function decodeByte(label: string, byte: number): string {
  // Without `stream`, some Node versions read windows-1252 as Latin-1.
  return new TextDecoder(label).decode(Uint8Array.of(byte), { stream: true });
}

function singleByte(upperHalf: (byte: number) => string): Charset {
  const characters = Array.from({ length: 256 }, (_, byte) =>
    byte < 0x80 ? String.fromCharCode(byte) : upperHalf(byte),
  );
  const bytesByCharacter = new Map(characters.map((character, byte) => [character, byte]));
  bytesByCharacter.delete(REPLACEMENT);
  return {
    encode: (text) =>
      Uint8Array.from(Array.from(text, (character) => bytesByCharacter.get(character) ?? 0x3f)),
    decode: (bytes) => Array.from(bytes, (byte) => characters[byte]).join(""),
  };
}

function utf16(littleEndian: boolean, hasMark: boolean): Charset {
  return {
    encode(text) {
      const units = (hasMark && text ? "\ufeff" : "") + text.replace(LONE_SURROGATE, REPLACEMENT);
      const view = new DataView(new ArrayBuffer(units.length * 2));
      for (let index = 0; index < units.length; index++)
        view.setUint16(index * 2, units.charCodeAt(index), littleEndian);
      return new Uint8Array(view.buffer);
    },
    decode(bytes) {
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      const isLittle = littleEndian || (hasMark && bytes[0] === 0xff && bytes[1] === 0xfe);
      const units = Array.from({ length: bytes.length >> 1 }, (_, index) =>
        String.fromCharCode(view.getUint16(index * 2, isLittle)),
      );
      if (hasMark && units[0] === "\ufeff") units.shift();
      if (bytes.length % 2 === 1) units.push(REPLACEMENT);
      // In Java, half a surrogate pair takes the next unit with it.
      return units
        .join("")
        .replace(/[\ud800-\udbff][^]?|[\udc00-\udfff]/g, (found) =>
          (found.codePointAt(0) ?? 0) > 0xffff ? found : REPLACEMENT,
        );
    },
  };
}
