import type { Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { basename, dirname, parse } from "node:path";
import { InspectorError } from "../../../errors";
import { hopUri } from "../../../pipeline/paths";
import { describeFileError } from "../../../system/file-errors";

/** What Hop's file layer says about a file. */
export interface FileFacts {
  readonly name: string;
  readonly shortName: string;
  readonly extension: string;
  readonly folder: string;
  readonly size: bigint;
  readonly hidden: boolean;
  readonly modified: Date;
  readonly uri: string;
  readonly rootUri: string;
  readonly isFolder: boolean;
}

export async function fileFacts(path: string): Promise<FileFacts> {
  const stats: Stats = await stat(path).catch((error) => {
    throw new InspectorError(describeFileError(error, path));
  });
  const name = path.replaceAll("%", "%25");
  const shortName = basename(name);
  return {
    name,
    shortName,
    extension: /.\.([^.]*)$/s.exec(shortName)?.[1] ?? "",
    folder: dirname(name),
    size: BigInt(stats.size),
    hidden: shortName.startsWith("."),
    modified: new Date(Math.floor(stats.mtimeMs)),
    uri: hopUri(path).replaceAll("#", "%23"),
    rootUri: hopUri(parse(path).root),
    isFolder: stats.isDirectory(),
  };
}
