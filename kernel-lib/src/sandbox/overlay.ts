import * as fs from "node:fs";
import { basename, dirname, join, parse, posix, relative, resolve, sep } from "node:path";
import { attempt, Refusal } from "../errors";
import { isWithin } from "../pipeline/paths";
import { isUri, parseUri, uriText } from "../pipeline/uris";
import type { Content, Disk } from "../system/disk";
import type { Sightings } from "./sightings";

const MOST_LINKS = 40;

export interface OverlayOptions {
  /** Holds the private files, below the paths that they stand for. */
  readonly folder: string;
  /** The real files and folders that count as deleted, with all that is in them. It adds to these. */
  readonly hidden: Set<string>;
  /** The links that were moved, by their places. None is ever made on disk, where a write could follow it. */
  readonly links: Map<string, string>;
  readonly sightings: Sightings;
  /** For the product's own files, which are written for real. */
  isOwn(path: string): boolean;
  /** Fails if the sandbox has no room for a copy of that file. */
  reserve(bytes: number, path: string): void;
  /** Where to keep a database as it was before the first write, if that is wanted. */
  originalOf(place: string): string | undefined;
}

/** A file that was written, copied or deleted. Either side is absent if there is no such file. */
export interface TouchedFile {
  readonly path: string;
  readonly before?: string;
  readonly after?: string;
}

/**
 * Private files that lie over the real ones. A _place_ is a path without links, so each file has one. Of a real
 * file it only ever reads. It needs no right to write one, as a rehearsal needs none on a server.
 */
export class Overlay implements Disk {
  private readonly copying = new Map<string, Promise<void>>();

  constructor(private readonly options: OverlayOptions) {}

  source(path: string): string {
    if (!this.covers(path)) return path;
    const place = this.placeOf(path);
    const own = this.privatePath(place);
    const stats = statsOf(own);
    // A folder that was only made to hold private files has the real one's times.
    const isPrivate = stats && (!stats.isDirectory() || !this.realStats(place));
    if (isPrivate || this.isHidden(place)) return own;
    return this.options.links.size > 0 && !isUri(place) ? place : path;
  }

  target(path: string, content: Content): string {
    if (this.options.isOwn(path)) return path;
    if (content === "none" && this.kindAt(this.placeOf(path, "link itself"))) throw fault("EEXIST", path);
    const place = this.placeOf(path);
    if (this.statsAt(place)?.isDirectory()) throw fault("EISDIR", path);
    if (isUri(place) && content === "kept")
      throw new Refusal(`${path} is in a bucket, where nothing can be appended.`);
    const own = this.prepared(place, path);
    if (content === "kept") this.copyUp(place);
    const mode = statsOf(own)?.mode;
    if (mode !== undefined && !(mode & 0o200)) fs.chmodSync(own, mode | 0o200);
    return own;
  }

  gathered(path: string, beside: readonly string[]): string {
    if (!this.covers(path)) return path;
    const places = [path, ...beside].map((each) => this.placeOf(each));
    if (!places.some((place) => this.isTouched(place))) return path;
    for (const place of places) this.copyUp(place);
    this.requireNoLinks(places[0]);
    return this.privatePath(places[0]);
  }

  async database(path: string, copy: (from: string, to: string) => Promise<void>): Promise<string> {
    if (this.options.isOwn(path)) return path;
    const place = this.placeOf(path);
    const own = this.prepared(place, path);
    const real = this.realStats(place);
    if (!this.copying.has(place) && real && !statsOf(own)) {
      const original = this.options.originalOf(place);
      this.options.reserve(real.size * (original ? 2 : 1), path);
      const draft = join(this.options.folder, "..", `copy-${this.copying.size}-${Date.now()}`);
      const copyWhole = async (): Promise<void> => {
        await copy(place, draft);
        if (original) await fs.promises.copyFile(draft, original, fs.constants.COPYFILE_FICLONE);
        fs.renameSync(draft, own);
      };
      this.copying.set(
        place,
        copyWhole().finally(() => this.copying.delete(place)),
      );
    }
    await this.copying.get(place);
    return this.target(path, "replaced");
  }

  namesIn(folder: string): string[] {
    if (this.options.isOwn(folder)) return fs.readdirSync(folder);
    const place = this.placeOf(folder);
    const stats = this.statsAt(place);
    if (!stats?.isDirectory()) throw fault(stats ? "ENOTDIR" : "ENOENT", folder);
    const own = attempt(() => fs.readdirSync(this.privatePath(place))) ?? [];
    const real = this.realStats(place)?.isDirectory() ? this.options.sightings.list(place) : [];
    const links = [...this.options.links.keys()].flatMap((link) =>
      dirname(link) === place ? basename(link) : [],
    );
    return [
      ...new Set([...own, ...links, ...real.filter((name) => !this.isHidden(join(place, name)))]),
    ].sort();
  }

  makeFolder(path: string): void {
    if (this.options.isOwn(path)) return void fs.mkdirSync(path, { recursive: true });
    const isLink = (step: string): boolean => this.linkAt(this.placeOf(step, "link itself")) !== undefined;
    const place = this.placeOf(path);
    const nearest = (isUri(path) ? [] : lineOf(path)).find(
      (step) => this.statsAt(this.placeOf(step)) ?? isLink(step),
    );
    if (nearest && !this.statsAt(this.placeOf(nearest))?.isDirectory())
      throw fault(nearest === path ? "EEXIST" : "ENOTDIR", path);
    fs.mkdirSync(this.privatePath(place), { recursive: true });
  }

  remove(path: string): void {
    const { isOwn, hidden, links } = this.options;
    if (isOwn(path)) return fs.rmSync(path, { recursive: true, force: true });
    const place = this.placeOf(path, "link itself");
    if (this.statsAt(place)) fs.rmSync(this.privatePath(place), { recursive: true, force: true });
    for (const link of links.keys()) if (isWithin(link, place)) links.delete(link);
    if (attempt(() => fs.lstatSync(place))) hidden.add(place);
  }

  move(from: string, to: string): void {
    const { isOwn, links } = this.options;
    const [start, end] = [from, to].map((path) => (isOwn(path) ? path : this.placeOf(path, "link itself")));
    const [moved, replaced] = [start, end].map((place) => this.kindAt(place));
    if (!moved) throw fault("ENOENT", from);
    if (start === end) return;
    if (isWithin(end, start)) throw fault("EINVAL", to);
    if (replaced && (replaced === "folder") !== (moved === "folder"))
      throw fault(moved === "folder" ? "ENOTDIR" : "EISDIR", to);
    if (replaced === "folder" && this.namesIn(to).length > 0) throw fault("ENOTEMPTY", to);
    const destination = isOwn(to) ? to : this.prepared(end, to);
    if (!isOwn(from)) this.copyUp(start);
    const carried = [...links].filter(([link]) => isWithin(link, start));
    this.remove(end);
    if (moved !== "link") fs.renameSync(isOwn(from) ? from : this.privatePath(start), destination);
    this.remove(start);
    for (const [link, target] of carried) links.set(end + link.slice(start.length), target);
  }

  /** The private copy of a file or a folder, for a program that may touch no other. */
  copyOf(path: string, purpose?: "to be written"): string {
    const place = this.placeOf(path);
    if (purpose) this.prepared(place, path);
    this.copyUp(place);
    this.requireNoLinks(place);
    return this.privatePath(place);
  }

  /** Not all of them differ from what they were. */
  touchedFiles(): TouchedFile[] {
    const { folder, hidden } = this.options;
    const written = fs.readdirSync(folder).flatMap((root) => filesBelow(join(folder, root)));
    const deleted = [...hidden].flatMap((place) => filesBelow(place));
    const places = new Set([...written.map((own) => this.placeBehind(own)), ...deleted]);
    const ifFile = (path: string): string | undefined => (statsOf(path)?.isFile() ? path : undefined);
    return [...places].sort().map((path) => ({
      path,
      before: ifFile(path),
      after: ifFile(this.privatePath(path)),
    }));
  }

  /** Only the topmost of each. */
  touchedFolders(): { created: string[]; deleted: string[] } {
    const { folder, hidden } = this.options;
    const isFolder = (path: string): boolean => statsOf(path)?.isDirectory() === true;
    const newBelow = (own: string): string[] => {
      const place = this.placeBehind(own);
      if (!isFolder(own) || isUri(place)) return [];
      return isFolder(place) ? fs.readdirSync(own).flatMap((name) => newBelow(join(own, name))) : [place];
    };
    return {
      created: fs.readdirSync(folder).flatMap((root) => newBelow(join(folder, root))),
      deleted: [...hidden].filter((place) => isFolder(place) && !isFolder(this.privatePath(place))),
    };
  }

  withRealPaths(text: string): string {
    const [first, ...rest] = text.split(this.options.folder + sep);
    const real = rest.map((part) => part.replace(/^([\da-f]+)[\\/]?/, (_, root: string) => fromHex(root)));
    return first + real.join("");
  }

  /** Of the files that have a URI, only those in a bucket can be written. */
  private covers(path: string): boolean {
    return !this.options.isOwn(path) && (!isUri(path) || parseUri(path)?.kind === "s3");
  }

  private placeOf(path: string, last?: "link itself"): string {
    const uri = parseUri(path);
    if (uri && uri.kind !== "s3") throw fault("EROFS", path);
    if (uri) return uriText({ ...uri, key: posix.resolve("/", uri.key).slice(1) });
    const whole = resolve(path);
    const place = last ? join(this.followed(dirname(whole)), basename(whole)) : this.followed(whole);
    for (const seen of [whole, place]) this.options.sightings.see(seen);
    return place;
  }

  private followed(path: string, links = 0): string {
    if (dirname(path) === path) return path;
    const place = join(this.followed(dirname(path), links), basename(path));
    const target = this.linkAt(place);
    if (target === undefined) {
      // Other systems take a name in any letter case.
      return process.platform !== "linux" && this.realStats(place) ? fs.realpathSync.native(place) : place;
    }
    if (links === MOST_LINKS) throw fault("ELOOP", path);
    return this.followed(resolve(dirname(place), target), links + 1);
  }

  private linkAt(place: string): string | undefined {
    const isReal = attempt(() => fs.lstatSync(place, { throwIfNoEntry: false }))?.isSymbolicLink();
    return (
      this.options.links.get(place) ?? (isReal && !this.isHidden(place) ? fs.readlinkSync(place) : undefined)
    );
  }

  private kindAt(place: string): "file" | "folder" | "link" | undefined {
    if (this.linkAt(place) !== undefined) return "link";
    const stats = this.options.isOwn(place) ? statsOf(place) : this.statsAt(place);
    return stats && (stats.isDirectory() ? "folder" : "file");
  }

  private privatePath(place: string): string {
    const root = isUri(place) ? place.slice(0, place.indexOf(":///") + 4) : parse(place).root;
    const own = join(this.options.folder, Buffer.from(root).toString("hex"), place.slice(root.length));
    if (!isWithin(own, this.options.folder)) throw fault("EINVAL", place);
    return own;
  }

  private placeBehind(own: string): string {
    const [root, ...steps] = relative(this.options.folder, own).split(sep);
    return fromHex(root) + steps.join(isUri(fromHex(root)) ? "/" : sep);
  }

  private isHidden(place: string): boolean {
    const { hidden } = this.options;
    return hidden.size > 0 && lineOf(place).some((above) => hidden.has(above));
  }

  private isTouched(place: string): boolean {
    if (this.isHidden(place) || statsOf(this.privatePath(place))) return true;
    return [...this.options.hidden].some((deleted) => isWithin(deleted, place));
  }

  private realStats(place: string): fs.Stats | undefined {
    return isUri(place) || this.isHidden(place) ? undefined : statsOf(place);
  }

  private statsAt(place: string): fs.Stats | undefined {
    return statsOf(this.privatePath(place)) ?? this.realStats(place);
  }

  /** The private path, with its folder made. A bucket needs no folders. */
  private prepared(place: string, path: string): string {
    const folder = this.statsAt(dirname(place));
    if (!isUri(place) && !folder?.isDirectory()) throw fault(folder ? "ENOTDIR" : "ENOENT", path);
    const own = this.privatePath(place);
    fs.mkdirSync(dirname(own), { recursive: true });
    return own;
  }

  /** Gives a file, or all in a folder, a private copy. */
  private copyUp(place: string): void {
    const { links, sightings } = this.options;
    const target = this.linkAt(place);
    if (target !== undefined) return void links.set(place, target);
    const own = this.privatePath(place);
    const real = this.realStats(place);
    if (real?.isDirectory()) {
      fs.mkdirSync(own, { recursive: true });
      for (const name of sightings.list(place)) this.copyUp(join(place, name));
    } else if (real?.isFile() && !statsOf(own)) {
      sightings.see(place);
      this.options.reserve(real.size, place);
      fs.mkdirSync(dirname(own), { recursive: true });
      fs.copyFileSync(place, own, fs.constants.COPYFILE_FICLONE);
      fs.utimesSync(own, real.atimeMs / 1000, real.mtimeMs / 1000);
    }
  }

  /** A program that looks into a private folder by itself would miss a link. */
  private requireNoLinks(place: string): void {
    const link = [...this.options.links.keys()].find((each) => isWithin(each, place));
    if (link) throw new Refusal(`A rehearsal cannot follow the link ${link} here.`);
  }
}

function statsOf(path: string): fs.Stats | undefined {
  return attempt(() => fs.statSync(path, { throwIfNoEntry: false }));
}

/** The place, and the folders above it. */
function lineOf(place: string): string[] {
  return dirname(place) === place ? [place] : [place, ...lineOf(dirname(place))];
}

/** It follows no link. */
function filesBelow(path: string): string[] {
  if (!attempt(() => fs.lstatSync(path))?.isDirectory()) return [path];
  return fs.readdirSync(path).flatMap((name) => filesBelow(join(path, name)));
}

function fromHex(text: string): string {
  return Buffer.from(text, "hex").toString();
}

function fault(code: string, path: string): NodeJS.ErrnoException {
  return Object.assign(new Error(`${code}: ${path}`), { code, path, syscall: "open" });
}
