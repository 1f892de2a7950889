import { Refusal, UsageError } from "../errors";
import { type ConfiguredCopy, familyOfCopies, isWriter, resourcesRead } from "./configure";
import type { Section } from "./engine";
import type { Topology } from "./topology";

export interface Writers {
  readonly held: string[];
  readonly written: string[];
}

/** Decides which writers are held, and refuses the run where holding one would change rows. */
export async function holdWriters(
  section: Section,
  topology: Topology,
  copies: ConfiguredCopy[],
): Promise<Writers> {
  const { write } = section;
  const writers = copies.filter(isWriter);
  for (const name of write === "all" ? [] : write) {
    if (section.running.has(name) && writers.some((writer) => writer.name === name)) continue;
    const why = section.running.has(name) ? "writes nothing" : "is no part of this run";
    throw new UsageError(`write names "${name}", which ${why}.`);
  }

  const held = writers.filter(
    ({ name }) => !section.running.has(name) || (write !== "all" && !write.has(name)),
  );
  for (const writer of held) {
    const obstacle =
      writer.configured.effects.cannotBeHeld ??
      errorStreamInUse(writer.name, section, topology) ??
      errorStreamInChild(writer) ??
      (await readerOfOutput(writer, copies));
    if (obstacle) {
      throw new Refusal(
        `"${writer.name}" writes, and cannot be held: ${obstacle.replace(/\.$/, "")}. ` +
          `To let it really write, pass write: [${JSON.stringify(writer.name)}].`,
      );
    }
  }
  return { held: namesOf(held), written: namesOf(writers.filter((writer) => !held.includes(writer))) };
}

function errorStreamInUse(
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

async function readerOfOutput(writer: ConfiguredCopy, copies: ConfiguredCopy[]): Promise<string | undefined> {
  const own = familyOfCopies(copies.filter(({ name }) => name === writer.name));
  for (const reader of familyOfCopies(copies)) {
    // A writer that reads its own target says by itself whether it can be held.
    const written = own
      .filter((copy) => !copy.child && !(own.includes(reader) && copy.name === reader.name))
      .flatMap(({ configured }) => configured.effects.writes ?? []);
    const shared = (await resourcesRead(reader)).find((read) =>
      written.some(({ kind, name }) => kind === read.kind && name === read.name),
    );
    if (shared) return `"${reader.name}" reads ${shared.name}, which it would have changed`;
  }
  return undefined;
}

function namesOf(copies: ConfiguredCopy[]): string[] {
  return [...new Set(copies.map(({ name }) => name))];
}
