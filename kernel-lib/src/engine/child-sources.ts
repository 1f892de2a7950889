import { Refusal } from "../errors";
import type { LoadedPipeline } from "../pipeline/load";
import { allowingWrite } from "../protocol/next-step";
import { fileStamp } from "../system/file-stamp";
import { type ConfiguredChild, type ConfiguredCopy, familyOfCopies, isWriter } from "./configure";
import {
  handDownWord,
  hasNoCopy,
  heldChangesOf,
  noteHeld,
  startSources,
  whyNotHeld,
  type Writers,
} from "./holding";
import { type HeldChange, NeedsSandbox, notRehearsed, rehearsing } from "./rehearsing";
import { changedSource } from "./resources";
import type { Ledger } from "./source-log";
import type { Topology } from "./topology";
import type { Resource, RunContext } from "./transform";
import { variationOf } from "./usage";
import { wayAround } from "./way-around";

/**
 * What the runs of a child read and write is known only with their rows. So each is checked against the held
 * writers as it starts, and all that it depended on then counts as the caller's own.
 */
export class ChildSources {
  private readonly knownChanges = new Set<string>();
  /** The ledger of the present run, and how many of its changes were there before it. */
  private present?: { ledger: Ledger; before: number };

  constructor(
    private readonly parent: Topology,
    private readonly caller: ConfiguredCopy,
  ) {}

  /** For a pipeline that a row names. */
  addPipeline(setting: string, { source: { file }, search }: LoadedPipeline): void {
    const { sources, variables } = this.caller;
    variables.forAddresses.resolveKnown(setting);
    if (search) sources.searches.set(search.written, search);
    sources.usesWorkingFolder ||= !/^([/\\]|\w+:)/.test(variables.forAddresses.resolveKnown(setting));
    if (!sources.files.has(file))
      sources.files.set(file, { path: file, stamp: fileStamp(file), fromRows: true });
  }

  async start(child: ConfiguredChild, { isAllowedToWrite }: RunContext): Promise<Writers> {
    const { topology, section, copies } = child;
    const namesOf = (some: readonly ConfiguredCopy[]): string[] => [...new Set(some.map(({ name }) => name))];
    handDownWord(copies, this.caller.sources.usersWord);
    const writers = copies.filter(isWriter);
    const isHeld = (writer: ConfiguredCopy): boolean => !isAllowedToWrite || hasNoCopy(writer);
    for (const writer of writers) {
      const { cannotWrite } = writer.configured.effects;
      if (!isHeld(writer) && cannotWrite)
        throw new Refusal(`"${writer.name}" cannot really write. ${cannotWrite}`);
      const reason = isHeld(writer) && (await whyNotHeld(writer, section, topology, [...copies]));
      if (reason) throw this.cannotHold(writer.name, reason);
    }
    noteHeld(writers.filter(isHeld));
    const held = namesOf(writers.filter(isHeld));
    const written = namesOf(writers.filter((writer) => !isHeld(writer)));
    const allowed = namesOf(
      copies.filter(({ configured }) => isAllowedToWrite && configured.effects.mayWrite),
    );

    // Before the first run, none of the caller's own changes has been made.
    const earlier = this.caller.sources.ledger.heldChanges.filter(
      ({ writer }) => this.present || writer !== this.caller.name,
    );
    const own = heldChangesOf(copies, held, topology.pipeline);
    const ledger = await startSources(copies, [...earlier, ...own], written, topology.pipeline);
    this.present = { ledger, before: earlier.length };
    for (const { name, sources } of ledger.readers) await this.refuseChanged(name, sources, earlier);
    return { held, written, allowed };
  }

  async end({ copies }: ConfiguredChild): Promise<void> {
    const family = familyOfCopies(copies);
    this.caller.sources.variation ??= await variationOf(family);
    for (const copy of family) this.adopt(copy);

    const { name, sources } = this.caller;
    const changes = (this.present?.ledger.heldChanges.slice(this.present.before) ?? []).flatMap(
      ({ resource }) => (this.knownChanges.has(resource.name) ? [] : { resource, writer: name }),
    );
    for (const change of changes) {
      this.knownChanges.add(change.resource.name);
      sources.ledger.heldChanges.push(change);
    }
    const above = this.parent.pipeline.graph.upstream([name]);
    for (const reader of sources.ledger.readers)
      if (!above.has(reader.name)) await this.refuseChanged(reader.name, reader.sources, changes);
  }

  private adopt({ variables, metadata, sources, configured }: ConfiguredCopy): void {
    const { caller } = this;
    const own = caller.sources;
    // Whatever a child's variable holds comes from rows, from the child's file, or from the caller's of that name.
    for (const name of variables.used) caller.variables.forAddresses.given(name);
    for (const name of variables.usedAsValues) caller.variables.given(name);
    for (const { kind, name } of metadata.used) caller.metadata.get(kind, name);

    const outlined = familyOfCopies(caller.child?.copies ?? []).map((copy) => copy.sources);
    for (const [path, file] of sources.files) {
      if (!own.files.has(path) && !outlined.some(({ files }) => files.has(path)))
        own.files.set(path, { ...file, fromRows: true });
    }
    // A new file that matches a wildcard is noticed only where the settings alone tell the wildcard.
    const fromRows = caller.child?.fromRows;
    if (!fromRows || variables.used.some((name) => fromRows.includes(name))) {
      for (const source of sources.declared)
        if (source.kind === "file" && source.matches) own.others.add(`the list of files in ${source.name}`);
    }
    for (const other of sources.others) own.others.add(other);
    for (const difference of sources.differences) own.differences.add(difference);
    for (const [written, search] of sources.searches) own.searches.set(written, search);
    for (const detail of configured.effects.fileDetails ?? [])
      if (!own.fileDetails.includes(detail)) own.fileDetails.push(detail);
    own.foundNoFile ||= sources.foundNoFile;
    own.usesWorkingFolder ||= sources.usesWorkingFolder;
    own.centuryHoldsUntil = Math.min(own.centuryHoldsUntil, sources.centuryHoldsUntil);
  }

  private async refuseChanged(
    reader: string,
    sources: readonly Resource[],
    changes: readonly HeldChange[],
  ): Promise<void> {
    for (const { resource, writer } of sources.length > 0 ? changes : []) {
      if (await changedSource(sources, resource))
        throw this.cannotHold(
          writer,
          `"${reader}" reads ${resource.name}, which it would have changed`,
          writer,
        );
    }
  }

  private cannotHold(writer: string, reason: string, toAllow = this.caller.name): Refusal {
    if (rehearsing.value?.isWhole) return new Refusal(notRehearsed(writer, reason));
    const remedy = `${wayAround(this.parent, this.caller.name)} ${allowingWrite(toAllow)}`;
    return new NeedsSandbox(`"${writer}" writes, and cannot be held: ${reason}. ${remedy}`, [toAllow]);
  }
}
