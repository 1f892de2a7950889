import { InspectorError, succeeds } from "../../errors";
import { isPacked } from "../features/packed";
import { ByteReader } from "../features/reading";
import { ExactObject, mapFeatures, readRoot } from "./document";
import { piecesOf } from "./scanner";

const TAIL_BYTES = 256 * 1024;
const WITHIN_FEATURES = /"type"\s*:\s*"Feature"/;

export interface SingleDocument {
  /** With its `features` empty. */
  readonly root: ExactObject;
  features<T>(convert: (feature: ExactObject) => T): AsyncGenerator<T, void>;
}

/** A file of one document. The first features of a large collection come before the rest has been read. */
export async function openDocument(path: string): Promise<SingleDocument> {
  const known = await rootByEnds(path);
  const root = known?.parsed.features ? known : await readRoot(path);
  return {
    root,
    async *features(convert) {
      let hasEnded = false;
      const onCollection = ({ members }: ExactObject): void => {
        if (JSON.stringify([...members]) !== JSON.stringify([...root.members]))
          throw new InspectorError("It has more than one list of features.");
        hasEnded = true;
      };
      const checked: typeof convert = (feature) => {
        if (hasEnded) throw new InspectorError("The file goes on after its JSON document.");
        return convert(feature);
      };
      yield* mapFeatures(path, undefined, checked, { onCollection });
    },
  };
}

/**
 * A large FeatureCollection with its `features` empty, found from the file's two ends alone. Empty for a sequence of
 * features. Undefined where the ends do not show it.
 */
export async function rootByEnds(path: string, encoding?: string): Promise<ExactObject | undefined> {
  for await (const [first] of piecesOf(path, encoding)) {
    if (!first) continue;
    if ("document" in first) return new ExactObject("{}");
    if (isPacked(path)) return undefined;
    await using reader = await ByteReader.open(path);
    if (reader.size <= TAIL_BYTES) return undefined;
    reader.position = reader.size - TAIL_BYTES;
    const tail = (await reader.take(TAIL_BYTES)).toString();
    const end = featuresEnd(tail);
    if (end === undefined || !WITHIN_FEATURES.test(tail.slice(0, end))) return undefined;
    const root = first.opening + tail.slice(end);
    return succeeds(() => new ExactObject(root, true)) ? new ExactObject(root, true) : undefined;
  }
  return undefined;
}

/** Reads backwards, to the bracket that closes the root's member which starts before `tail`. */
function featuresEnd(tail: string): number | undefined {
  let [depth, inString] = [0, false];
  let end: number | undefined;
  for (let at = tail.length - 1; at >= 0; at--) {
    const character = tail[at];
    if (character === '"') {
      let backslashes = 0;
      while (tail[at - backslashes - 1] === "\\") backslashes++;
      if (backslashes % 2 === 0) inString = !inString;
    } else if (inString) continue;
    else if (character === "]" || character === "}") {
      if (++depth === 2) end = at;
    } else if ((character === "[" || character === "{") && --depth === 0) return undefined;
  }
  return depth >= 2 && tail[end ?? -1] === "]" ? end : undefined;
}
