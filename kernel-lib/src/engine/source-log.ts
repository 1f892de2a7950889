import { Refusal } from "../errors";
import type { PipelineSource } from "../pipeline/load";
import type { PathSearch } from "../pipeline/paths";
import type { Location } from "../pipeline/source-paths";
import { isUri } from "../pipeline/uris";
import { allowingWrite, inputFor } from "../protocol/next-step";
import { fileStamp } from "../system/file-stamp";
import type { Difference } from "../values/differences";
import type { Field } from "../values/field";
import type { Usage } from "./engine";
import { type HeldChange, NeedsSandbox, notRehearsed, REHEARSED_SOURCE, rehearsing } from "./rehearsing";
import { asSearched, changesFile, outermostSource } from "./resources";
import type { FileDetail, Resource, Variation } from "./transform";
import type { UsersWord } from "./trust";

/** What the transforms of one pipeline read and would have changed, for the children that start later. */
export interface Ledger {
  readonly heldChanges: HeldChange[];
  readonly readers: { readonly name: string; readonly sources: readonly Resource[] }[];
}

/** The sources of one copy of a transform: those that it declares, and the files that its rows name. */
export class SourceLog {
  readonly files = new Map<string, Usage["files"][number]>();
  readonly others = new Set<string>();
  /** The paths that it has resolved since it started, also to write them. */
  named?: Set<string>;
  readonly differences = new Set<Difference>();
  /** What lazy conversion did, by field. */
  readonly lazyEffects = new Map<Field, string>();
  /** By the path as it is written. */
  readonly searches = new Map<string, PathSearch>();
  /** For the pipelines that it starts as it runs. */
  usersWord?: UsersWord;
  foundNoFile = false;
  hasUris = false;
  usesWorkingFolder = false;
  centuryHoldsUntil = Infinity;
  declared: readonly Resource[] = [];
  ledger: Ledger = { heldChanges: [], readers: [] };
  /** Of the runs of its child. */
  readonly fileDetails: FileDetail[] = [];
  variation?: Variation;
  /** Set once paths count as read. */
  private heldChanges?: readonly HeldChange[];

  constructor({ files, others }: NonNullable<PipelineSource["calledAfter"]> = { files: [], others: [] }) {
    for (const path of files) this.files.set(path, { path, stamp: fileStamp(path), fromRows: true });
    for (const other of others) this.others.add(other);
  }

  /** Without `heldChanges` the transform is a writer, and the paths that it resolves are no sources. */
  start(declared: readonly Resource[], heldChanges: readonly HeldChange[] | undefined): void {
    for (const resource of declared) {
      const { name } = resource;
      if (resource.kind !== "file") {
        if (resource.kind === "service" || resource.file === undefined) this.others.add(name);
      } else if (!resource.matches)
        this.files.set(name, { path: name, stamp: fileStamp(name), fromRows: false });
    }
    this.declared = declared;
    this.named = new Set();
    this.heldChanges = heldChanges;
  }

  /** Every path that the transform resolves passes through here. */
  resolved({ path, search }: Omit<Location, "isMoved">, isRelative: () => boolean): void {
    if (search) this.searches.set(search.written, search);
    this.hasUris ||= isUri(path);
    this.named?.add(path);
    const source = outermostSource({ kind: "file", name: path });
    if (source.kind === "file") this.logFile(source.name, search ? [search] : [], isRelative);
    // Rows may name thousands of files on one server.
    else if (this.heldChanges && !this.others.has(source.name))
      this.others.add(source.name.replace(/^([^:]+:\/+[^/]*).*/s, "$1"));
  }

  private logFile(path: string, searches: readonly PathSearch[], isRelative: () => boolean): void {
    if (!this.heldChanges || this.files.has(path)) return;
    this.usesWorkingFolder ||= isRelative();
    const writer = this.heldChanges.find(({ resource }) =>
      asSearched(resource, searches).some((change) => changesFile(change, path)),
    )?.writer;
    if (writer && rehearsing.value?.isWhole) throw new Refusal(notRehearsed(writer, `this reads ${path}`));
    if (writer) {
      throw new NeedsSandbox(
        `It reads ${path}, which the held "${writer}" would have changed. ` +
          `To read the file as it is, give that writer's rows with ${inputFor(writer)}. ${allowingWrite(writer)}`,
        [writer],
      );
    }
    if (rehearsing.value) this.others.add(REHEARSED_SOURCE);
    this.files.set(path, { path, stamp: fileStamp(path), fromRows: true });
  }
}
