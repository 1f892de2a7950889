import { SaxesParser, type SaxesTagNS } from "saxes";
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

export interface XmlReading {
  readonly keepsComments: boolean;
  /** Hears of each element when it starts, with its attributes. */
  onStart?(element: XmlNode): void;
  /** True drops the finished element, which lets a large file stream. */
  onEnd?(element: XmlNode): boolean;
}

const DEEPEST_NESTING = 1000;

/** Builds a tree from text that arrives in pieces. Without a DOCTYPE, no entity can fetch or expand. */
export class XmlReader {
  readonly document = new XmlNode(DOCUMENT, "#document", null, null, 0);
  private readonly parser = new SaxesParser({ xmlns: true });
  private readonly guard = new MemoryGuard("the nodes of an XML document");
  private parent = this.document;
  private depth = 0;
  private count = 0;

  constructor(private readonly reading: XmlReading) {
    const { parser } = this;
    parser.on("error", ({ message }) => {
      throw new InspectorError(
        `It is not well-formed XML in line ${parser.line}: ${message.replace(/^\d+:\d+: |\.$/g, "")}.`,
      );
    });
    parser.on("doctype", () => {
      throw new InspectorError("It has a DOCTYPE declaration, which Hop does not read.");
    });
    parser.on("opentag", (tag) => this.start(tag));
    parser.on("closetag", () => this.finish());
    parser.on("text", (text) => {
      const last = this.parent.lastChild;
      if (last?.nodeType === TEXT) last.nodeValue += text;
      else if (this.depth > 0) this.parent.append(this.node(TEXT, "#text", text));
    });
    parser.on("cdata", (text) => this.parent.append(this.node(CDATA, "#cdata-section", text)));
    parser.on("processinginstruction", ({ target, body }) =>
      this.parent.append(this.node(INSTRUCTION, target, body)),
    );
    if (reading.keepsComments)
      parser.on("comment", (text) => this.parent.append(this.node(COMMENT, "#comment", text)));
  }

  write(text: string): void {
    this.parser.write(text);
  }

  end(): void {
    this.parser.close();
  }

  private node(type: number, name: string, value: string | null): XmlNode {
    this.guard.hold([value]);
    return new XmlNode(type, name, value, this.document, ++this.count);
  }

  private named(
    type: number,
    given: { name: string; local: string; prefix: string; uri: string; value?: string },
  ): XmlNode {
    const node = this.node(type, given.name, given.value ?? null);
    node.localName = given.local;
    node.prefix = given.prefix || null;
    node.namespaceURI = given.uri || null;
    return node;
  }

  private start(tag: SaxesTagNS): void {
    if (++this.depth > DEEPEST_NESTING)
      throw new InspectorError(`It is nested more than ${DEEPEST_NESTING} deep.`);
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
    if (this.reading.onEnd?.(element)) this.parent.dropLastChild();
  }
}
