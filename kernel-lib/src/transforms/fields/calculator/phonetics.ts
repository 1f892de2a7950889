import { InspectorError } from "../../../errors";
import { hopDoes, type HopRelease } from "../../../values/releases";
import { trimControls } from "../../../values/text";
import { type Calculations, ofText } from "./calculation";
import { DOUBLE_METAPHONE } from "./double-metaphone";
import { CODE_LENGTH, soundEncoder, type SoundRule } from "./sound-rules";

/** The digits of A to Z. */
const SOUNDEX = "01230120022455012623010202";
const REFINED_SOUNDEX = "01360240043788015936020505";

/** Philips's rules as Hop applies them. */
// prettier-ignore
const METAPHONE: readonly SoundRule[] = [
  ["(?<=(?<twice>[^C]))\\k<twice>", ""],
  ...[..."AEIOU"].map((vowel) => [`^${vowel}`, vowel] as const),
  ["(?<=M)B$", ""], ["B", "B"],
  ["(?<=S)C(?=[EIY])", ""], ["C(?=IA)", "X"], ["C(?=[EIY])", "S"],
  ["(?<=S)C(?=H)", "K"], ["C(?=H)", "X"], ["C", "K"],
  ["DG[EIY]", "J"], ["D", "T"],
  ["G(?=H(?![AEIOU]))|(?<!^)G(?=N)", ""], ["G(?=[EIY])", "J"], ["G", "K"],
  ["(?<![CSPTG])H(?=[AEIOU])", "H"],
  ["(?<!C)K|Q", "K"],
  ["P(?=H)|V", "F"],
  ["S(?=H|I[OA])|T(?=I[OA])", "X"], ["T(?=CH)", ""], ["T(?=H)", "0"],
  ["W(?=[AEIOU])", "W"], ["Y(?=[AEIOU])", "Y"],
  ["X", "KS"], ["Z", "S"],
  ...[..."FJLMNPRST"].map((letter) => [letter, letter] as const),
];

const encodeMetaphone = soundEncoder(METAPHONE);
const encodeDoubleMetaphone = soundEncoder(DOUBLE_METAPHONE);

export function metaphone(text: string, release: HopRelease): string {
  if (text.length === 1) return text.toUpperCase();
  const word = text
    .toUpperCase()
    .replace(/^(?:[KGP](?=N)|A(?=E)|W(?=R)|(WH)|(X))/, (_, wh, x) => (wh ? "W" : x ? "S" : ""));
  const sound = encodeMetaphone(word);
  return /^CH[AEIOU]/.test(word) && hopDoes(release, "hardInitialCh") ? `K${sound.slice(1)}` : sound;
}

export function doubleMetaphone(text: string): string | null {
  const word = trimControls(text);
  return word ? encodeDoubleMetaphone(word.toUpperCase()) : null;
}

const lettersOf = (text: string): string => text.replace(/\P{L}|[^\0-\uffff]/gu, "").toUpperCase();
const withoutRepeats = (digits: string): string => digits.replace(/(.)\1+/g, "$1");

export function soundex(text: string): string {
  let code = "";
  let previous = "";
  for (const letter of lettersOf(text)) {
    if (code.length === CODE_LENGTH) break;
    if (code && "HW".includes(letter)) continue;
    const digit = SOUNDEX[letter.charCodeAt(0) - 65];
    if (!digit) throw new InspectorError(`Soundex has no code for "${letter}".`);
    code += !code ? letter : digit === "0" || digit === previous ? "" : digit;
    previous = digit;
  }
  return code && code.padEnd(CODE_LENGTH, "0");
}

export function refinedSoundex(text: string): string {
  const letters = lettersOf(text);
  const digits = Array.from(letters, (letter) => REFINED_SOUNDEX[letter.charCodeAt(0) - 65] ?? "-").join("");
  return letters.slice(0, 1) + withoutRepeats(digits).replaceAll("-", "");
}

export const PHONETICS: Calculations = {
  SOUNDEX: ofText("String", soundex),
  REFINED_SOUNDEX: ofText("String", refinedSoundex),
  METAPHONE: ofText("String", (text, { environment }) => metaphone(text, environment)),
  DOUBLE_METAPHONE: ofText("String", doubleMetaphone),
};
