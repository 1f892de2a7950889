import { createRequire } from "node:module";
import { InspectorError, messageOf, Refusal } from "../../errors";
import type { XmlNode } from "./xml-node";

export type Namespaces = (prefix: string) => string | null | undefined;

interface Evaluation {
  node: XmlNode;
  namespaces: Namespaces;
}

interface NodeSet {
  nodes: XmlNode[];
  size: number;
  tree: unknown;
  members?: Set<XmlNode>;
  add(this: NodeSet, node: XmlNode): void;
}

/** The library's own types would bring the browser's into the whole project. */
interface Library {
  parse(text: string): {
    evaluateString(evaluation: Evaluation): string;
    select(evaluation: Evaluation): XmlNode[];
  };
  XNodeSet: { prototype: NodeSet };
}

let library: Library | undefined;

function loadLibrary(): Library {
  const loaded = createRequire(__filename)("xpath") as Library;
  // The library searches a node set before each addition, which takes minutes for a large file.
  loaded.XNodeSet.prototype.add = function (node) {
    const isKnown =
      this.nodes.length < 16 ? this.nodes.includes(node) : (this.members ??= new Set(this.nodes)).has(node);
    if (isKnown) return;
    this.members?.add(node);
    this.tree = null;
    this.size = this.nodes.push(node);
  };
  return loaded;
}

/** Functions that Hop's library has beyond XPath 1.0. */
const EXTENSIONS = /(?<![\w-])(document|evaluate|lower-case|upper-case|ends-with|matrix-concat)\s*\(/;

export function refuseXPathExtensions(text: string): void {
  const name = EXTENSIONS.exec(text.replace(/'[^']*'|"[^"]*"/g, ""))?.[1];
  if (name) throw new Refusal(`The function ${name}() is not supported in the XPath "${text}".`);
}

/** An expression of XPath 1.0. */
export class XPath {
  private readonly parsed: ReturnType<Library["parse"]>;

  constructor(private readonly text: string) {
    this.parsed = this.explained(() => (library ??= loadLibrary()).parse(text));
  }

  textAt(node: XmlNode, namespaces: Namespaces): string {
    return this.explained(() => this.parsed.evaluateString({ node, namespaces }));
  }

  nodesAt(node: XmlNode, namespaces: Namespaces): XmlNode[] {
    return this.explained(() => this.parsed.select({ node, namespaces }));
  }

  private explained<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw new InspectorError(
        `The XPath "${this.text}" cannot be applied: ${messageOf(error).replace(/\.$/, "")}.`,
      );
    }
  }
}
