import iconv from "iconv-lite";

const NONE = 0xfffd;
const isControl = (code: number): boolean => code >= 0x80 && code < 0xa0;

/** What Java reads for a byte of the upper half, given what iconv-lite reads. */
type Rule = (byte: number, code: number) => number;

function except(codes: Record<number, number>): Rule {
  return (byte, code) => codes[byte] ?? (isControl(code) ? NONE : code);
}

/** iconv-lite follows browsers, which take ASCII and ISO 8859 for Windows code pages, and fill their gaps. */
const RULES: readonly (readonly [RegExp, Rule])[] = [
  [/^(us)?ascii$/, () => NONE],
  [/^(iso8859\d+|l(atin)?\d|(cp|ibm)819)$/, (byte, code) => (isControl(byte) ? byte : code)],
  [/^tis620$/, (byte, code) => (isControl(byte) ? NONE : code)],
  [/^(windows|cp)1253$/, except({ 0xaa: NONE })],
  [/^(windows|cp)1255$/, except({ 0xca: NONE })],
  [/^(windows|cp)(125\d|874)$/, except({})],
  [/^koi8u$/, except({ 0xae: 0x255d, 0xbe: 0x256c })],
  [/^macroman$/, except({ 0xbd: 0x3a9, 0xdb: 0x20ac })],
];

/** Between the text that iconv-lite has for some bytes, and the text that Java has for them. */
export interface Corrections {
  afterDecoding(text: string): string;
  beforeEncoding(text: string): string;
}

/** `id` is in lower case and without punctuation. */
export function correctionsFor(id: string): Corrections {
  const rule = RULES.find(([names]) => names.test(id))?.[1];
  const pairs: [theirs: string, java: string][] = [];
  for (let byte = 0x80; rule && byte <= 0xff; byte++) {
    const theirs = iconv.decode(Uint8Array.of(byte), id);
    const java = String.fromCharCode(rule(byte, theirs.charCodeAt(0)));
    if (java !== theirs) pairs.push([theirs, java]);
  }
  const writable = pairs.filter(([, java]) => java.charCodeAt(0) !== NONE);
  return {
    afterDecoding: replacing(new Map(pairs)),
    beforeEncoding: replacing(
      new Map([
        ...pairs.map(([theirs]) => [theirs, "?"] as const),
        ...writable.map(([theirs, java]) => [java, theirs] as const),
      ]),
    ),
  };
}

function replacing(characters: ReadonlyMap<string, string>): (text: string) => string {
  if (characters.size === 0) return (text) => text;
  const pattern = new RegExp(`[${[...characters.keys()].join("")}]`, "g");
  return (text) => text.replace(pattern, (character) => characters.get(character) as string);
}
