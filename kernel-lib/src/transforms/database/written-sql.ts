import type { ConfigureContext } from "../../engine/transform";
import { Refusal } from "../../errors";
import { isUri } from "../../pipeline/uris";
import type { XmlElement } from "../../pipeline/xml";
import { readFileOrFail } from "../../system/file-errors";

/** The file that holds a transform's SQL, if one does. */
export function sqlFiles(settings: XmlElement, context: ConfigureContext): string[] {
  const file = settings.text("sql_from_file");
  const path = file && context.resolvePath(file);
  if (path && isUri(path)) throw new Refusal("SQL from a packed or remote file is not supported.");
  return path ? [path] : [];
}

/** A file's text beats the inline one. The setting `resolves` says whether variables are replaced. */
export function writtenSql(settings: XmlElement, context: ConfigureContext, resolves: string): string {
  const [file] = sqlFiles(settings, context);
  const sql = file ? sqlInFile(file) : (settings.text("sql") ?? "");
  return settings.flag(resolves) ? context.variables.resolve(sql) : sql;
}

export function sqlInFile(
  file: string,
  decoder: { decode(bytes: Buffer): string } = new TextDecoder(),
): string {
  return decoder.decode(readFileOrFail(file));
}
