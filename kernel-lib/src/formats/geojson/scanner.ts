import { InspectorError } from "../../errors";
import { FILE_LIMITS, tooLarge } from "../features/reading";
import { textChunks } from "../features/text-file";

/**
 * An item of a document's `features` with the document's text up to that array's bracket, or a whole document
 * with that array left empty. All of it is unchecked JSON.
 */
export type Piece = { readonly feature: string; readonly opening: string } | { readonly document: string };

const [QUOTE, COMMA, BACKSLASH, BRACKET, BRACE] = [...'",\\[{'].map((character) => character.charCodeAt(0));
/** A closing bracket or brace is two after its opening one. */
const TO_CLOSING = 2;
const FEATURES_KEY = /"features"\s*:\s*\[$/;

/** Cuts a file of any size into its features. The file may hold several documents, one after the other. */
export async function* piecesOf(path: string, encoding?: string): AsyncGenerator<Piece[], void> {
  let [document, feature] = ["", ""];
  let [depth, inString, isEscaped, inFeatures, hasItems] = [0, false, false, false, false];

  for await (const text of textChunks(path, encoding)) {
    const pieces: Piece[] = [];
    let start = 0;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (inString) {
        inString = isEscaped || code !== QUOTE;
        isEscaped = !isEscaped && code === BACKSLASH;
      } else if (depth === 0 && code !== BRACE) {
        // Blanks, and the record separators of a GeoJSON sequence.
        if (code > 0x20 || code === 0) {
          const found = JSON.stringify(text.slice(i, i + 20));
          throw new InspectorError(`${path} is no GeoJSON: it has ${found} where an object should start.`);
        }
        start = i + 1;
      } else if (code === QUOTE) {
        inString = true;
      } else if (code === BRACE || code === BRACKET) {
        if (++depth > FILE_LIMITS.jsonDepth) {
          throw new InspectorError(
            `${path} is nested deeper than the limit of ${FILE_LIMITS.jsonDepth} levels.`,
          );
        }
        if (depth !== 2 || code !== BRACKET) continue;
        document += text.slice(start, i + 1);
        start = i + 1;
        [inFeatures, hasItems] = [FEATURES_KEY.test(document.slice(-200)), false];
      } else if (code === BRACE + TO_CLOSING || code === BRACKET + TO_CLOSING || code === COMMA) {
        if (inFeatures && depth === 2) {
          feature += text.slice(start, i);
          if (hasItems || code === COMMA || feature.trim()) pieces.push({ feature, opening: document });
          [feature, hasItems, inFeatures] = ["", true, code === COMMA];
          start = inFeatures ? i + 1 : i;
        }
        if (code === COMMA || --depth > 0) continue;
        pieces.push({ document: document + text.slice(start, i + 1) });
        [document, start] = ["", i + 1];
      }
    }
    if (inFeatures) feature += text.slice(start);
    else document += text.slice(start);
    if (feature.length + document.length > FILE_LIMITS.featureBytes) throw tooLarge(path, "a feature");
    yield pieces;
  }
  if (depth > 0) throw new InspectorError(`${path} is cut short: it ends within its JSON.`);
}
