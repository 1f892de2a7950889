import { type ConfiguredCopy, resourcesRead } from "../../engine/configure";
import type { Section, Usage } from "../../engine/engine";
import { holdWriters } from "../../engine/holding";
import { canBeRehearsed } from "../../engine/rehearsing";
import { outermostSource } from "../../engine/resources";
import { SourceLog } from "../../engine/source-log";
import type { Topology } from "../../engine/topology";
import type { Effects, Resource } from "../../engine/transform";
import { NeedsTrust, vouchingFor } from "../../engine/trust";
import { variablesUsed, variationOf } from "../../engine/usage";
import { afterWaits, awaitedOutside } from "../../engine/waiting";
import { wayAround } from "../../engine/way-around";
import { Refusal } from "../../errors";
import type { PathSearch } from "../../pipeline/paths";
import { xmlSettings } from "../../pipeline/secrets";
import { allowingWrite } from "../../protocol/next-step";
import { fileStamp } from "../../system/file-stamp";
import { declaredVariation, guessedResources, judge, type Judgement } from "./judgement";

const SHORT_YEAR_MASK = /^(?=.*[Md])[^y]*yy?[^y]*$/;

/** Which transforms of a section write, and which are held. */
export interface Conduct {
  readonly held: readonly string[];
  readonly written: readonly string[];
  /** Of the transforms that run. */
  readonly judgements: ReadonlyMap<string, Judgement>;
  readonly usages: ReadonlyMap<string, Usage>;
}

interface Sourced extends Judgement {
  readonly sources: readonly Resource[];
}

/** Refuses a section that might write unasked, or whose rows would change because a writer is held. */
export async function conductOf(section: Section, topology: Topology): Promise<Conduct> {
  const { running, write, trust, pipeline } = section;
  const complete = (some: Judgement[]): Promise<Sourced[]> =>
    Promise.all(some.map((judgement) => withSources(judgement, topology)));
  const ordered = pipeline.graph.order.filter((name) => running.has(name));
  const judged = await complete(ordered.map((name) => judge(topology, name)));
  const involved = [...judged, ...(await complete(skippedByWaits(section, topology, judged)))];
  const copies = involved.map((judgement) => asCopy(judgement, topology));
  const { held, written } = await holdWriters(section, topology, copies, (copy) =>
    Boolean(
      involved[copies.indexOf(copy)].builtin?.every(({ configured }) => canBeRehearsed(configured.effects)),
    ),
  );
  refuseBlindReads(held, involved, copies, topology);

  const doubtful = involved.flatMap(({ name, nature }) =>
    nature.kind === "unknown" && write !== "all" && !write.has(name) && !trust?.has(name)
      ? { name, ...nature }
      : [],
  );
  if (doubtful.length > 0) {
    const reasons = doubtful.map(
      ({ name, why }) => `"${name}" (${pipeline.graph.get(name).type}) may write, since ${why}.`,
    );
    throw new NeedsTrust(`${reasons.join(" ")} ${vouchingFor(doubtful.map(({ name }) => name))}`);
  }
  return {
    held,
    written,
    judgements: new Map(judged.map((judgement) => [judgement.name, judgement])),
    usages: new Map(judged.map((judgement) => [judgement.name, usageOf(judgement, topology)])),
  };
}

/** What Hop would have waited for, and does not run here, matters if something reads after the wait. */
function skippedByWaits({ running }: Section, topology: Topology, judged: readonly Judgement[]): Judgement[] {
  const after = afterWaits(topology, running);
  if (!judged.some(({ name, nature }) => after.has(name) && /reader|unknown/.test(nature.kind))) return [];
  return awaitedOutside(topology, running)
    .map((name) => judge(topology, name))
    .filter(({ nature }) => nature.kind === "writer" || nature.kind === "unknown");
}

async function withSources(judgement: Judgement, { pipeline }: Topology): Promise<Sourced> {
  const { builtin, nature } = judgement;
  const declared = builtin && (await Promise.all(builtin.map(resourcesRead)).catch(() => undefined));
  if (declared) return { ...judgement, sources: declared.flat() };
  const reads = nature.kind === "reader" || nature.kind === "unknown";
  return {
    ...judgement,
    builtin: undefined,
    sources: reads ? guessedResources(judgement, pipeline).map(outermostSource) : [],
  };
}

/** In the form that the rules for holding take, which both engines share. */
function asCopy(judgement: Sourced, { pipeline }: Topology): ConfiguredCopy {
  const { name, nature, builtin, sources } = judgement;
  const effects: Effects = {
    reads: () => sources,
    ...(nature.kind === "writer"
      ? {
          writes:
            builtin?.flatMap(({ configured }) => configured.effects.writes ?? []) ??
            guessedResources(judgement, pipeline),
          cannotBeHeld: nature.cannotBeHeld,
        }
      : { mayWrite: nature.kind === "unknown" || sources.some(({ kind }) => kind === "table") }),
  };
  const open = (): never => {
    throw new Error(`"${name}" runs on Hop.`);
  };
  const { variables, metadata } = pipeline;
  const log = new SourceLog();
  for (const search of searchesOf(judgement)) log.searches.set(search.written, search);
  return { name, copy: 0, configured: { effects, open }, variables, metadata, sources: log };
}

function searchesOf({ builtin, references }: Judgement): readonly PathSearch[] {
  return builtin?.flatMap(({ sources }) => [...sources.searches.values()]) ?? references.searches;
}

/** Whether it may read files that its settings do not list: those that its rows name, or a wildcard's. */
function readsBlindly({ name, nature, builtin }: Judgement, { pipeline }: Topology): boolean {
  const { settings } = pipeline.graph.get(name);
  if (nature.kind !== "reader" || settings.text("connection")) return false;
  return !builtin || pipeline.graph.predecessors(name).length > 0;
}

function refuseBlindReads(
  held: readonly string[],
  involved: readonly Judgement[],
  copies: readonly ConfiguredCopy[],
  topology: Topology,
): void {
  const waiting = afterWaits(
    topology,
    involved.map(({ name }) => name),
  );
  for (const { name: writer, configured } of copies.filter(({ name }) => held.includes(name))) {
    const { writes = [] } = configured.effects;
    if (writes.length > 0 && writes.every(({ kind }) => kind === "table")) continue;
    const after = topology.pipeline.graph.downstream([writer]);
    const reader = involved.find(
      (judgement) =>
        (after.has(judgement.name) || waiting.has(judgement.name)) && readsBlindly(judgement, topology),
    );
    if (!reader) continue;
    throw new Refusal(
      `"${writer}" writes, and cannot be held: "${reader.name}" may read a file that it would have changed. ` +
        `${wayAround(topology, writer)} ${allowingWrite(writer)}`,
    );
  }
}

/** Whether several hops, or several copies of one transform, feed its main input at once. */
function isRaced(name: string, topology: Topology): boolean {
  const sources = topology.pipeline.graph
    .predecessors(name)
    .filter((source) => !topology.isInfoHop(source, name));
  return (
    sources.length > 1 ||
    sources.some((source) => ![1, topology.copies(name)].includes(topology.copies(source)))
  );
}

function usageOf(judgement: Sourced, topology: Topology): Usage {
  const { name, nature, references, builtin, sources } = judgement;
  const log = new SourceLog();
  log.start(sources, []);
  const isOpaque =
    nature.kind === "unknown" ||
    (nature.kind === "writer" && nature.cannotBeHeld) ||
    readsBlindly(judgement, topology);
  const metadata = [...references.metadata, ...(builtin?.flatMap((copy) => copy.metadata.used) ?? [])];
  const understood = variablesUsed(builtin?.map(({ variables }) => variables) ?? []);
  const used = variablesUsed([references.variables, ...(builtin?.map(({ variables }) => variables) ?? [])]);
  // Only the built-in engine sees which years are read.
  const hasShortYears = xmlSettings(topology.pipeline.graph.get(name).settings).some(
    ([tag, text]) => /mask|format/i.test(tag) && SHORT_YEAR_MASK.test(text),
  );
  return {
    variables: used.variables,
    addressVariables: [...new Set([...used.addressVariables, ...understood.addressVariables])],
    fileDetails: builtin?.flatMap(({ configured }) => configured.effects.fileDetails ?? []) ?? [],
    variation: async () => (builtin ? variationOf(builtin) : declaredVariation(topology, name)),
    searches: searchesOf(judgement),
    foundNoFile:
      builtin?.some((copy) => copy.sources.foundNoFile) ??
      (references.searches.length > 0 &&
        log.others.size === 0 &&
        topology.pipeline.graph.predecessors(name).length === 0 &&
        [...log.files.values()].every(({ stamp }) => stamp === undefined)),
    countsHops: builtin?.some(({ configured }) => configured.effects.countsHops),
    metadata: [...new Map(metadata.map((object) => [object.file, object])).values()],
    // Only the print can list a guessed file again.
    files: builtin
      ? [...log.files.values()]
      : [...log.files.keys()].map((path) => ({ path, stamp: fileStamp(path), fromRows: true })),
    others: [
      ...log.others,
      ...(isOpaque ? [`what "${name}" may read`] : []),
      ...(isRaced(name, topology) ? [`the order in which Hop's threads gave rows to "${name}"`] : []),
      ...(hasShortYears ? [`the century of the two-digit years of "${name}"`] : []),
    ],
  };
}
