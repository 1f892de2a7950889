import { distance } from "fastest-levenshtein";
import type { HopRelease } from "../../values/releases";
import { foldCase } from "../../values/text";
import { doubleMetaphone, metaphone, refinedSoundex, soundex } from "../fields/calculator/phonetics";
import { damerauLevenshtein } from "../fields/calculator/similarity";

export type Algorithm =
  | { readonly kind: "distance" | "similarity"; measure(candidate: string, wanted: string): number }
  | { readonly kind: "sound"; encode(text: string, release: HopRelease): string | null };

/** The characters of `a` that `b` has nearby. A used one is marked with an asterisk, which can match again. */
function common(a: string, b: string, reach: number): string[] {
  const left = b.split("");
  return a.split("").filter((character, index) => {
    const at = left.indexOf(character, Math.max(index - reach, 0));
    return at >= 0 && at <= index + reach && (left[at] = "*");
  });
}

/** SecondString's variant, which is not the Calculator's: it ignores case, and looks for matches from both sides. */
function jaro(first: string, second: string): number {
  const [a, b] = [first.toLowerCase(), second.toLowerCase()];
  const reach = (Math.min(a.length, b.length) >> 1) + 1;
  const [ofA, ofB] = [common(a, b, reach), common(b, a, reach)];
  const count = ofA.length;
  if (count === 0 || count !== ofB.length) return 0;
  const swaps = ofA.filter((character, at) => character !== ofB[at]).length >> 1;
  return (count / a.length + count / b.length + (count - swaps) / count) / 3;
}

function jaroWinkler(first: string, second: string): number {
  const [a, b] = [first.toLowerCase(), second.toLowerCase()];
  const similarity = jaro(a, b);
  let start = 0;
  while (start < Math.min(4, a.length) && a[start] === b[start]) start++;
  return similarity + start * 0.1 * (1 - similarity);
}

const letterPairs = (text: string): string[] =>
  Array.from(text.toUpperCase().matchAll(/(?=([^ \t-\r]{2}))/g), ([, pair]) => pair);

/** Dice's coefficient of the letter pairs within words. */
function pairSimilarity(a: string, b: string): number {
  if (!a && !b) return 1;
  const [ofA, ofB] = [letterPairs(a), letterPairs(b)];
  const total = ofA.length + ofB.length;
  const shared = ofA.filter((pair) => ofB.includes(pair) && ofB.splice(ofB.indexOf(pair), 1));
  return (2 * shared.length) / total;
}

/** By the codes in pipeline files. */
export const ALGORITHMS = new Map<string, Algorithm>([
  ["levenshtein", { kind: "distance", measure: distance }],
  ["dameraulevenshtein", { kind: "distance", measure: damerauLevenshtein }],
  ["needlemanwunsch", { kind: "distance", measure: (a, b) => distance(foldCase(a), foldCase(b)) }],
  ["jaro", { kind: "similarity", measure: jaro }],
  ["jarowinkler", { kind: "similarity", measure: jaroWinkler }],
  ["pairsimilarity", { kind: "similarity", measure: pairSimilarity }],
  ["metaphone", { kind: "sound", encode: metaphone }],
  ["doublemataphone", { kind: "sound", encode: doubleMetaphone }],
  ["soundex", { kind: "sound", encode: soundex }],
  ["refinedsoundex", { kind: "sound", encode: refinedSoundex }],
]);
