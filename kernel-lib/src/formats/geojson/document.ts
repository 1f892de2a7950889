import { inContext, InspectorError, withContext } from "../../errors";
import { type Members, membersOf, parseJson } from "./raw-json";
import { piecesOf } from "./scanner";

export type JsonObject = Readonly<Record<string, unknown>>;

/** A JSON object, both parsed and as exact text. */
export class ExactObject {
  readonly parsed: JsonObject;
  private split?: Members;

  constructor(
    private readonly text: string,
    takesNaN = false,
  ) {
    const parsed = parseJson(text, takesNaN);
    if (!isObject(parsed)) throw new InspectorError(`${text.trim().slice(0, 40)} is no JSON object.`);
    this.parsed = parsed;
  }

  get members(): Members {
    return (this.split ??= membersOf(this.text));
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The file's one document, with its `features` empty. What applies to them may stand after them. */
export async function readRoot(path: string, encoding?: string): Promise<ExactObject> {
  let root: string | undefined;
  for await (const pieces of piecesOf(path, encoding)) {
    for (const piece of pieces) {
      if (root !== undefined) throw new InspectorError(`${path} goes on after its JSON document.`);
      if ("document" in piece) root = piece.document;
    }
  }
  if (root === undefined) throw new InspectorError(`${path} is empty.`);
  return withContext(path, () => new ExactObject(root));
}

/** Converts the items of each FeatureCollection, and each document that is none. */
export async function* mapFeatures<T>(
  path: string,
  encoding: string | undefined,
  convert: (feature: ExactObject) => T,
  { onCollection, takesNaN }: { onCollection?: (root: ExactObject) => void; takesNaN?: boolean } = {},
): AsyncGenerator<T, void> {
  let count = 0;
  for await (const pieces of piecesOf(path, encoding)) {
    for (const piece of pieces) {
      let converted: T;
      try {
        const object = new ExactObject("feature" in piece ? piece.feature : piece.document, takesNaN);
        if ("document" in piece && Array.isArray(object.parsed.features)) {
          onCollection?.(object);
          continue;
        }
        converted = convert(object);
      } catch (error) {
        throw inContext("feature" in piece ? `${path}, feature ${count + 1}` : path, error);
      }
      count++;
      yield converted;
    }
  }
}
