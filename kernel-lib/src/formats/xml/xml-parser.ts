import { SaxesParser } from "saxes";
import { InspectorError } from "../../errors";

const HANDLERS = "error xmldecl doctype openTag closeTag text cdata pi comment".split(" ");

/** It knows namespaces, and throws at the first fault. */
export function newXmlParser(): SaxesParser<{ xmlns: true }> {
  const parser = new SaxesParser({ xmlns: true });
  // If `on` has to add this many properties, V8 makes the parser a hash table, which is several times slower.
  for (const name of HANDLERS) Object.defineProperty(parser, `${name}Handler`, { writable: true });
  parser.on("error", ({ message }) => {
    throw new InspectorError(
      `It is not well-formed XML in line ${parser.line}: ${message.replace(/^\d+:\d+: |\.$/g, "")}.`,
    );
  });
  return parser;
}
