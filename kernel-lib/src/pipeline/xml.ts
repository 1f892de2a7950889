import { XMLParser, XMLValidator } from "fast-xml-parser";
import { InspectorError } from "../errors";

const READ = new WeakSet<XmlElement>();

/** An element of a pipeline file. Paths are tag names joined by "/"; like Hop, they ignore case. */
export class XmlElement {
  constructor(
    readonly tag: string,
    readonly elements: readonly XmlElement[],
    /** The element's own text, untrimmed. */
    readonly content: string,
  ) {}

  /** Whether it was ever looked up by its tag. */
  get wasRead(): boolean {
    return READ.has(this);
  }

  /** Every element at the path's last step, below the first match of each step before it. */
  children(path: string): XmlElement[] {
    const slash = path.lastIndexOf("/");
    if (slash >= 0) return this.child(path.slice(0, slash))?.children(path.slice(slash + 1)) ?? [];
    const tag = path.toLowerCase();
    const found = this.elements.filter((element) => element.tag.toLowerCase() === tag);
    for (const element of found) READ.add(element);
    return found;
  }

  child(path: string): XmlElement | undefined {
    return this.children(path)[0];
  }

  /** Undefined when the element is absent or empty. */
  text(path: string): string | undefined {
    return this.child(path)?.content || undefined;
  }

  flag(path: string, fallback = false): boolean {
    const text = this.text(path);
    return text === undefined ? fallback : /^(y|yes|t|true)$/i.test(text.trim());
  }

  /** The fallback also stands for text that is no integer, as in Hop. */
  integer(path: string, fallback: number): number {
    const text = this.text(path)?.trim() ?? "";
    return /^[+-]?\d+$/.test(text) ? Number(text) : fallback;
  }
}

type ParsedNode = Record<string, ParsedNode[] | string>;

const parser = new XMLParser({
  preserveOrder: true,
  trimValues: false,
  parseTagValue: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
  processEntities: false,
  cdataPropName: "#cdata",
  maxNestedTags: 500,
});

const PREDEFINED_ENTITIES = new Map(Object.entries({ lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" }));

/** Parses a document and gives its root. A DOCTYPE is refused, so entities can neither fetch nor expand. */
export function parseXml(text: string): XmlElement {
  if (/<!DOCTYPE/i.test(text.replace(/<!--[^]*?-->|<!\[CDATA\[[^]*?\]\]>/g, ""))) {
    throw new InspectorError("it has a DOCTYPE declaration, which Hop never writes and we do not read");
  }
  const verdict = XMLValidator.validate(text);
  if (verdict !== true) throw new InspectorError(`line ${verdict.err.line}: ${verdict.err.msg}`);
  return toElement("", parser.parse(text) as ParsedNode[]).elements[0];
}

function toElement(tag: string, nodes: ParsedNode[]): XmlElement {
  const elements: XmlElement[] = [];
  let content = "";
  for (const node of nodes) {
    const [[name, value]] = Object.entries(node);
    if (typeof value === "string") content += decodeReferences(value);
    else if (name === "#cdata") content += value.map((part) => part["#text"]).join("");
    else elements.push(toElement(name, value));
  }
  return new XmlElement(tag, elements, elements.length > 0 ? content.trim() : content);
}

export function decodeReferences(text: string): string {
  return text.replace(/&(#x[\da-fA-F]+|#\d+|\w+);/g, (reference, name: string) => {
    if (name[0] === "#") return String.fromCodePoint(Number(name.replace("#", "0")));
    const character = PREDEFINED_ENTITIES.get(name);
    if (character === undefined) throw new InspectorError(`the entity ${reference} is not declared`);
    return character;
  });
}
