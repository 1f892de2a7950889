import type { ConfigureContext, RunContext } from "../../../engine/transform";
import { defaultEncoding } from "../../../pipeline/java-properties";
import type { XmlElement } from "../../../pipeline/xml";
import { copyFile, open } from "../../../system/disk";
import { errorCode } from "../../../system/file-errors";
import { encodingNamed } from "../../../values/encoding";
import { textOr } from "../../options/settings";
import { type FileNames, replaceFile } from "../output-files";

export interface JsonFileOptions {
  readonly names: FileNames;
  readonly appends: boolean;
  readonly createsFolder: boolean;
}

type Pieces = AsyncIterable<string> | Iterable<string>;
export type JsonFileWriter = (run: RunContext, part: number, pieces: Pieces) => Promise<void>;

export function jsonFileWriter(
  settings: XmlElement,
  { variables }: ConfigureContext,
  { names, appends, createsFolder }: JsonFileOptions,
): JsonFileWriter {
  return (run, part, pieces) => {
    const path = names.path(run.copy, part);
    let encoding = encodingNamed(
      variables.resolve(textOr(settings, "encoding", "UTF-8")) || defaultEncoding(variables),
    );
    return replaceFile(path, createsFolder, run, async (draft) => {
      if (appends)
        await copyFile(path, draft).catch((error: unknown) => {
          if (errorCode(error) !== "ENOENT") throw error;
        });
      await using file = await open(draft, "a");
      for await (const piece of pieces) {
        await file.appendFile(encoding.encode(piece));
        // Only the first piece has a byte order mark.
        if (encoding.name === "UTF-16") encoding = encodingNamed("UTF-16BE");
      }
    });
  };
}
