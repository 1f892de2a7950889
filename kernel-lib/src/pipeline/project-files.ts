import { type Dirent, readdirSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { attempt } from "../errors";
import { homeOf, type LoadedPipeline } from "./load";
import { isCommonFolder } from "./paths";
import type { Project } from "./project";

/** Listing more would take seconds. */
export const MOST_PROJECT_FILES = 200_000;
/** Tools keep their own files there, often copies of the user's. */
const TOOL_FOLDER = /^(\..*|node_modules|__pycache__|site-packages)$/;

export interface ProjectFiles {
  /** Files and folders, the project's own included, by their `folded` names. */
  readonly byName: ReadonlyMap<string, readonly string[]>;
  readonly isComplete: boolean;
}

/** By the project's folder. */
export type Listings = Map<string, ProjectFiles>;

/** Once per loading, so that a run and its fingerprint see the same files. */
const listed = new WeakMap<Project, Listings>();

export function projectFiles(pipeline: LoadedPipeline): ProjectFiles {
  const [home, listings] = [
    homeOf(pipeline),
    listed.get(pipeline.project) ?? new Map<string, ProjectFiles>(),
  ];
  const files = listings.get(home) ?? list(home);
  listed.set(pipeline.project, listings.set(home, files));
  return files;
}

/** For one look at many pipelines, whose project is then listed once. */
export function withListings<Loaded extends LoadedPipeline>(pipeline: Loaded, listings: Listings): Loaded {
  listed.set(pipeline.project, listings);
  return pipeline;
}

/** As Windows and macOS compare names. */
export function folded(name: string): string {
  return name.normalize().toLowerCase();
}

function list(home: string): ProjectFiles {
  const byName = new Map([[folded(basename(home)), [home]]]);
  // A pipeline that lies loose in the user's home does not make all of that its project.
  const descends = !isCommonFolder(home);
  const folders = [home];
  let count = 0;
  for (const folder of folders) {
    const prefix = join(folder, sep);
    for (const entry of entriesOf(folder)) {
      if (++count > MOST_PROJECT_FILES) return { byName, isComplete: false };
      const [path, name] = [prefix + entry.name, folded(entry.name)];
      if (!byName.get(name)?.push(path)) byName.set(name, [path]);
      if (descends && entry.isDirectory() && !TOOL_FOLDER.test(entry.name)) folders.push(path);
    }
  }
  return { byName, isComplete: true };
}

export function entriesOf(folder: string): Dirent[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}
