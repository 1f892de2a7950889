import { charsetNamed } from "../../src/formats/charset";
import { encodingNamed } from "../../src/values/encoding";

const BYTES = Buffer.from("418081e9", "hex");

// As the JDK reads BYTES and writes "A€\u0080é😀".
test.each([
  ["US-ASCII", "A\ufffd\ufffd\ufffd", "413f3f3f3f"],
  ["ISO-8859-1", "A\u0080\u0081é", "413f80e93f"],
  ["ISO-8859-9", "A\u0080\u0081é", "413f80e93f"],
  ["windows-1252", "A€\ufffdé", "41803fe93f"],
  ["Cp1250", "A€\ufffdé", "41803fe93f"],
  ["IBM850", "AÇüÚ", "413f3f823f"],
])("%s is Java's, in values and in files", (name, text, hex) => {
  for (const { decode, encode } of [encodingNamed(name), charsetNamed(name)]) {
    expect(decode(BYTES)).toBe(text);
    expect(Buffer.from(encode("A€\u0080é😀")).toString("hex")).toBe(hex);
  }
});

test("an unknown encoding is refused by name", () => {
  expect(() => encodingNamed("IBM037")).toThrow('The encoding "IBM037" is not supported.');
});
