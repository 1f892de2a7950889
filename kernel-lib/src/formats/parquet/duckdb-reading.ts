import { InspectorError, messageOf } from "../../errors";

/** A path for read_parquet, which would take some characters for wildcards. */
export function literalPattern(path: string): string {
  return path.replace(/[*?[]/g, "[$&]");
}

export function unreadable(path: string, error: unknown): InspectorError {
  const [cause] = messageOf(error).split("\n");
  return new InspectorError(`${path} cannot be read as Parquet: ${cause.replace(/\.$/, "")}.`);
}
