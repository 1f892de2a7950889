// Where the paths in a pipeline lead on this machine, which may not be the one that it was written on.
import { dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { InspectorError, Refusal } from "../errors";
import { option } from "../protocol/next-step";
import { existsSync } from "../system/disk";
import { offeringEnvironments } from "./environment-files";
import { homeOf, type LoadedPipeline } from "./load";
import {
  isOnForeignDrive,
  isWithin,
  localPath,
  type PathSearch,
  resolvedSetting,
  schemeOf,
  writtenPath,
} from "./paths";
import { entriesOf, folded, MOST_PROJECT_FILES, projectFiles } from "./project-files";
import { readRunConfiguration } from "./run-configuration";
import { parseUri, splitPacked, type Uri, uriText } from "./uris";
import type { Variables } from "./variables";

/** The metadata of connections whose names are schemes. */
export const BUCKET_CONNECTION_KINDS = ["S3ConnectionDefinition", "MinioConnectionDefinition"];
const MOST_LISTED = 10;

export interface Location {
  readonly path: string;
  readonly search?: PathSearch;
  /** Whether `paths` or a guess led elsewhere than Hop would go. */
  readonly isMoved: boolean;
}

export interface PathUse {
  /** Only what is read may be guessed. */
  readonly isSource: boolean;
  readonly workingFolder?: string;
}

/** The absolute path or the URI for one of Hop's file settings. */
export function locate(
  setting: string,
  variables: Variables,
  pipeline: LoadedPipeline,
  { isSource, workingFolder = pipeline.source.workingFolder }: PathUse,
): Location {
  const hint = pipeline.project.hints.join(" ");
  const text = offeringEnvironments(pipeline, () => resolvedSetting(setting, variables, hint));

  function follow(written: string): Location {
    const packed = splitPacked(written);
    if (packed) {
      const inner = follow(packed.archive);
      return { ...inner, path: uriText({ ...packed, archive: inner.path }) };
    }
    const mapped = mappedPath(writtenPath(written), variables, pipeline);
    const target = mapped ?? written;
    const path = unguessedPath(target, workingFolder, variables);
    if (path === undefined)
      return { path: uriText(remoteUri(target, setting, pipeline)), isMoved: mapped !== undefined };
    if (mapped !== undefined) return { path, isMoved: true };
    if (!isSource || existsSync(path)) return { path, isMoved: false };
    return guess({ written: writtenPath(written), path }, pipeline);
  }
  return follow(text.replaceAll("\\", "/"));
}

function unguessedPath(text: string, workingFolder: string, variables: Variables): string | undefined {
  const written = writtenPath(text);
  return isOnForeignDrive(written) ? posix.normalize(written) : localPath(text, workingFolder, variables);
}

function remoteUri(text: string, setting: string, { metadata }: LoadedPipeline): Uri {
  const scheme = schemeOf(text) ?? "";
  const isKnown =
    /^(https?|s3|zip|gz)$/.test(scheme) ||
    metadata.names(...BUCKET_CONNECTION_KINDS).includes(text.split(":")[0]);
  const uri = isKnown ? parseUri(text.replace(/^([^:]+):\/(?!\/)/, "$1://")) : undefined;
  if (uri) return uri;
  throw new Refusal(
    `The path "${setting}" uses ${scheme}:, and only local files, zip:, gz:, http:, https: and s3: are supported.`,
  );
}

/** By the longest prefix in the option `paths`. Windows knows no letter case. */
function mappedPath(written: string, variables: Variables, { source }: LoadedPipeline): string | undefined {
  const steps = (path: string): string[] => path.replace(/\/+$/, "").split(/(?<!^)\/+/);
  const own = steps(written);
  const [best] = Object.entries(source.paths ?? {})
    .map(([from, to]) => ({ from: writtenPath(variables.forAddresses.resolve(from)), to }))
    .filter(({ from }) => {
      const form = /^([a-z]:(\/|$)|\/\/)/i.test(from) ? folded : String;
      return steps(from).every((step, at) => at < own.length && form(step) === form(own[at]));
    })
    .sort((a, b) => steps(b.from).length - steps(a.from).length);
  if (!best) return undefined;
  const to = resolvedSetting(best.to, variables).replaceAll("\\", "/") || ".";
  return [to.replace(/(?<=.)\/$/, ""), ...own.slice(steps(best.from).length)].join("/");
}

function guess(search: PathSearch, pipeline: LoadedPipeline): Location {
  const { written, path } = search;
  const { matches, tail } = bestMatches(search, pipeline);
  const missing = (remedy?: string): Location => ({ path, search: { ...search, remedy }, isMoved: false });
  if (matches.length === 0) {
    if (tail === undefined) return missing();
    const why = projectFiles(pipeline).isComplete
      ? "nothing in the project has its name"
      : `the project is not searched, since it has more than ${MOST_PROJECT_FILES.toLocaleString("en-US")} files`;
    return missing(`${written} is not on this machine, and ${why}. Pass ${mappingFor(written)}.`);
  }
  const step = mappingFor(written, { found: matches[0], tail, from: pipeline.source.workingFolder });
  if (!mayGuess(pipeline)) {
    if (!pipeline.source.mayWrite) return missing();
    const remedy = `${written} is not on this machine, and a run that writes guesses no path. Pass ${step}.`;
    // Any other path may be this machine's own, and Hop may go on without it.
    if (isOnForeignDrive(path)) throw new InspectorError(remedy);
    return missing(remedy);
  }
  if (matches.length === 1)
    return { path: matches[0], search: { ...search, found: matches[0] }, isMoved: true };
  const listed = matches.slice(0, MOST_LISTED).map((match) => portablePath(homeOf(pipeline), match));
  const more = matches.length > listed.length ? `, and ${matches.length - listed.length} more` : "";
  throw new InspectorError(
    `${written} does not exist. Several in the project match it equally well: ${listed.join(", ")}${more}. ` +
      `Choose one, as with ${step}.`,
  );
}

/** Not where something is written, nor where another machine reads. */
export function mayGuess({ source, metadata }: LoadedPipeline): boolean {
  if (source.mayWrite) return false;
  return !source.runConfig || readRunConfiguration(metadata.fork(), source.runConfig).engine === "Local";
}

/** What a search that was made before would lead to now. */
export function searchAgain(written: string, pipeline: LoadedPipeline): readonly string[] {
  const path = unguessedPath(written, pipeline.source.workingFolder, pipeline.variables) ?? written;
  return existsSync(path) ? [path] : bestMatches({ written, path }, pipeline).matches;
}

/** Those with the longest tail in common, which is `tail` names long. It is absent for a path of this machine. */
export function bestMatches(
  { written, path }: PathSearch,
  pipeline: LoadedPipeline,
): { matches: string[]; tail?: number } {
  const home = homeOf(pipeline);
  const isRelative = !isOnForeignDrive(path) && !isAbsolute(written) && !written.startsWith("~");
  const steps = (isRelative ? posix.normalize(written) : path)
    .split(/[\\/]/)
    .filter((step) => !/^\.{0,2}$/.test(step));
  if (!isOnForeignDrive(path) && isWithin(path, home)) {
    const matches = inAnyCase(home, relative(home, path).split(sep));
    if (matches.length > 0 || !isRelative) return { matches };
  }
  // A file that a folder of this machine lacks is missing, not elsewhere. Every machine has such as /tmp.
  const isOfHere = isAbsolute(path) && !isRelative && steps.length > 2 && existsSync(dirname(path));
  if (steps.length === 0 || isOfHere) return { matches: [] };
  const { byName, isComplete } = projectFiles(pipeline);
  const named = (isComplete && byName.get(folded(steps[steps.length - 1]))) || [];
  const scored = named.flatMap((match) => {
    const own = relative(dirname(home), match).split(sep);
    const [tail, exact] = [commonTail(own, steps, folded), commonTail(own, steps, String)];
    // A relative path has no part that is only its machine's.
    return isRelative && tail < steps.length ? [] : { match, tail, score: tail + (exact === tail ? 0.5 : 0) };
  });
  const most = scored.reduce((best, { score }) => Math.max(best, score), 0);
  const best = scored.filter(({ score }) => score === most);
  return { matches: best.map(({ match }) => match).sort(), tail: best[0]?.tail ?? 0 };
}

function inAnyCase(folder: string, [step, ...rest]: readonly string[]): string[] {
  if (step === undefined) return [folder];
  return entriesOf(folder)
    .filter(({ name }) => folded(name) === folded(step))
    .flatMap(({ name }) => inAnyCase(join(folder, name), rest))
    .sort();
}

function commonTail(a: readonly string[], b: readonly string[], form: (step: string) => string): number {
  const most = Math.min(a.length, b.length);
  let count = 0;
  while (count < most && form(a[a.length - 1 - count]) === form(b[b.length - 1 - count])) count++;
  return count;
}

/** The option `paths` that would lead a path to what was `found`, or else to a folder of the user's choice. */
export function mappingFor(written: string, to?: { found: string; tail?: number; from: string }): string {
  const pair = (from: string, target: string): string => option("paths", { [from]: target });
  const steps = written.replace(/\/+$/, "").split("/");
  if (!to) return pair(steps.slice(0, -1).join("/") || written, "FOLDER");
  // What is kept of the path must fit in letter case too.
  const kept = Math.min(commonTail(to.found.split(sep), steps, String), to.tail ?? 0, steps.length - 2);
  const target = resolve(to.found, ...Array<string>(Math.max(kept, 0)).fill(".."));
  return pair(steps.slice(0, steps.length - Math.max(kept, 0)).join("/"), portablePath(to.from, target));
}

/** The way from a folder to a path, with "/" on every system, as notebooks and code have it. */
export function portablePath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/") || ".";
}
