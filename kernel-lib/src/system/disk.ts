// Node's file functions, for the files that pipelines and workflows name. In a sandbox they reach its overlay.
import * as fs from "node:fs";
import * as promised from "node:fs/promises";
import { Ambient } from "./ambient";

export { constants } from "node:fs";
export type { FileHandle } from "node:fs/promises";

/** What becomes of that which a file holds. With "none" it must not be there yet. */
export type Content = "kept" | "replaced" | "none";

/** What stands in for the file system. Paths are absolute, and errors are as Node's. */
export interface Disk {
  /** Where to read a file, or to ask for the status of a folder. It is not there if the file is not. */
  source(path: string): string;
  /** Where to write a file. */
  target(path: string, content: Content): string;
  /** Like `source`, for a program that finds what lies in a folder, or the files `beside` one, by itself. */
  gathered(path: string, beside: readonly string[]): string;
  /** Like `target`, for a database. `copy` makes a whole one, with what its log holds. */
  database(path: string, copy: (from: string, to: string) => Promise<void>): Promise<string>;
  namesIn(folder: string): string[];
  /** With those above it. */
  makeFolder(path: string): void;
  /** With all that is in it. */
  remove(path: string): void;
  move(from: string, to: string): void;
  /** A message with the paths of private files, as it would be with the real ones. */
  withRealPaths(text: string): string;
}

export const sandboxDisk = new Ambient<Disk>();

/** For a library that opens the file by itself. */
export function sourceOf(path: string): string {
  return sandboxDisk.value?.source(path) ?? path;
}

/** For a library that writes the file by itself. */
export function targetOf(path: string, content: Content = "replaced"): string {
  return sandboxDisk.value?.target(path, content) ?? path;
}

export function existsSync(path: string): boolean {
  return fs.existsSync(sourceOf(path));
}

export function statSync(path: string): fs.Stats;
export function statSync(path: string, options: { throwIfNoEntry: false }): fs.Stats | undefined;
export function statSync(path: string, options?: { throwIfNoEntry: false }): fs.Stats | undefined {
  return fs.statSync(sourceOf(path), options);
}

export async function stat(path: string): Promise<fs.Stats> {
  return promised.stat(sourceOf(path));
}

export async function access(path: string, mode?: number): Promise<void> {
  return promised.access(sourceOf(path), mode);
}

export function realpathSync(path: string): string {
  return fs.realpathSync(sourceOf(path));
}

/** In a sandbox, only for telling whether two paths lead to the same place. */
export async function realpath(path: string): Promise<string> {
  return promised.realpath(sourceOf(path));
}

export function readdirSync(folder: string): string[] {
  return sandboxDisk.value?.namesIn(folder) ?? fs.readdirSync(folder);
}

export async function readdir(folder: string): Promise<string[]> {
  return sandboxDisk.value?.namesIn(folder) ?? promised.readdir(folder);
}

export function readFileSync(path: string): Buffer {
  return fs.readFileSync(sourceOf(path));
}

export async function readFile(path: string): Promise<Buffer> {
  return promised.readFile(sourceOf(path));
}

export function createReadStream(
  path: string,
  options?: { start?: number; end?: number; highWaterMark?: number },
): fs.ReadStream {
  return fs.createReadStream(sourceOf(path), options);
}

export async function open(path: string, flags = "r"): Promise<promised.FileHandle> {
  const content = flags.includes("x") ? "none" : flags.startsWith("w") ? "replaced" : "kept";
  return promised.open(flags === "r" ? sourceOf(path) : targetOf(path, content), flags);
}

export function createWriteStream(path: string, options?: { mode?: number }): fs.WriteStream {
  return fs.createWriteStream(targetOf(path), options);
}

export async function writeFile(path: string, content: string | Uint8Array): Promise<void> {
  return promised.writeFile(targetOf(path), content);
}

export async function copyFile(from: string, to: string): Promise<void> {
  const source = sourceOf(from);
  // Node would remove the target before it fails.
  if ((await promised.stat(source)).isDirectory()) await promised.readFile(source);
  return promised.copyFile(source, targetOf(to, sourceOf(to) === source ? "kept" : "replaced"));
}

export async function chmod(path: string, mode: number): Promise<void> {
  return promised.chmod(targetOf(path, "kept"), mode);
}

/** With the folders above it. One that exists is no fault. */
export async function makeFolder(path: string): Promise<void> {
  const disk = sandboxDisk.value;
  await (disk ? disk.makeFolder(path) : promised.mkdir(path, { recursive: true }));
}

/** A file, a link, or a folder with all that is in it. One that is not there is no fault. */
export async function remove(path: string): Promise<void> {
  const disk = sandboxDisk.value;
  await (disk ? disk.remove(path) : promised.rm(path, { recursive: true, force: true }));
}

/** A file or a folder, also to another disk. It replaces a file, or an empty folder. */
export async function move(from: string, to: string): Promise<void> {
  const disk = sandboxDisk.value;
  if (disk) return disk.move(from, to);
  await promised.rename(from, to).catch(async (error: NodeJS.ErrnoException) => {
    if (error.code !== "EXDEV") throw error;
    await promised.cp(from, to, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    await promised.rm(from, { recursive: true });
  });
}
