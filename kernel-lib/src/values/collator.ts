// Java's RuleBasedCollator. Intl.Collator sorts otherwise: it weighs spaces and hyphens as letters.
import { Refusal } from "../errors";
import { COLLATION_ELEMENTS } from "./jdk/collation";
import { javaLocale } from "./locale";
import { compareNaturally } from "./text";

export interface Collator {
  compare(a: string, b: string): number;
  /** The same for texts that compare as equal. */
  key(text: string): string;
}

/** Comes before the code of a character that the rules do not name, so that it sorts last. */
const UNNAMED = 0x7fff0000;

// An element holds three weights: letter, accent and case.
const letterOf = (element: number): number => element >>> 16;
const accentOf = (element: number): number => (element >> 8) & 0xff;
const caseOf = (element: number): number => element & 0xff;

let elementsByText: Map<string, number[]> | undefined;

function readTable(): Map<string, number[]> {
  const entries = COLLATION_ELEMENTS.flatMap((line) => line.split(" ")).map((entry) =>
    entry.split(":").map((list) => list.split(",").map((number) => parseInt(number, 36))),
  );
  return new Map(entries.map(([units, elements]) => [String.fromCharCode(...units), elements]));
}

function elementsOf(text: string): number[] {
  const table = (elementsByText ??= readTable());
  const elements: number[] = [];
  for (let index = 0; index < text.length; index++) {
    const pair = text.charCodeAt(index + 1) >= 0x300 ? table.get(text.slice(index, index + 2)) : undefined;
    const found = pair ?? table.get(text[index]);
    if (found) elements.push(...found);
    else if (/[\udc00-\udfff]/.test(text[index])) elements.push(text.charCodeAt(index) * 0x10000);
    else elements.push(UNNAMED, text.charCodeAt(index) * 0x10000);
    if (pair) index++;
  }
  return elements;
}

/** Strength 0 tells letters apart, 1 accents too, 2 case too, and 3 every character. */
export function collator(localeName: string, strength: number): Collator {
  const { collation } = javaLocale(localeName);
  if (collation === "tailored")
    throw new Refusal(`Sorting by a collator is not supported for the locale "${localeName}".`);
  const heeded = [0xffff0000, 0xffffff00][strength] ?? 0xffffffff;
  const weigh = (text: string): number[] => elementsOf(text).map((element) => element & heeded);
  return {
    compare: (a, b) =>
      compareElements(weigh(a), weigh(b), strength, collation === "french") ||
      (strength >= 3 ? compareNaturally(a, b) : 0),
    key: (text) => (strength >= 3 ? text : weigh(text).filter(Boolean).join()),
  };
}

/** The first difference of letters decides; failing that, the first of accents; failing that, of case. */
function compareElements(a: number[], b: number[], strength: number, lastAccentDecides: boolean): number {
  let order = 0;
  let heedsAccents = strength >= 1;
  let heedsCase = strength >= 2;
  const noteAccent = (sign: number): void => {
    if (heedsAccents) order = sign;
    heedsAccents = false;
  };
  let [i, j] = [0, 0];
  while (i < a.length && j < b.length) {
    const [x, y] = [a[i], b[j]];
    if (letterOf(x) !== letterOf(y)) {
      if (letterOf(x) !== 0 && letterOf(y) !== 0) return Math.sign(letterOf(x) - letterOf(y));
      if (x !== 0 && y !== 0) noteAccent(letterOf(x) === 0 ? 1 : -1);
      if (letterOf(x) === 0) i++;
      else j++;
      continue;
    }
    if (x === y) {
      if (lastAccentDecides && letterOf(x) !== 0 && !heedsAccents)
        [heedsAccents, heedsCase] = [strength >= 1, false];
    } else if (accentOf(x) !== accentOf(y)) {
      noteAccent(Math.sign(accentOf(x) - accentOf(y)));
    } else if (heedsAccents && heedsCase) {
      [order, heedsCase] = [Math.sign(caseOf(x) - caseOf(y)), false];
    }
    i++;
    j++;
  }
  const sign = i < a.length ? 1 : -1;
  for (const element of i < a.length ? a.slice(i) : b.slice(j)) {
    if (letterOf(element) !== 0) return sign;
    if (accentOf(element) !== 0) noteAccent(sign);
  }
  return order;
}
