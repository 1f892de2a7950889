// Edits of a part's text. All that is not edited stays as it is, which a library that builds a model cannot promise.
import { posix } from "node:path";
import { decodeReferences } from "../../../pipeline/xml";

const ESCAPES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** What XML cannot hold is spelled as Excel does. */
export function escaped(text: string): string {
  return text
    .toWellFormed()
    .replace(/[&<>"]/g, (character) => ESCAPES[character])
    .replace(
      /(?![\t\n\x7f-\x9f])\p{Cc}|[\ufffe\uffff]/gu,
      (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
    );
}

/** The text that XML and Excel's escapes stand for. */
export function unescaped(xml: string): string {
  return /[&_\r]/.test(xml) ? withoutExcelEscapes(decodeReferences(xml)).replaceAll("\r\n", "\n") : xml;
}

export function withoutExcelEscapes(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}

/** A pattern for the prefix that some programs give every tag. */
export const PREFIX = "(?:\\w+:)?";

const PLAIN_TEXT = /^(?:<is>)?<t(?: xml:space="preserve")?>([^<]*)<\/t>(?:<\/is>)?$/;
const PHONETICS = elementsNamed(`${PREFIX}rPh`);
const RUN_TEXT = elementsNamed(`${PREFIX}t`);

/** The text in all runs of formatting, without its phonetic reading. */
export function richText(xml: string): string {
  return unescaped(
    PLAIN_TEXT.exec(xml)?.[1] ??
      Array.from(xml.replace(PHONETICS, "").matchAll(RUN_TEXT), (run) => run[2] ?? "").join(""),
  );
}

/** The part that lists what a part refers to. */
export function relationsOf(part: string): string {
  return posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);
}

/** Finds the elements of a name that never nests. The groups are its attributes and its content. */
export function elementsNamed(tag: string): RegExp {
  return new RegExp(`<${tag}(?=[\\s/>])((?:[^>"']|"[^"]*"|'[^']*')*?)(?:/>|>([^]*?)</${tag}>)`, "g");
}

export function elementsIn(xml: string, tag: string): string[] {
  return xml.match(elementsNamed(tag)) ?? [];
}

/** Of the first tag, or of a list of attributes. */
export function attributeOf(markup: string, name: string): string | undefined {
  const value = new RegExp(`^[^>"']*(?:(?:"[^"]*"|'[^']*')[^>"']*)*?\\s${name}=(["'])(.*?)\\1`, "s").exec(
    markup,
  )?.[2];
  return value && decodeReferences(value);
}

/** Sets an attribute of the first tag, or removes it. */
export function withAttribute(element: string, name: string, value: string | number | undefined): string {
  return element.replace(
    /^(<[\w:]+)((?:[^>"']|"[^"]*"|'[^']*')*)/,
    (_, start: string, attributes: string) => {
      const others = attributes.replace(new RegExp(`\\s${name}=("[^"]*"|'[^']*')`), "");
      return start + (value === undefined ? "" : ` ${name}="${escaped(String(value))}"`) + others;
    },
  );
}

/** Appends to a list element. A missing one is made before the first of `followers`, the last of which must exist. */
export function withItems(
  xml: string,
  list: string,
  items: string,
  followers: string,
  count?: number,
): string {
  const [found] = xml.matchAll(elementsNamed(list));
  const whole = `<${list}${found?.[1] ?? ""}>${found?.[2] ?? ""}${items}</${list}>`;
  const counted = count === undefined ? whole : withAttribute(whole, "count", count);
  return found ? xml.replace(found[0], () => counted) : insertedBefore(xml, followers, counted);
}

export function insertedBefore(xml: string, followers: string, element: string): string {
  return xml.replace(
    new RegExp(`<(?:${followers.replaceAll(" ", "|")})(?=[\\s/>])`),
    (start) => element + start,
  );
}
