import { basename } from "node:path";
import { hopsFound, userEnvironment } from "../../apache-hop/server/chosen-hop";
import { hasHop } from "../../apache-hop/server/installation";
import { InspectorError } from "../../errors";
import type { CacheEntry } from "../../jobs/cache-list";
import { readHopConfig } from "../../pipeline/hop-config";
import type { PipelineSource } from "../../pipeline/load";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import { NEEDS_HOP } from "../../protocol/graph";
import { ranWithLabel } from "../../protocol/labels";
import type {
  CacheFacts,
  PipelineDescription,
  PipelineSettings,
  PipelineTarget,
  WatchEvent,
} from "../../protocol/pipeline-panel";
import { configFolder } from "../../system/user-config";
import type { CallContext } from "../../system/worker-port";
import { outlineSource, workflowKey } from "../pipelines/action-pipeline";
import { checkLoadOptions } from "../pipelines/inputs";
import { environmentFile, hasInputs, loadCode, optionsOf, savedPaths } from "../pipelines/load-code";
import { shownSource } from "../pipelines/pipeline";
import { currentSurroundings, sourceFor } from "../pipelines/pipeline-source";
import type { Session } from "../session";
import type { Findings } from "./service";
import { revisionOf, watchPaths } from "./watch";

export function sourceOfTarget({ origin, settings, action }: PipelineTarget): PipelineSource {
  const source =
    "file" in origin
      ? sourceFor(origin.file, checkLoadOptions(origin.options), currentSurroundings())
      : shownSource(origin.handle);
  if (!source) throw new InspectorError("The kernel no longer has this pipeline. Run its cell again.");
  const sought = action === undefined ? source.action : action;
  return { ...withSettings(source, settings), ...(sought && { action: sought }) };
}

function withSettings(
  source: PipelineSource,
  { environment = source.environment, parameters = {} }: PipelineSettings,
): PipelineSource {
  const kept = Object.entries(source.parameters).filter(([name]) => !Object.hasOwn(parameters, name));
  const options = {
    ...optionsOf(source),
    // Empty means none, which need not be said unless Hop has a default.
    environment: environment || (readHopConfig(source.hopConfigFolder).defaultEnvironment && environment),
    parameters: Object.fromEntries([
      ...kept,
      ...Object.entries(parameters).filter(([, value]) => value !== ""),
    ]),
  };
  const surroundings = { ...currentSurroundings(), workingFolder: source.workingFolder };
  return { ...sourceFor(source.file, options, surroundings), inputs: source.inputs };
}

/** `files` are what the description depends on. */
export async function describePipeline(
  session: Session,
  target: PipelineTarget,
  signal: AbortSignal,
): Promise<{ description: PipelineDescription; files: string[] }> {
  const source = sourceOfTarget(target);
  const { file, environment } = source;
  const revision = await revisionOf(file);
  const user = userEnvironment();
  const canUseHop = hasHop(user);
  const { secretNames, files, ...findings } = await findingsOf(session, source, canUseHop, signal);
  const chosen = Object.entries(target.settings.parameters ?? {});
  const ownFile = environmentFile(source);
  const isPortable = secretNames.length === 0 && !hasInputs(source);
  return {
    description: {
      ...findings,
      file,
      revision,
      hasHop: canUseHop,
      offeredHop: canUseHop ? undefined : hopsFound(user)[0],
      load: loadCode(source, (name) => secretNames.includes(name)),
      savable: {
        ...target.settings,
        parameters: Object.fromEntries(chosen.filter(([name]) => !secretNames.includes(name))),
      },
      portable: isPortable
        ? {
            file,
            options: { ...optionsOf(source), paths: savedPaths(source), environment: ownFile ?? environment },
          }
        : undefined,
    },
    files,
  };
}

async function findingsOf(
  { projectReader }: Session,
  source: PipelineSource,
  hasHop: boolean,
  signal: AbortSignal,
): Promise<Findings & Pick<PipelineDescription, "action">> {
  const ofPipeline = (source: PipelineSource): Promise<Findings> =>
    projectReader.call("describe", { source, hasHop, configFolder: configFolder() }, { signal });
  if (!isWorkflowFile(source.file)) return ofPipeline(source);
  const { action, ...whole } = source;
  const workflow = {
    ...(await projectReader.call("describeWorkflow", whole, { signal })),
    loadKey: workflowKey(source),
  };
  if (!action) return workflow;
  const outline = outlineSource(source);
  const { graph, liveReaders, doubts, trusted, files, callingActions } = await (isWorkflowFile(outline.file)
    ? projectReader.call("describeWorkflow", outline, { signal })
    : ofPipeline(outline));
  // Without a rehearsal it lacks what the actions before it set and write.
  for (const transform of graph.transforms)
    if (transform.obstacle?.label !== NEEDS_HOP) delete transform.obstacle;
  return {
    ...{ ...workflow, graph, liveReaders, doubts, trusted, callingActions },
    // A nested workflow shows the outcomes of the whole one.
    ...(callingActions && { loadKey: workflowKey(whole) }),
    action: { ...action, pipeline: basename(outline.file) },
    files: [...workflow.files, ...files],
  };
}

/** Sends the description and the caches, and sends them again whenever they change. */
export function watchPipeline(
  session: Session,
  target: PipelineTarget,
  { signal, emit }: CallContext,
): Promise<void> {
  const sent = new Map<string, string>();
  const send = (topic: string, event: WatchEvent): void => {
    const text = JSON.stringify(event);
    if (sent.get(topic) !== text) emit(event);
    sent.set(topic, text);
  };
  const source = sourceOfTarget(target);
  const look = async (): Promise<string[]> => {
    const { description, files } = await describePipeline(session, target, signal);
    send("file", { description });
    if (isWorkflowFile(source.file)) return [source.file, ...files];
    const survey = await session.surveyCaches({ only: source }, signal);
    send("caches", { caches: await factsOf(session, survey.entries, signal) });
    return [source.file, ...files, (await session.catalog()).cachesFolder, ...survey.files];
  };
  const onFault = (fault: string): void => send("file", { fault });
  return watchPaths({ look, onFault, hints: session.hints }, signal);
}

/** A cache that is stale here may be fresh for the parameters that it was recorded with, as the cache browser says. */
async function factsOf(session: Session, entries: CacheEntry[], signal: AbortSignal): Promise<CacheFacts[]> {
  const ids = entries.filter(({ freshness }) => freshness?.state === "stale").map(({ id }) => id);
  const asRecorded = ids.length > 0 ? await session.listCaches({ ids }, signal) : [];
  return entries.flatMap(({ id, stream, rowCount = 0, capturedAt = "", freshness }) => {
    const own = asRecorded.find((entry) => entry.id === id && entry.freshness?.state !== "stale");
    const recordedWith = own && (ranWithLabel(own) || "other settings");
    return stream ? [{ id, stream, rowCount, capturedAt, freshness, recordedWith }] : [];
  });
}
