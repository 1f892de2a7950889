import { judge } from "../../apache-hop/effects/judgement";
import { howToAddHop } from "../../apache-hop/server/chosen-hop";
import { describeGraph } from "../../engine/graph-description";
import type { Obstacle } from "../../engine/obstacle";
import { findObstacles, QUICK_SOURCE_BYTES } from "../../engine/survey";
import { Topology } from "../../engine/topology";
import { InspectorError, messageOf, unlessFaulty } from "../../errors";
import { liveReaders } from "../../jobs/live-readers";
import { definingFiles, loadKeyOf } from "../../jobs/made-from";
import { rememberedTrust } from "../../jobs/remembered-trust";
import { environmentFiles } from "../../pipeline/environment-files";
import { isProduction } from "../../pipeline/hop-config";
import { homeOf, type PipelineSource, readPipeline } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import { findSecrets } from "../../pipeline/secrets";
import { type GraphTransform, NEEDS_HOP } from "../../protocol/graph";
import { spelledFor } from "../../protocol/next-step";
import { OBSTACLE_KINDS } from "../../protocol/obstacles";
import type { PipelineDescription } from "../../protocol/pipeline-panel";
import type { StreamId } from "../../protocol/result";
import { TrustList } from "../../store/trust-list";
import { registry } from "../../transforms/registry";
import { effectsOf } from "./places";
import { parametersOf, secretNames } from "./settings";
import { layoutOf } from "./step-settings";

export interface Findings extends Pick<
  PipelineDescription,
  | "graph"
  | "loadKey"
  | "liveReaders"
  | "doubts"
  | "trusted"
  | "home"
  | "mayWrite"
  | "environment"
  | "isProduction"
  | "callingActions"
  | "environments"
  | "parameters"
  | "places"
> {
  /** The given parameters and variables whose values must not be shown or saved. */
  secretNames: string[];
  /** The files that all this, and the freshness of caches, depends on. */
  files: string[];
}

/** A pipeline as the widget shows it. It opens no connection and reads no rows. */
export async function describe({
  source,
  hasHop,
  configFolder,
}: {
  source: PipelineSource;
  hasHop: boolean;
  configFolder: string;
}): Promise<Findings> {
  const pipeline = readPipeline(source);
  const topology = new Topology(pipeline, registry);
  const secrets = findSecrets(pipeline, registry);
  const mask = secretMask(secrets.values);
  const environment = source.environment ?? pipeline.project.environment;
  try {
    const { places, mayWrite, files } = await effectsOf(topology);
    return {
      ...(await markedGraph(topology, hasHop, mask)),
      trusted: rememberedTrust(new TrustList(configFolder), topology, pipeline.graph.order),
      home: homeOf(pipeline),
      mayWrite,
      environment,
      isProduction: isProduction(environment, source),
      environments: [...pipeline.project.environments, ...environmentFiles(pipeline).map(({ path }) => path)],
      parameters: parametersOf(pipeline, secrets),
      places: places.map((place) => ({ ...place, place: mask(place.place) })),
      secretNames: secretNames(pipeline, secrets),
      loadKey: loadKeyOf(topology),
      liveReaders: await liveReaders(topology, pipeline.graph.order),
      files: [...definingFiles(topology), ...files],
    };
  } catch (error) {
    throw new InspectorError(mask(messageOf(error)), { cause: error });
  }
}

/** Empty if the streams cannot be captured: the run will say why. */
export async function geometryFields({
  source,
  streams: wanted,
}: {
  source: PipelineSource;
  streams: StreamId[];
}): Promise<string[]> {
  try {
    const fields = wanted.flatMap(await layoutOf(new Topology(readPipeline(source), registry), wanted));
    const names = ["Geometry", "Binary", "String"].flatMap((type) =>
      fields.filter((field) => field.type === type),
    );
    return [...new Set(names.map(({ name }) => name))];
  } catch {
    return [];
  }
}

/** The graph with what only a real Hop's rules, or a look at the files, can tell. */
async function markedGraph(
  topology: Topology,
  hasHop: boolean,
  mask: (text: string) => string,
): Promise<Pick<PipelineDescription, "graph" | "doubts">> {
  const graph = describeGraph(topology);
  const among = new Set(topology.pipeline.graph.order);
  const obstacles = await findObstacles(topology, { among, maxSourceBytes: QUICK_SOURCE_BYTES });
  const doubts: PipelineDescription["doubts"] = [];
  for (const transform of graph.transforms) {
    const { name } = transform;
    const own = obstacles.filter(({ step }) => step === name);
    if (own.length > 0) transform.obstacle = markOf(own, hasHop, mask);
    const nature = unlessFaulty(() => judge(topology, name))?.nature;
    if (nature?.kind === "unknown") doubts.push({ transform: name, why: mask(nature.why) });
    if (transform.obstacle && nature?.kind === "writer") transform.writes = true;
  }
  return { graph, doubts };
}

function markOf(
  obstacles: readonly Obstacle[],
  hasHop: boolean,
  mask: (text: string) => string,
): GraphTransform["obstacle"] {
  const isForHop = obstacles.some((obstacle) => obstacle.isForHop);
  const sentences = [
    isForHop && "The built-in engine cannot run it:",
    ...obstacles.map(({ cause }) => cause),
    ...new Set(obstacles.map(({ remedy }) => remedy)),
    isForHop && !hasHop && howToAddHop(process.env),
  ];
  return {
    label: isForHop ? NEEDS_HOP : OBSTACLE_KINDS[obstacles[0].kind].label,
    reason: spelledFor("widget", mask(sentences.filter(Boolean).join(" "))),
  };
}
