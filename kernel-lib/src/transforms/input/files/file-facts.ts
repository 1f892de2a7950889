import type { Stats } from "node:fs";
import { basename, dirname, parse } from "node:path";
import { InspectorError } from "../../../errors";
import { shortNameOf, statusOf } from "../../../formats/vfs/files";
import { hopUri } from "../../../pipeline/paths";
import { parseUri, type Uri, uriText, withoutCredentials } from "../../../pipeline/uris";
import { stat } from "../../../system/disk";
import { fileFailure } from "../../../system/file-errors";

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
  const uri = parseUri(path);
  if (uri) return uriFacts(path, uri);
  const stats: Stats = await stat(path).catch(fileFailure(path));
  const name = path.replaceAll("%", "%25");
  const shortName = basename(name);
  return {
    name,
    shortName,
    extension: extensionOf(shortName),
    folder: dirname(name),
    size: BigInt(stats.size),
    hidden: shortName.startsWith("."),
    modified: new Date(Math.floor(stats.mtimeMs)),
    uri: hopUri(path).replaceAll("#", "%23"),
    rootUri: hopUri(parse(path).root),
    isFolder: stats.isDirectory(),
  };
}

async function uriFacts(path: string, uri: Uri): Promise<FileFacts> {
  const status = await statusOf(path);
  if (!status) throw new InspectorError(`${withoutCredentials(path)} does not exist.`);
  const shortName = shortNameOf(path).replaceAll("%", "%25");
  const { size, modified, isFolder } = status;
  return {
    ...{ name: path, uri: path, shortName, extension: extensionOf(shortName), ...placeOf(uri) },
    ...{ size: BigInt(size), hidden: false, modified, isFolder },
  };
}

function placeOf(uri: Uri): Pick<FileFacts, "folder" | "rootUri"> {
  const above = (steps: string): string => steps.split("/").slice(0, -1).join("/");
  if (uri.kind === "s3")
    return { folder: uriText({ ...uri, key: above(uri.key) }), rootUri: `${uri.scheme}:///` };
  if (uri.kind !== "http")
    return { folder: uriText({ ...uri, entry: above(uri.entry) }), rootUri: uriText({ ...uri, entry: "" }) };
  // The folder keeps the query.
  const [, host, steps, query] = /^(.*?\/\/[^/?]*)\/?([^?]*)(.*)$/s.exec(uri.url) ?? [];
  return { folder: `${host}/${above(steps)}${query}`, rootUri: `${host}/` };
}

function extensionOf(shortName: string): string {
  return /.\.([^.]*)$/s.exec(shortName)?.[1] ?? "";
}
