import { ELEMENT, XMLNS, type XmlNode } from "../../../formats/xml/xml-node";

/** "Namespace aware": paths without prefixes also find elements in a default namespace. It serves all documents of a run. */
export class DefaultNamespaces {
  readonly byPrefix = new Map<string, string>();
  /** The paths of the elements that declare a default namespace. That of number N gets the prefix preN. */
  private readonly declaringPaths: string[] = [];

  /** True if paths may now get other prefixes. */
  learn(element: XmlNode): boolean {
    const known = this.declaringPaths.length;
    for (const { namespaceURI, nodeName, localName, nodeValue } of element.attributes) {
      if (namespaceURI !== XMLNS) continue;
      if (nodeName !== "xmlns") this.byPrefix.set(localName ?? "", nodeValue ?? "");
      else if (!this.declaringPaths.includes(pathOf(element))) {
        this.byPrefix.set(`pre${this.declaringPaths.length}`, nodeValue ?? "");
        this.declaringPaths.push(pathOf(element));
      }
    }
    return this.declaringPaths.length > known;
  }

  /** Like Hop, it goes by the text between slashes, not by XPath's grammar, and drops leading slashes. */
  qualify(xpath: string, loop: string): string {
    if (this.declaringPaths.length === 0) return xpath;
    const whole = xpath === loop ? loop : `${loop}/${xpath}`;
    const steps = xpath.replace(/^\/+|\/+$/g, "").split("/");
    const firstDepth = depthOf(whole.replace(/\/+$/, "")) - steps.length + 1;
    let longest = 0;
    const enclosing = this.declaringPaths.filter((path) => {
      if (path.length <= longest || !whole.startsWith(path)) return false;
      longest = path.length;
      return true;
    });
    return steps
      .map((step, index) => {
        const declaring = enclosing.findLast((path) => depthOf(path) <= firstDepth + index);
        return declaring && /^[^:.@]+$/.test(step)
          ? `pre${this.declaringPaths.indexOf(declaring)}:${step}`
          : step;
      })
      .join("/");
  }
}

function depthOf(path: string): number {
  return path.split("/").length - 1;
}

function pathOf(node: XmlNode | null): string {
  return node?.nodeType === ELEMENT ? `${pathOf(node.parentNode)}/${node.nodeName}` : "";
}
