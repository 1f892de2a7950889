import { mkdirSync, readdirSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { type HeldChange, type Rehearsing, rehearsing, type RejectedRow } from "../engine/rehearsing";
import type { Resource } from "../engine/transform";
import { Refusal } from "../errors";
import { type PrivateCopies, privateCopies } from "../formats/database/database";
import type { Connection, OpenOptions, Session } from "../formats/database/dialect";
import { isWithin } from "../pipeline/paths";
import { bytesLabel } from "../protocol/labels";
import type { CacheSettings } from "../store/cache-settings";
import { digestOf } from "../store/manifest";
import { shelfOf } from "../store/shelved-sandboxes";
import { sandboxDisk } from "../system/disk";
import { folderBytes, PRIVATE_FOLDER } from "../system/private-folder";
import { RowQueue } from "../system/row-queue";
import type { Field } from "../values/field";
import { FileDatabases } from "./file-databases";
import { Overlay } from "./overlay";
import type { ServerCopy } from "./server-copy";
import { openServerCopy } from "./server/index";
import { type SavedSightings, Sightings } from "./sightings";

const SHOWN_COPY_BYTES = 10_000_000;
/** Copying reports more often than this, and says nothing when it ends. */
const TOLD_MILLISECONDS = 2000;

export interface SandboxSettings {
  readonly cache: CacheSettings;
  /** What the budget leaves for this sandbox. */
  readonly roomBytes: number;
  readonly signal: AbortSignal;
  readonly reportsChanges: boolean;
  /** The empty database that stands in for one on a server, if the user has named one. */
  scratchFor(connection: Connection): Connection | undefined;
  progress(text: string): void;
}

/** What a sandbox knows besides the files in its folder. */
export interface SandboxState {
  readonly hasWritten: boolean;
  readonly hidden: string[];
  readonly links: [string, string][];
  readonly sightings: SavedSightings;
  readonly unrehearsed: string[];
  readonly remarks: string[];
  readonly heldChanges: HeldChange[];
}

export interface Rejections {
  readonly transform: string;
  readonly fields: readonly Field[];
  /** Each with its cause at the end. */
  readonly rows: RowQueue;
}

/** Private copies of all that a job writes. Whatever runs `during` it reads and writes those. */
export class Sandbox implements Rehearsing, PrivateCopies {
  isWhole = true;
  isKept = false;
  isSteady = true;
  probes = false;
  /** Something was written after a probe, and may have got other keys than in a run. */
  isSkewed = false;
  /** How many real files it has copied. */
  copies = 0;
  readonly overlay: Overlay;
  readonly databases: FileDatabases;
  /** By the identity of their connections. */
  readonly servers = new Map<string, { connection: Connection; copy: Promise<ServerCopy> }>();
  readonly heldChanges: HeldChange[];
  /** What the writers have declared. */
  readonly targets = new Map<string, Resource>();
  readonly rejections = new Map<string, Rejections>();
  readonly unrehearsed: Set<string>;
  readonly remarks: Set<string>;
  readonly sightings: Sightings;
  private readonly hidden: Set<string>;
  private readonly links: Map<string, string>;
  private hasWritten: boolean;
  private hasProbed = false;
  private bytes = 0;
  private told = { text: "", at: 0 };

  constructor(
    /** Private, and in the cache folder. */
    readonly folder: string,
    readonly settings: SandboxSettings,
    state?: SandboxState,
  ) {
    const files = join(folder, "files");
    mkdirSync(files, { recursive: true, mode: PRIVATE_FOLDER });
    const own = ["work", "caches", "sandboxes", "catalog.sqlite"].map((name) =>
      join(settings.cache.root, name),
    );
    this.hidden = new Set(state?.hidden);
    this.links = new Map(state?.links);
    this.unrehearsed = new Set(state?.unrehearsed);
    this.heldChanges = [...(state?.heldChanges ?? [])];
    this.remarks = new Set(state?.remarks);
    this.sightings = new Sightings(state?.sightings);
    this.hasWritten = state?.hasWritten ?? false;
    this.overlay = new Overlay({
      folder: files,
      hidden: this.hidden,
      links: this.links,
      sightings: this.sightings,
      isOwn: (path) => own.some((place) => isWithin(path, place)),
      reserve: (bytes, path) => this.reserve(bytes, path),
      originalOf: (place) => (settings.reportsChanges ? this.originalOf(place) : undefined),
    });
    this.databases = new FileDatabases(this.overlay, folder);
  }

  get hasChanges(): boolean {
    return this.hasWritten || this.hidden.size > 0 || readdirSync(join(this.folder, "files")).length > 0;
  }

  get activity(): string {
    return Date.now() - this.told.at < TOLD_MILLISECONDS ? this.told.text : "";
  }

  get state(): SandboxState {
    const { hidden, sightings, unrehearsed, remarks } = this;
    return {
      hasWritten: this.hasWritten,
      hidden: [...hidden],
      links: [...this.links],
      sightings: sightings.saved,
      unrehearsed: [...unrehearsed],
      remarks: [...remarks],
      heldChanges: [...this.heldChanges],
    };
  }

  during<T>(work: () => Promise<T>): Promise<T> {
    return sandboxDisk.during(this.overlay, () =>
      privateCopies.during(this, () => rehearsing.during(this, work)),
    );
  }

  async open(connection: Connection, options: OpenOptions): Promise<Session> {
    this.hasWritten ||= options.access === "write";
    this.isSkewed ||= this.hasProbed && options.access === "write";
    if (connection.dialect.defaultPort === undefined) return this.databases.open(connection, options);
    return (await this.copyOf(connection)).open(connection, options);
  }

  copyOf(connection: Connection): Promise<ServerCopy> {
    const known = this.servers.get(connection.identity);
    if (known) return known.copy;
    const { signal, reportsChanges, scratchFor, roomBytes } = this.settings;
    const folder = join(this.folder, `server-${digestOf(connection.identity).slice(0, 16)}`);
    mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
    const copy = openServerCopy(connection, {
      ...{ folder, signal, reportsChanges, progress: this.tell, scratch: scratchFor(connection) },
      shelf: shelfOf(this.settings.cache.root),
      room: async () => roomBytes - (await folderBytes(this.folder)),
      remark: (text) => this.remarks.add(text),
    });
    this.servers.set(connection.identity, { connection, copy });
    return copy;
  }

  /** A database in a file as it was before the first write. Only a sandbox that `reportsChanges` keeps those. */
  originalOf(place: string): string {
    return join(this.folder, `original-${digestOf(place).slice(0, 16)}${extname(place)}`);
  }

  noteWriter(targets: readonly Resource[]): void {
    for (const target of targets) {
      const name = JSON.stringify([target.name, target.kind === "table" && [target.schema, target.key]]);
      this.targets.set(name, target);
    }
  }

  noteUnrehearsed(step: string, targets: readonly Resource[] = []): void {
    this.unrehearsed.add(step);
    const isNew = ({ name }: Resource): boolean =>
      !this.heldChanges.some(({ resource }) => resource.name === name);
    this.heldChanges.push(...targets.filter(isNew).map((resource) => ({ resource, writer: step })));
  }

  async noteRejected({ transform, fields, row, cause }: RejectedRow): Promise<void> {
    if (!this.probes) return;
    const key = JSON.stringify([transform, fields.map(({ name, type }) => [name, type])]);
    const known = this.rejections.get(key) ?? {
      transform,
      fields,
      rows: new RowQueue(async () => this.folder),
    };
    this.rejections.set(key, known);
    await known.rows.add([...row, cause]);
  }

  noteProbe(): void {
    this.hasProbed = true;
  }

  noteUnsteady(): void {
    this.isSteady = false;
  }

  /** Fails if it has outgrown the budget. */
  async requireRoom(): Promise<void> {
    this.bytes = await folderBytes(this.folder);
    if (this.bytes > this.settings.roomBytes) throw this.noRoom("What this rehearsal writes", this.bytes);
  }

  /** With `keep`, a sandbox on the same folder goes on from here. */
  async close(keep: boolean): Promise<void> {
    for (const { rows } of this.rejections.values()) await rows[Symbol.asyncDispose]();
    const copies = [...this.servers.values()].map(({ copy }) =>
      copy.then(
        (opened) => opened.close(keep),
        () => {},
      ),
    );
    this.servers.clear();
    await Promise.all(copies);
  }

  private readonly tell = (text: string): void => {
    this.told = { text, at: Date.now() };
    this.settings.progress(text);
  };

  private reserve(bytes: number, path: string): void {
    if (this.bytes + bytes > this.settings.roomBytes) throw this.noRoom(`A copy of ${path}`, bytes);
    this.bytes += bytes;
    this.copies++;
    if (bytes > SHOWN_COPY_BYTES) this.tell(`Copying ${basename(path)} (${bytesLabel(bytes)})`);
  }

  private noRoom(what: string, bytes: number): Refusal {
    const budget = bytesLabel(this.settings.cache.budgetBytes);
    return new Refusal(
      `${what} needs ${bytesLabel(bytes)} in the sandbox, and the cache budget of ${budget} has no room for that. ` +
        "Close or unpin caches, or raise HOP_INSPECTOR_CACHE_BYTES.",
    );
  }
}
