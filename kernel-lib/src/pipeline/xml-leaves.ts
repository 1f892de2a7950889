/** Reads and changes the texts of an XML document in place, so that all else stays as it was written. */
import { parseXml } from "./xml";

/** An element without child elements. Its groups are the tag, the attributes and the content. */
export const LEAF =
  /<([\w.:-]+)((?:\s[^<>]*)?)(?<!\/)>((?:[^<]*<!\[CDATA\[[^\]]*(?:\](?!\]>)[^\]]*)*\]\]>)*[^<]*)<\/\1\s*>/g;

export function leafText(element: string, content: string): string {
  try {
    return /[&<]/.test(content) ? parseXml(element).content : content;
  } catch {
    // Inside a comment anything goes.
    return content;
  }
}

export function leafXml(tag: string, attributes: string, text: string): string {
  const escaped = text.replace(/[<>&\r]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<${tag}${attributes}>${escaped}</${tag}>`;
}

export function replaceLeaves(xml: string, replace: (tag: string, text: string) => string): string {
  return xml.replace(LEAF, (element, tag: string, attributes: string, content: string) => {
    const text = leafText(element, content);
    const replaced = replace(tag, text);
    return replaced === text ? element : leafXml(tag, attributes, replaced);
  });
}
