import { basename, dirname, join } from "node:path";
import type { LoadedPipeline } from "../pipeline/load";
import { isWithin, type PathSearch } from "../pipeline/paths";
import { bestMatches, mayGuess } from "../pipeline/source-paths";
import { isUri, outermostFile, withoutCredentials } from "../pipeline/uris";
import { existsSync } from "../system/disk";
import type { Resource } from "./transform";

/** Whether writing to a resource may change a file, or the names in a folder. */
export function changesFile(written: Resource, path: string): boolean {
  if (written.kind !== "file") return written.kind === "table" && written.file === path;
  return written.name === path || dirname(written.name) === path || (written.pattern?.test(path) ?? false);
}

/** The first of a transform's sources that may change when `written` does. */
export async function changedSource(
  sources: readonly Resource[],
  written: Resource,
  isOffline = false,
): Promise<Resource | undefined> {
  // A database's file stands for all its tables, unless the reader names those too.
  const tables = sources.flatMap((source) =>
    source.kind === "table" &&
    written.kind === "table" &&
    source.database === (written.database ?? source.database)
      ? [source]
      : [],
  );
  if (written.kind !== "table" || tables.length === 0) {
    return sources.find((source) => {
      if (source.kind !== "file") return false;
      return source.matches
        ? written.kind === "file" && source.matches(written.name)
        : changesFile(written, source.name);
    });
  }
  for (const source of tables) {
    if (written.table === undefined || !source.dependsOn || source.mentions?.(written.table)) return source;
    if (!isOffline && (await source.dependsOn(written.table))) return source;
  }
  return undefined;
}

/** A source as what its bytes come from: for a packed file the archive, and for a remote one the server. */
export function outermostSource(source: Resource): Resource {
  if (source.kind !== "file" || !isUri(source.name)) return source;
  const name = outermostFile(source.name);
  return isUri(name) ? { kind: "service", name: withoutCredentials(name) } : { ...source, name };
}

/** A writer's target, and where a reader that searched for these paths would have met it. */
export function asSearched(written: Resource, searches: Iterable<PathSearch>): Resource[] {
  const target = fileOf(written);
  if (target === undefined) return [written];
  const pattern = written.kind === "file" && written.pattern && new RegExp(written.pattern, "i");
  const places = [...searches].flatMap(({ path, found = path }) => {
    if (isWithin(target.toLowerCase(), path.toLowerCase())) return join(found, target.slice(path.length));
    return pattern && pattern.test(path) ? found : [];
  });
  return [written, ...places.map((place) => placedAt(written, place))];
}

/** A held writer's target, and the places in the project that it may have been on the machine that it names. */
export function asInProject(written: Resource, pipeline: LoadedPipeline): Resource[] {
  const target = fileOf(written);
  if (target === undefined || isUri(target) || existsSync(target) || !mayGuess(pipeline)) return [written];
  const matchesOf = (path: string): string[] =>
    // A name alone says too little: a pipeline often writes out/a.csv from in/a.csv.
    [bestMatches({ written: path, path }, pipeline)].flatMap(({ matches, tail }) =>
      path === target && tail === 1 ? [] : matches,
    );
  const folder = dirname(target);
  const folders = existsSync(folder) ? [] : matchesOf(folder);
  const places = [...matchesOf(target), ...folders.map((match) => join(match, basename(target)))];
  return [written, ...places.map((place) => placedAt(written, place))];
}

export function fileOf(resource: Resource): string | undefined {
  return resource.kind === "file" ? resource.name : resource.kind === "table" ? resource.file : undefined;
}

function placedAt(written: Resource, file: string): Resource {
  return written.kind === "table" ? { ...written, file, database: file } : { kind: "file", name: file };
}
