import { ATTRIBUTE, CDATA, COMMENT, DOCUMENT, ELEMENT, INSTRUCTION, XMLNS, type XmlNode } from "./xml-node";

const ENTITIES: Readonly<Record<string, string>> = { "<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;" };

/** A node as Hop's "Single node" result writes it. A text or an attribute by itself is not escaped. */
export function markupOf(node: XmlNode): string {
  if (node.nodeType === ATTRIBUTE) return `${node.nodeName}="${node.nodeValue}"`;
  return node.nodeName === "#text" ? (node.nodeValue ?? "") : written(node, new Map([["", ""]]));
}

function written(node: XmlNode, inScope: ReadonlyMap<string, string>): string {
  const value = node.nodeValue ?? "";
  switch (node.nodeType) {
    case DOCUMENT:
      return `<?xml version="1.0" encoding="UTF-8"?>\n${node.childNodes.map((child) => written(child, inScope)).join("")}`;
    case ELEMENT:
      return writtenElement(node, new Map(inScope));
    case CDATA:
      return `<![CDATA[${value}]]>`;
    case COMMENT:
      return `<!--${value}-->`;
    case INSTRUCTION:
      return `<?${node.nodeName} ${value}?>`;
    default:
      return value.replace(/[<>&]/g, (character) => ENTITIES[character]);
  }
}

/** It declares the namespaces that it inherits, so that it can stand alone. */
function writtenElement(element: XmlNode, scope: Map<string, string>): string {
  const pair = (name: string, value: string): string =>
    ` ${name}="${value.replace(/[<>&"]/g, (character) => ENTITIES[character])}"`;
  const declare = (prefix: string, uri: string): string => {
    if (scope.get(prefix) === uri || prefix === "xml") return "";
    scope.set(prefix, uri);
    return pair(prefix ? `xmlns:${prefix}` : "xmlns", uri);
  };
  let tag = element.nodeName + declare(element.prefix ?? "", element.namespaceURI ?? "");
  for (const { namespaceURI, nodeName, nodeValue } of element.attributes) {
    if (namespaceURI === XMLNS) tag += declare(nodeName.slice("xmlns:".length), nodeValue ?? "");
  }
  for (const { namespaceURI, nodeName, nodeValue, prefix } of element.attributes) {
    if (namespaceURI !== XMLNS)
      tag += (prefix ? declare(prefix, namespaceURI ?? "") : "") + pair(nodeName, nodeValue ?? "");
  }
  const content = element.childNodes.map((child) => written(child, scope));
  return content.length > 0 ? `<${tag}>${content.join("")}</${element.nodeName}>` : `<${tag}/>`;
}
