import type { SaxesTagNS } from "saxes";
import { InspectorError } from "../../errors";
import { MemoryGuard } from "../../system/memory-guard";
import {
  ATTRIBUTE,
  attributeList,
  CDATA,
  COMMENT,
  DOCUMENT,
  ELEMENT,
  INSTRUCTION,
  TEXT,
  XmlNode,
} from "./xml-node";
import { newXmlParser } from "./xml-parser";

export interface XmlReading {
  readonly keepsComments: boolean;
  /** Hears of each element when it starts, with its attributes. */
  onStart?(element: XmlNode): void;
  /** True drops the finished element, which lets a large file stream. */
  onEnd?(element: XmlNode): boolean;
  /** Whether the open element keeps its texts, comments and instructions. */
  keepsContent?(): boolean;
}

const DEEPEST_NESTING = 1000;
/** Marks the edges of a reference. XML cannot hold this character. */
const EDGE = "\uffff";

/** Builds a tree from text that arrives in pieces. Without a DOCTYPE, no entity can fetch or expand. */
export class XmlReader {
  /** Whether a reference such as &amp; has cut a text into several nodes, as it does in Hop. */
  hasCutText = false;
  readonly document = new XmlNode(DOCUMENT, "#document", null, null, 0);
  private readonly parser = newXmlParser();
  private readonly guard = new MemoryGuard("the nodes of an XML document");
  private parent = this.document;
  private depth = 0;
  private count = 0;
  private hasDropped = false;

  constructor(private readonly reading: XmlReading) {
    const { parser } = this;
    const references = parser as unknown as { parseEntity(name: string): string };
    const resolve = references.parseEntity.bind(parser);
    references.parseEntity = (name) => EDGE + resolve(name) + EDGE;
    parser.on("doctype", () => {
      throw new InspectorError("It has a DOCTYPE declaration, which Hop does not read.");
    });
    parser.on("opentag", (tag) => this.start(tag));
    parser.on("closetag", () => this.finish());
    parser.on("text", (text) => {
      const last = this.parent.lastChild;
      // Or the blanks between dropped elements would pile up.
      if (this.depth === 0 || (this.hasDropped && last?.nodeType === TEXT && text.trim() === "")) return;
      const parts = text.includes(EDGE) ? text.split(EDGE).filter(Boolean) : [text];
      this.hasCutText ||= parts.length > 1;
      for (const part of parts) this.addContent(TEXT, "#text", part);
    });
    parser.on("cdata", (text) => this.addContent(CDATA, "#cdata-section", text));
    parser.on("processinginstruction", ({ target, body }) => this.addContent(INSTRUCTION, target, body));
    if (reading.keepsComments) parser.on("comment", (text) => this.addContent(COMMENT, "#comment", text));
  }

  write(text: string): void {
    this.parser.write(text);
  }

  end(): void {
    this.parser.close();
  }

  private addContent(type: number, name: string, value: string): void {
    if (this.reading.keepsContent?.() ?? true) this.parent.append(this.node(type, name, value));
  }

  private node(type: number, name: string, value: string | null): XmlNode {
    this.guard.hold([value]);
    return new XmlNode(type, name, value, this.document, ++this.count);
  }

  private named(
    type: number,
    given: { name: string; local: string; prefix: string; uri: string; value?: string },
  ): XmlNode {
    const node = this.node(type, given.name, given.value?.replaceAll(EDGE, "") ?? null);
    node.localName = given.local;
    node.prefix = given.prefix || null;
    node.namespaceURI = given.uri.replaceAll(EDGE, "") || null;
    return node;
  }

  private start(tag: SaxesTagNS): void {
    if (++this.depth > DEEPEST_NESTING)
      throw new InspectorError(`It is nested more than ${DEEPEST_NESTING} deep.`);
    this.hasDropped = false;
    const element = this.named(ELEMENT, tag);
    const attributes = Object.values(tag.attributes).map((attribute) => this.named(ATTRIBUTE, attribute));
    for (const attribute of attributes) attribute.ownerElement = element;
    if (attributes.length > 0) element.attributes = attributeList(attributes);
    this.parent.append(element);
    this.parent = element;
    this.reading.onStart?.(element);
  }

  private finish(): void {
    const element = this.parent;
    this.parent = element.parentNode ?? this.document;
    this.depth--;
    this.hasDropped = this.reading.onEnd?.(element) ?? false;
    if (this.hasDropped) this.parent.dropLastChild();
  }
}
