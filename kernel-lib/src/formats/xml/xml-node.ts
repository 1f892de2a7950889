export const ELEMENT = 1;
export const ATTRIBUTE = 2;
export const TEXT = 3;
export const CDATA = 4;
export const INSTRUCTION = 7;
export const COMMENT = 8;
export const DOCUMENT = 9;

export const XMLNS = "http://www.w3.org/2000/xmlns/";

export type Attributes = readonly XmlNode[] & { item(index: number): XmlNode };

export function attributeList(nodes: XmlNode[]): Attributes {
  return Object.assign(nodes, { item: itemAt });
}

function itemAt(this: readonly XmlNode[], index: number): XmlNode {
  return this[index];
}

const NO_ATTRIBUTES = attributeList([]);

/** As much of the DOM as XPath needs. Unlike a full one, it compares positions and drops a child in one step. */
export class XmlNode {
  localName: string | null = null;
  prefix: string | null = null;
  namespaceURI: string | null = null;
  attributes = NO_ATTRIBUTES;
  ownerElement: XmlNode | null = null;
  parentNode: XmlNode | null = null;
  firstChild: XmlNode | null = null;
  lastChild: XmlNode | null = null;
  previousSibling: XmlNode | null = null;
  nextSibling: XmlNode | null = null;

  constructor(
    readonly nodeType: number,
    readonly nodeName: string,
    public nodeValue: string | null,
    readonly ownerDocument: XmlNode | null,
    private readonly position: number,
  ) {}

  get name(): string {
    return this.nodeName;
  }

  get target(): string {
    return this.nodeName;
  }

  get value(): string | null {
    return this.nodeValue;
  }

  get documentElement(): XmlNode | undefined {
    return this.childNodes.find(({ nodeType }) => nodeType === ELEMENT);
  }

  get childNodes(): XmlNode[] {
    const children: XmlNode[] = [];
    for (let child = this.firstChild; child; child = child.nextSibling) children.push(child);
    return children;
  }

  append(child: XmlNode): void {
    child.parentNode = this;
    child.previousSibling = this.lastChild;
    if (this.lastChild) this.lastChild.nextSibling = child;
    else this.firstChild = child;
    this.lastChild = child;
  }

  dropLastChild(): void {
    this.lastChild = this.lastChild?.previousSibling ?? null;
    if (this.lastChild) this.lastChild.nextSibling = null;
    else this.firstChild = null;
  }

  /** The DOM's flags for "precedes" and "follows". */
  compareDocumentPosition(other: XmlNode): number {
    return other.position < this.position ? 2 : 4;
  }

  /** What a prefix stands for here. */
  lookupNamespaceURI(prefix: string): string | null {
    const declared = this.attributes.find(({ nodeName }) => nodeName === `xmlns:${prefix}`);
    return declared?.nodeValue ?? (this.parentNode ?? this.ownerElement)?.lookupNamespaceURI(prefix) ?? null;
  }
}
