// Whether a notebook's call gives the same rows from an archive.
import { basename } from "node:path";
import type { PreparedRun } from "../engine/engine";
import { unlessFaulty } from "../errors";
import { familyOf } from "../pipeline/children";
import type { LoadedPipeline } from "../pipeline/load";
import { TAKEN_OUT } from "../pipeline/secret-names";
import { secretMask } from "../pipeline/secret-text";
import { findSecrets } from "../pipeline/secrets";
import type { XmlElement } from "../pipeline/xml";
import type { StoredLayer } from "../query/query-service";
import { CacheFinder } from "../replay/cache-finder";
import { Planner } from "../replay/planner";
import type { Cache } from "../store/cache-folder";
import { canonical, type Fingerprinter, ownSettings } from "../store/fingerprint";
import { declaredFiles } from "../store/freshness";
import { digestOf } from "../store/manifest";
import { fileStamp } from "../system/file-stamp";
import { registry } from "../transforms/registry";
import type { SavedCall } from "./saved-calls";
import { missingSecret, sectionOf } from "./taken-out";

/** What a notebook saves of a finished job. */
export type Trail = Pick<SavedCall, "outline" | "outside" | "stamps" | "read"> & {
  secretVariables: string[];
};

export async function trailOf(
  pipeline: LoadedPipeline,
  layers: readonly StoredLayer[],
  read: string[],
  prepared: { run: PreparedRun; running: ReadonlySet<string> } | undefined,
  mask: (text: string) => string,
  /** Of the transforms that caches spared an inspection. */
  skipped?: Pick<SavedCall, "outside" | "stamps">,
): Promise<Trail> {
  return {
    outline: outlineOf(
      pipeline,
      layers.map(({ info }) => info.stream.transform),
    ),
    ...(prepared ? await outsideOf(prepared.run, prepared.running, mask, skipped) : { outside: {} }),
    read,
    secretVariables: [...findSecrets(pipeline, registry).secretVariables],
  };
}

async function outsideOf(
  run: PreparedRun,
  running: Iterable<string>,
  mask: (text: string) => string,
  skipped: Pick<SavedCall, "outside" | "stamps"> | undefined,
): Promise<Pick<SavedCall, "outside" | "stamps">> {
  const stamps = [...(skipped?.stamps ?? [])];
  const outside = { ...skipped?.outside };
  for (const name of running) {
    const own = unlessFaulty(() => run.usageOf(name));
    const usages = own ? [own] : [];
    for (const { children = [] } of usages) usages.push(...children.flatMap((child) => [...child.values()]));
    const [source] = usages.flatMap(({ files, others }) => [
      ...others,
      ...files.map(({ path }) => basename(path)),
    ]);
    for (const { stamp } of usages.flatMap(({ files }) => files)) if (stamp) stamps.push(stamp);
    const [variation] = (await Promise.all(usages.map((usage) => usage.variation()))).filter(Boolean);
    if (source) outside[name] = `reads ${mask(source)}`;
    else if (variation) outside[name] = `depends on ${variation === "chance" ? "" : "the "}${variation}`;
    else if (own?.ranOnHop) outside[name] = `ran on ${run.engine}`;
  }
  return { outside, stamps };
}

/** A pipeline with its caches, as the sender or the recipient has them. */
export interface Side {
  readonly prints: Fingerprinter;
  readonly caches: readonly Cache[];
}

/** Why a call whose own caches are all packed would not give the recipient the sender's rows, as sentences. */
export async function obstacleTo(
  call: SavedCall,
  sender: Side,
  recipient: Side,
): Promise<string | undefined> {
  const { kind, streams } = call;
  if (kind === "write") return "It writes, which an opened archive refuses until the recipient allows it.";
  if (kind === "record" || kind === "replay")
    return call.isComplete ? undefined : "Its recording did not finish.";
  const edited = `${basename(call.file)} was edited after it ran.`;
  if (
    call.outline !==
    outlineOf(
      sender.prints.topology.pipeline,
      streams.map(({ transform }) => transform),
    )
  )
    return edited;

  const finder = new CacheFinder(recipient.caches, recipient.prints);
  for (const cache of [...call.made, ...call.read].flatMap((id) => finder.withId(id) ?? [])) {
    const { fitsPipeline, freshness } = (await finder.judge(cache)).verdict;
    if (!fitsPipeline)
      return `${cache.manifest.id} does not fit the packed pipeline: ${freshness.reasons.join("; ")}.`;
  }
  if (kind !== "inspect") return call.isComplete ? undefined : "Its recording did not finish.";

  const { topology } = recipient.prints;
  const { running, inputs } = await new Planner(topology, finder).nearestCut(new Set(), streams);
  const remedy = `Record "${streams[0]?.transform}" to share its rows.`;
  const source = topology.pipeline.graph.order.find(
    (name) => running.has(name) && Object.hasOwn(call.outside, name),
  );
  if (source) return `"${source}" ${call.outside[source]}, and no packed cache stands in for it. ${remedy}`;
  // The recipient lacks the sources, and so cannot see that a cache is older than they are.
  const own = new CacheFinder(sender.caches, sender.prints);
  for (const { manifest } of inputs) {
    const { fitsPipeline, serves, freshness } = (await own.judge(own.withId(manifest.id) as Cache)).verdict;
    if (fitsPipeline && !serves)
      return `It would run from ${manifest.id}, and ${freshness.reasons[0]}. ${remedy}`;
  }
  // Those caches have the files as they are now, which the sample may have read before a change.
  for (const name of Object.keys(call.outside)) {
    for (const path of await declaredFiles(name, sender.prints)) {
      const stamp = fileStamp(path);
      if (stamp && call.stamps?.includes(stamp) === false) return `${basename(path)} changed after it ran.`;
    }
  }
  const missing = missingSecret(topology, running, new Set());
  return missing && `${missing.need} ${remedy}`;
}

/** A digest that shows whether what feeds these transforms was edited. No secret goes into it. */
function outlineOf(pipeline: LoadedPipeline, transforms: readonly string[]): string {
  const { graph } = pipeline;
  const section = sectionOf(pipeline, graph.upstream(transforms.filter((name) => graph.find(name))));
  const { members } = familyOf(section, registry);
  const secrets = findSecrets(section, registry);
  const mask = secretMask([], TAKEN_OUT);
  const textOf = (element: XmlElement): string | undefined =>
    secrets.leaves.has(element) ? TAKEN_OUT : element.elements.length > 0 ? undefined : mask(element.content);
  const steps = members.map((member) =>
    member.definition.transforms
      .toSorted((a, b) => (a.name < b.name ? -1 : 1))
      .map(({ name, settings }) => [
        canonical(ownSettings(settings), textOf),
        member.graph.predecessors(name),
      ]),
  );
  return digestOf(steps).slice(0, 16);
}
