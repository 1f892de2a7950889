import { accessSync, constants, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, normalize, sep } from "node:path";
import type { Usage } from "../engine/engine";
import type { FileDetail } from "../engine/transform";
import { succeeds } from "../errors";
import { hopUri, replaceFolder } from "../pipeline/paths";
import { fileStamp, isSettled, NOT_A_PLAIN_FILE } from "../system/file-stamp";
import type { Digester } from "./digester";
import { digestOf, type FilePrint, NOT_READ, WAS_ABSENT } from "./manifest";
import { sha256OfFile } from "./parts";

export const HOME = "<project>";

const DETAILS: Record<FileDetail, { of(path: string, stamp: string): unknown; change: string }> = {
  path: { of: (path) => path, change: "lies elsewhere" },
  time: { of: (_, stamp) => stamp.split(" ")[1], change: "has another time" },
  access: {
    of: (path) => [constants.R_OK, constants.W_OK].map((mode) => succeeds(() => accessSync(path, mode))),
    change: "has other permissions",
  },
};

/** By path, so that each inspection need not read a file again that was saved with the same content. */
const knownHashes = new Map<string, { stamp: string; sha256: string }>();

/** Phrases on how a transform's sources differ from the recorded ones. */
export interface SourceFindings {
  readonly changed: string[];
  readonly absent: string[];
  /** The content is the same, and what differs would differ on any other machine too. */
  readonly relocated: string[];
}

/** Prints the files that transforms read, and compares such prints with the files as they are now. */
export class SourceFiles {
  /** False for the prints of a sample, which must not wait for all of a large file to be read. */
  readsContent = true;
  private readonly hashes = new Map<string, Promise<string>>();

  constructor(
    private readonly home: string,
    private readonly digester: Digester,
    private readonly mask: (text: string) => string,
  ) {}

  async print({ files, fileDetails }: Usage, signal?: AbortSignal): Promise<FilePrint[]> {
    const prints: FilePrint[] = [];
    for (const { path, stamp, fromRows } of files) {
      // The settings list their own files again, but only the print knows that a row asked for this one.
      if (stamp === undefined && !fromRows) continue;
      const portable = portablePath(path, this.home);
      const masked = this.mask(portable);
      const print: FilePrint = {
        path: masked,
        ...(masked !== portable && { sealedPath: this.digester.seal(portable) }),
        sha256: WAS_ABSENT,
        ...(fromRows && { fromRows }),
      };
      prints.push(print);
      if (stamp === undefined) continue;
      if (!this.readsContent) {
        Object.assign(print, { stamp, sha256: NOT_READ });
        continue;
      }
      const isSteady = (): boolean => stamp !== NOT_A_PLAIN_FILE && fileStamp(path) === stamp;
      if (isSettled(stamp)) print.stamp = stamp;
      // A path that came from a row does not move with the project, so the path itself counts.
      for (const detail of new Set<FileDetail>([...fileDetails, ...(fromRows ? (["path"] as const) : [])])) {
        const fact = { value: DETAILS[detail].of(path, stamp), mayBeSecret: this.mask(path) !== path };
        print.details = { ...print.details, [detail]: this.digester.of(fact) };
      }
      const sha256 = isSteady() ? await this.contentOf(path, stamp, signal) : null;
      print.sha256 = isSteady() ? sha256 : null;
    }
    return prints;
  }

  /** Files are paired by name and compared by content. Where they lie counts only among their details. */
  async compare(
    prints: readonly FilePrint[],
    declared: readonly string[],
    reader: string,
    signal?: AbortSignal,
  ): Promise<SourceFindings> {
    const findings: SourceFindings = { changed: [], absent: [], relocated: [] };
    const describe = (path: string): string =>
      `the file ${basename(this.mask(path))}, which ${reader} reads,`;
    const known = prints.map((print) => {
      const unsealed = print.sealedPath && this.digester.unseal(print.sealedPath);
      if (print.sealedPath && !unsealed)
        findings.relocated.push(`${describe(print.path)} was recorded with another cache folder's key`);
      return { ...print, path: normalize((unsealed ?? print.path).replace(HOME, () => this.home)) };
    });
    const namedByRows = known.filter(({ fromRows }) => fromRows).map(({ path }) => path);
    const present = [...new Set([...declared, ...namedByRows])].flatMap((path, position) => {
      const stamp = fileStamp(path);
      return stamp === undefined ? [] : [{ path, stamp, position }];
    });
    const recorded = known.filter(({ sha256 }) => sha256 !== WAS_ABSENT);
    if (present.length === 0) {
      for (const { path } of recorded) findings.absent.push(`${describe(path)} is absent`);
      return findings;
    }

    const unpaired = new Map<string, typeof present>();
    for (const file of present)
      unpaired.set(basename(file.path), [...(unpaired.get(basename(file.path)) ?? []), file]);
    const positions: number[] = [];
    for (const { path, sha256, stamp, details = {}, fromRows } of recorded) {
      const file = unpaired.get(basename(path))?.shift();
      if (!file) findings.changed.push(`${describe(path)} is gone`);
      else if (sha256 === null || file.stamp === NOT_A_PLAIN_FILE) {
        findings.changed.push(`${describe(path)} did not stay the same while it was recorded`);
      } else if (file.stamp !== stamp && !(await this.hasContent(file, sha256, stamp, signal))) {
        findings.changed.push(`${describe(path)} changed`);
      } else {
        if (!fromRows) positions.push(file.position);
        for (const [detail, digest] of Object.entries(details)) {
          const { of, change } = DETAILS[detail as FileDetail];
          if (!this.digester.matches(digest, { value: of(file.path, file.stamp) }))
            findings.relocated.push(`${describe(path)} ${change}`);
        }
      }
    }
    for (const { path } of [...unpaired.values()].flat()) findings.changed.push(`${describe(path)} is new`);
    if (positions.some((position, index) => position < positions[index - 1]))
      findings.changed.push(`the files that ${reader} reads come in another order`);
    return findings;
  }

  private async hasContent(
    { path, stamp }: { path: string; stamp: string },
    sha256: string,
    recordedStamp: string | undefined,
    signal?: AbortSignal,
  ): Promise<boolean> {
    const hasOtherSize = recordedStamp !== undefined && parseInt(recordedStamp) !== parseInt(stamp);
    if (sha256 === NOT_READ || (hasOtherSize && statSync(path).isFile())) return false;
    return (await this.contentOf(path, stamp, signal)) === sha256;
  }

  /** Of a file's bytes, or a folder's names. It is read once per stamp, however many transforms and caches ask. */
  private contentOf(path: string, stamp: string, signal?: AbortSignal): Promise<string> {
    const key = `${stamp} ${path}`;
    const known = knownHashes.get(path);
    if (known?.stamp === stamp) return Promise.resolve(known.sha256);
    const mayRemember = isSettled(stamp);
    const hash =
      this.hashes.get(key) ??
      (statSync(path).isDirectory()
        ? readdir(path).then((names) => digestOf(names.sort()))
        : sha256OfFile(path, signal));
    this.hashes.set(key, hash);
    return hash.then((sha256) => {
      if (mayRemember && fileStamp(path) === stamp) knownHashes.set(path, { stamp, sha256 });
      return sha256;
    });
  }
}

/** A path in the project, as it reads wherever the project lies and on any system. */
export function portablePath(text: string, home: string, separator: string = sep): string {
  const portable = replaceFolder(replaceFolder(text, hopUri(home), HOME), home, HOME);
  return portable === text ? text : portable.replaceAll(separator, "/");
}
