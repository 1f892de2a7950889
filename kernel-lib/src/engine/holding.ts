import { InspectorError, Refusal, UsageError } from "../errors";
import { reach } from "../pipeline/graph";
import type { LoadedPipeline } from "../pipeline/load";
import { allowingWrite } from "../protocol/next-step";
import { type ConfiguredCopy, familyOfCopies, isWriter, resourcesRead } from "./configure";
import type { Section } from "./engine";
import {
  canBeRehearsed,
  type HeldChange,
  NeedsSandbox,
  notRehearsed,
  REHEARSED_SOURCE,
  rehearsing,
} from "./rehearsing";
import { asInProject, asSearched, changedSource } from "./resources";
import type { Ledger } from "./source-log";
import type { Topology } from "./topology";
import { NeedsTrust, type UsersWord, vouchingFor } from "./trust";
import { wayAround } from "./way-around";

export interface Writers {
  readonly held: string[];
  readonly written: string[];
  /** The readers that may write if they find that they have to. */
  readonly allowed: string[];
}

/** Decides which writers are held, and refuses the run where holding one would change rows. */
export async function holdWriters(
  section: Section,
  topology: Topology,
  copies: ConfiguredCopy[],
  mayBeRehearsed = ({ configured }: ConfiguredCopy): boolean => canBeRehearsed(configured.effects),
): Promise<Writers> {
  const { write } = section;
  const allowed = copies.filter(
    ({ name, configured }) => configured.effects.mayWrite && (write === "all" || write.has(name)),
  );
  const writers = copies.filter((copy) => isWriter(copy) || (write !== "all" && allowed.includes(copy)));
  for (const name of write === "all" ? [] : write) {
    if (section.running.has(name) && writers.some((writer) => writer.name === name)) continue;
    const why = section.running.has(name) ? "writes nothing" : "is no part of this run";
    throw new UsageError(`write names "${name}", which ${why}.`);
  }

  const held = writers.filter(
    (writer) =>
      !section.running.has(writer.name) || (write !== "all" && !write.has(writer.name)) || hasNoCopy(writer),
  );
  const written = writers.filter((writer) => !held.includes(writer));
  for (const { name, configured } of written) {
    const { cannotWrite, failsToWrite } = configured.effects;
    const Fault = failsToWrite && write === "all" ? InspectorError : Refusal;
    if (cannotWrite) throw new Fault(`"${name}" cannot really write. ${cannotWrite}`);
  }
  for (const writer of held) {
    const reason = await whyNotHeld(writer, section, topology, copies);
    if (!reason) continue;
    const { name, configured } = writer;
    if (rehearsing.value?.isWhole)
      throw new Refusal(`${notRehearsed(name, reason)} ${wayAround(topology, name)}`);
    const remedy = `${wayAround(topology, name)} ${configured.effects.cannotWrite ?? allowingWrite(name)}`;
    const message = `"${name}" writes, and cannot be held: ${reason}. ${remedy}`;
    if (!mayBeRehearsed(writer)) throw new Refusal(message);
    // Its keys and its errors depend on all that this run writes to its database.
    const fellows = held.filter((other) => mayBeRehearsed(other) && shareDatabase(writer, other));
    throw new NeedsSandbox(message, namesOf([writer, ...fellows]));
  }
  noteHeld(held);
  settleConsent(section, topology, copies);
  return { held: namesOf(held), written: namesOf(written), allowed: namesOf(allowed) };
}

/** Whether a rehearsal has to hold it. */
export function hasNoCopy({ configured }: ConfiguredCopy): boolean {
  return rehearsing.value?.isWhole === true && configured.effects.hasNoCopy === true;
}

export function noteHeld(held: readonly ConfiguredCopy[]): void {
  const rehearsal = rehearsing.value;
  for (const { name, configured } of rehearsal?.isWhole ? held : [])
    rehearsal?.noteUnrehearsed(name, configured.effects.writes);
}

function shareDatabase(...writers: [ConfiguredCopy, ConfiguredCopy]): boolean {
  const [own, others] = writers.map(({ configured: { effects } }) =>
    (effects.writes ?? []).flatMap((target) => (target.kind === "table" ? [target.database] : [])),
  );
  return own.some((database) => others.includes(database));
}

export function heldChangesOf(
  copies: readonly ConfiguredCopy[],
  held: readonly string[],
  pipeline: LoadedPipeline,
): HeldChange[] {
  return copies.flatMap(({ name, configured: { effects } }) =>
    held.includes(name)
      ? (effects.writes ?? [])
          .flatMap((target) => asInProject(target, pipeline))
          .map((resource) => ({ resource, writer: name }))
      : [],
  );
}

/** Notes each copy's sources as they are now. From here on, reading what a held writer would have changed is refused. */
export async function startSources(
  copies: readonly ConfiguredCopy[],
  heldChanges: HeldChange[],
  written: readonly string[],
  { graph }: LoadedPipeline,
): Promise<Ledger> {
  const rehearsal = rehearsing.value;
  // The steps of this pipeline have been judged with the order of its hops.
  const earlier = rehearsal?.heldChanges.filter(({ writer }) => !graph.find(writer)) ?? [];
  const writes = copies.flatMap(({ name, configured }) =>
    written.includes(name) ? (configured.effects.writes ?? []) : [],
  );
  rehearsal?.noteWriter(writes);
  heldChanges.push(...earlier);
  const ledger: Ledger = { heldChanges, readers: [] };
  for (const top of copies) {
    for (const copy of familyOfCopies([top])) {
      const sources = await resourcesRead(copy);
      copy.sources.ledger = ledger;
      copy.sources.start(sources, isWriter(copy) ? undefined : heldChanges);
      if (!isWriter(copy) && sources.length > 0) ledger.readers.push({ name: top.name, sources });
      // What a target answers, such as its keys or its errors, is a source too.
      const isAnswered =
        copy.configured.effects.cannotBeHeld !== undefined ||
        (written.includes(copy.name) && graph.get(copy.name).errorHandling !== undefined);
      if (isAnswered && !rehearsal) copy.sources.others.add(`what "${copy.name}" writes to`);
      if (!rehearsal) continue;
      for (const { resource, writer } of sources.length > 0 ? earlier : []) {
        if (await changedSource(sources, resource))
          throw new Refusal(notRehearsed(writer, `"${top.name}" reads ${resource.name}`));
      }
      const changed = await Promise.all(writes.map((change) => changedSource(sources, change)));
      if (isAnswered || (sources.length > 0 && rehearsal.hasChanges) || changed.some(Boolean))
        copy.sources.others.add(REHEARSED_SOURCE);
    }
  }
  return ledger;
}

/** Refuses the run if a transform is sure to need the user's word, and lacks it. */
function settleConsent(
  { running, write, trust }: Section,
  topology: Topology,
  copies: ConfiguredCopy[],
): void {
  for (const copy of copies.filter(({ name }) => running.has(name))) {
    const { name } = copy;
    // What is sent to a service is sent for real.
    const mayWrite = !rehearsing.value && (write === "all" || write.has(name));
    const isGiven = mayWrite || trust?.has(name) === true;
    const why = !isGiven && whyConsentIsNeeded(copy);
    if (why)
      throw new NeedsTrust(
        `"${name}" may write, since ${why}. ${wayAround(topology, name)} ${vouchingFor([name])}`,
      );
    handDownWord([copy], { transform: name, isGiven });
  }
}

export function handDownWord(copies: readonly ConfiguredCopy[], word: UsersWord | undefined): void {
  for (const { configured, sources } of familyOfCopies(copies)) {
    sources.usersWord = word;
    if (configured.effects.consent) configured.effects.consent.word = word;
  }
}

/** Its own reason, or one from the pipelines that it runs. */
export function whyConsentIsNeeded(copy: ConfiguredCopy): string | undefined {
  return familyOfCopies([copy])
    .map(({ configured }) => configured.effects.consent?.why)
    .find(Boolean);
}

/** Without connecting, a reader depends only on the tables that it names. */
export async function whyNotHeld(
  writer: ConfiguredCopy,
  section: Section,
  topology: Topology,
  copies: ConfiguredCopy[],
  manner?: "without connecting",
): Promise<string | undefined> {
  const reason =
    writer.configured.effects.cannotBeHeld ??
    errorStreamInUse(writer.name, section, topology) ??
    errorStreamInChild(writer) ??
    (await readerOfOutput(writer, copies, topology, manner !== undefined));
  return reason?.replace(/\.$/, "");
}

export function errorStreamInUse(
  name: string,
  { running, streams }: Section,
  topology: Topology,
): string | undefined {
  const target = topology.pipeline.graph.get(name).errorHandling?.target;
  if (target === undefined) return undefined;
  const tapped = streams.some(
    ({ transform, kind, peer }) =>
      (kind === "ERROR" && transform === name) || (kind === "INPUT" && transform === target && peer === name),
  );
  return tapped || running.has(target) ? "its ERROR stream is unknown unless it really writes" : undefined;
}

function errorStreamInChild(mapping: ConfiguredCopy): string | undefined {
  for (const { child } of familyOfCopies([mapping])) {
    const writer = child?.copies.find(
      (copy) => isWriter(copy) && errorStreamInUse(copy.name, child.section, child.topology),
    );
    if (writer) return `the ERROR stream of its "${writer.name}" is unknown unless that really writes`;
  }
  return undefined;
}

async function readerOfOutput(
  writer: ConfiguredCopy,
  copies: ConfiguredCopy[],
  topology: Topology,
  isOffline: boolean,
): Promise<string | undefined> {
  const own = familyOfCopies(copies.filter(({ name }) => name === writer.name));
  for (const reader of familyOfCopies(copies)) {
    // A writer that reads its own target says by itself whether it can be held.
    const written = own
      .filter((copy) => !copy.child && !(own.includes(reader) && copy.name === reader.name))
      .flatMap(({ configured }) => configured.effects.writes ?? [])
      .flatMap((change) => asInProject(change, topology.pipeline));
    const sources = await resourcesRead(reader);
    const comesFirst = copies.includes(reader) && getsRowsOnlyFrom(writer.name, reader.name, topology);
    const isUnaffected = comesFirst && sources.some((source) => source.kind === "table" && source.isSnapshot);
    for (const change of written.flatMap((each) => asSearched(each, reader.sources.searches.values()))) {
      const source =
        change.kind === "table" && isUnaffected ? undefined : await changedSource(sources, change, isOffline);
      if (source?.kind === "file")
        return `"${reader.name}" reads ${source.name}, which it would have changed`;
      if (source)
        return `what "${reader.name}" reads may depend on ${change.name}, which it would have changed`;
    }
  }
  return undefined;
}

export function getsRowsOnlyFrom(name: string, source: string, topology: Topology): boolean {
  const { graph } = topology.pipeline;
  const before = reach([name], (transform) => (transform === source ? [] : graph.predecessors(transform)));
  const isFed = (transform: string): boolean =>
    transform === source || graph.predecessors(transform).length > 0;
  return topology.copies(source) === 1 && [...before].every(isFed);
}

function namesOf(copies: ConfiguredCopy[]): string[] {
  return [...new Set(copies.map(({ name }) => name))];
}
