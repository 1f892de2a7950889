import { TOKEN, type XmlOptions } from "./xml-options";

/** How much of a document the paths can see from one row. Names are without their prefixes, and depths count from 1. */
export interface LoopReach {
  /** The names from the root down to the elements that hold all that their rows need, but for the `outer` values. */
  readonly steps: readonly string[];
  /** The only step may stand at any depth. */
  readonly isAnywhere: boolean;
  readonly outer: readonly OuterValue[];
}

/** A field's value that stands beside the loop's elements, such as `../header/date`. */
export interface OuterValue {
  readonly xpath: string;
  /** The levels from the row's element up to the one that holds the value, in a child with that name. */
  readonly up: number;
  readonly name: string;
}

const NAME = String.raw`(?:[\p{L}_][\p{L}\d_.-]*:)?([\p{L}_][\p{L}\d_.-]*)`;
const COMPARED = String.raw`\s*(?:[!<>]?=|<|>)\s*(?:''|-?[\d.]+)\s*`;
const LOOP_STEP = new RegExp(String.raw`^(?:${NAME}|\*)(?:\[\s*(@?)${NAME}(?:${COMPARED})?\])?$`, "u");
const PLAIN_PATH = new RegExp(String.raw`^${NAME}(?:/${NAME})*(?:/@${NAME}|/text\(\))?$`, "u");
const ANCESTORS_ATTRIBUTE = new RegExp(String.raw`^(?:\.\./)+@${NAME}$`, "u");
/** Axes, the functions that search the document, and a slash that may start a path from the root. */
const UNBOUNDED =
  /::|(?:id|lang)\s*\(|(?:^|[^\p{L}\d_\]).*/]|[\p{L}\d_\])\s.'*-]\*|(?<![\p{L}_])(?:div|mod|and|or))\//u;

/** Undefined where a row may depend on any part of the document. */
export function reachOf({ loop, columns, usesTokens }: XmlOptions): LoopReach | undefined {
  if (usesTokens && columns.some(({ xpath }) => TOKEN.test(xpath))) return undefined;
  const isAnywhere = loop.startsWith("//");
  const parsed = withoutTexts(loop)
    .slice(isAnywhere ? 2 : 1)
    .split("/")
    .map((step) => LOOP_STEP.exec(step));
  if (!parsed.every((step) => step !== null)) return undefined;
  const names = parsed.map(([, name = "*"]) => name);
  // An element that is chosen by one of its children must be whole.
  let depth = parsed.findIndex(([, , at]) => at === "") + 1 || names.length;

  const outer: OuterValue[] = [];
  for (const { xpath } of columns) {
    const path = withoutTexts(xpath).replace(
      new RegExp(`^/${parsed[0][1]}/`),
      "../".repeat(names.length - 1),
    );
    if (ANCESTORS_ATTRIBUTE.test(path)) continue;
    if (UNBOUNDED.test(path) || (isAnywhere && xpath.trim().startsWith("/"))) return undefined;
    const up = path.split("..").length - 1;
    const name = path.startsWith("../".repeat(up)) && PLAIN_PATH.exec(path.slice(3 * up))?.[1];
    const beside = names.at(-up) ?? "*";
    if (up > 0 && name && beside !== name && beside !== "*" && !isAnywhere) outer.push({ xpath, up, name });
    else depth = Math.min(depth, names.length - up);
  }
  const isBounded = isAnywhere ? depth === 1 && names.length === 1 && names[0] !== "*" : depth > 1;
  return isBounded ? { steps: names.slice(0, depth), isAnywhere, outer } : undefined;
}

function withoutTexts(xpath: string): string {
  return xpath.trim().replace(/'[^']*'|"[^"]*"/g, "''");
}
