import { Refusal } from "../../errors";
import { newXmlParser } from "./xml-parser";

export interface XmlName {
  readonly prefix: string;
  readonly local: string;
}

/** Where an event starts, from 1. */
export interface XmlPlace {
  readonly line: number;
  readonly column: number;
}

export type XmlEvent = XmlPlace &
  (
    | { readonly type: "START_DOCUMENT" | "END_DOCUMENT" | "END_ELEMENT" }
    | { readonly type: "CHARACTERS" | "CDATA"; readonly text: string; readonly end: number }
    | {
        readonly type: "START_ELEMENT";
        readonly name: XmlName;
        readonly attributes: readonly (XmlName & { readonly value: string })[];
      }
  );

/** The events of each piece of a document. Namespace declarations are among the attributes. */
export async function* xmlEvents(
  pieces: AsyncIterable<string> | Iterable<string>,
): AsyncGenerator<XmlEvent[]> {
  const parser = newXmlParser();
  let place: XmlPlace = { line: 1, column: 1 };
  let [lastStart, depth] = [place, 0];
  const events: XmlEvent[] = [{ type: "START_DOCUMENT", ...place }];
  /** The place of what just ended. The next thing starts `ahead` of the last character read. */
  const passed = (ahead = 1): XmlPlace => {
    const start = place;
    place = { line: parser.line, column: parser.column + ahead };
    return start;
  };
  parser.on("doctype", (text) => {
    if (/["'[]/.test(text)) throw new Refusal("A DOCTYPE with declarations or a DTD file is not supported.");
    passed();
  });
  parser.on("xmldecl", () => passed());
  parser.on("processinginstruction", () => passed());
  parser.on("comment", () => passed(2));
  parser.on("opentag", (name) => {
    depth++;
    lastStart = passed();
    events.push({ type: "START_ELEMENT", name, attributes: Object.values(name.attributes), ...lastStart });
  });
  parser.on("closetag", ({ isSelfClosing }) => {
    depth--;
    events.push({ type: "END_ELEMENT", ...(isSelfClosing ? lastStart : passed()) });
  });
  parser.on("text", (text) => {
    const start = passed(0);
    if (depth > 0) events.push({ type: "CHARACTERS", text, end: parser.position, ...start });
  });
  parser.on("cdata", (text) => events.push({ type: "CDATA", text, end: parser.position, ...passed() }));

  try {
    for await (const piece of pieces) {
      parser.write(piece);
      yield events.splice(0);
    }
    const end = place;
    parser.close();
    events.push({ type: "END_DOCUMENT", ...end });
  } catch (error) {
    // A row limit may end the reading before the fault.
    yield events.splice(0);
    throw error;
  }
  yield events;
}
