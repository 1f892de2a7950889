import { configureCopy, familyOfCopies, resourcesRead } from "../../engine/configure";
import type { Topology } from "../../engine/topology";
import type { Resource } from "../../engine/transform";
import { member } from "../../pipeline/json-file";
import type { LoadedPipeline } from "../../pipeline/load";
import { jsonSettings, xmlSettings } from "../../pipeline/secrets";
import { countLabel } from "../../protocol/labels";
import type { Place } from "../../protocol/pipeline-panel";

/** Of one transform. A wildcard may match thousands. */
const LISTED_PLACES = 20;
const PLACE_SETTING = /^(file_?name|(base_?)?url|host(_?name)?|server(_?name)?|folder(_?name)?|directory)$/i;

interface PipelineEffects {
  places: Place[];
  mayWrite: string[];
  /** The listed files and folders that are read. */
  files: string[];
}

/** What the transforms read and write. The texts may hold secrets. */
export async function effectsOf(topology: Topology): Promise<PipelineEffects> {
  const found: PipelineEffects = { places: [], mayWrite: [], files: [] };
  for (const transform of topology.pipeline.graph.order) {
    const list = (access: Place["access"], places: readonly (Resource | string)[]): void =>
      void found.places.push(...listedPlaces(transform, access, places));
    try {
      const copy = configureCopy(topology, transform, 0);
      const reads = (await Promise.all(familyOfCopies([copy]).map(resourcesRead))).flat();
      const { writes = [], mayWrite } = copy.configured.effects;
      list("reads", reads);
      list("writes", writes);
      if (mayWrite) found.mayWrite.push(transform);
      found.files.push(
        ...reads.flatMap(({ kind, name }) => (kind === "file" ? [name] : [])).slice(0, LISTED_PLACES),
      );
    } catch {
      list("names", namedPlaces(topology.pipeline, transform));
    }
  }
  return found;
}

export function listedPlaces(
  transform: string,
  access: Place["access"],
  places: readonly (Resource | string)[],
): Place[] {
  const distinct = [...new Set(places.map((place) => (typeof place === "string" ? place : placeOf(place))))];
  const more = distinct.splice(LISTED_PLACES).length;
  if (more > 0) distinct.push(`and ${countLabel(more, "more file")}`);
  return distinct.map((place) => ({ transform, access, place }));
}

function placeOf(resource: Resource): string {
  return resource.kind === "table" && resource.database
    ? `${resource.name} at ${resource.database}`
    : resource.name;
}

/** For a transform whose options we cannot read: the settings that look like places. */
function namedPlaces({ graph, variables, metadata }: LoadedPipeline, transform: string): string[] {
  const { settings } = graph.get(transform);
  const resolve = (text: string): string => variables.resolveIfPossible(text);
  const texts = [
    ...xmlSettings(settings).flatMap(([tag, text]) => (PLACE_SETTING.test(tag) ? [text] : [])),
    settings.text("file/name") ?? "",
  ];
  const connection = resolve(settings.text("connection") ?? "");
  if (metadata.list().some(({ kind, name }) => kind === "rdbms" && name === connection)) {
    const parts = new Map(jsonSettings(member(metadata.get("rdbms", connection), "rdbms")));
    const server = [parts.get("hostname"), parts.get("port")].filter(Boolean).join(":");
    // A manual URL has too many ways to spell a password to be shown.
    const address = parts.get("manualUrl")
      ? ""
      : [server, parts.get("databaseName")?.split(/[?;]/)[0]].filter(Boolean).join("/");
    texts.push(`the connection "${connection}"${address && ` at ${address}`}`);
  }
  return texts.filter((text) => !/^\s*[yn]?\s*$/i.test(text)).map(resolve);
}
