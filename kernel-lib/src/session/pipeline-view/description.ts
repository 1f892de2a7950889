import { resolve } from "node:path";
import { InspectorError, messageOf } from "../../errors";
import type { PipelineSource } from "../../pipeline/load";
import type {
  CacheFacts,
  PipelineDescription,
  PipelineMethods,
  PipelineTarget,
  WatchEvent,
} from "../../protocol/pipeline-panel";
import type { CallContext } from "../../system/worker-port";
import { checkLoadOptions } from "../options";
import { pipelineViewer, shownSource } from "../pipeline";
import { currentSurroundings, sourceFor } from "../pipeline-source";
import type { Session } from "../session";
import { environmentFile, hasInputs, loadCode, optionsOf, withSettings } from "./loading";
import { revisionOf, watchPaths } from "./watch";

type Located = Parameters<PipelineMethods["describe"]>[0];

export function sourceOfTarget({ origin, settings }: PipelineTarget): PipelineSource {
  const source =
    "file" in origin
      ? sourceFor(origin.file, checkLoadOptions(origin.options), currentSurroundings())
      : shownSource(origin.handle);
  if (!source) throw new InspectorError("The kernel no longer has this pipeline. Run its cell again.");
  return withSettings(source, settings);
}

/** `files` are what the description depends on. */
export async function describePipeline(
  session: Session,
  { target, folder }: Located,
  signal: AbortSignal,
): Promise<{ description: PipelineDescription; files: string[] }> {
  const source = sourceOfTarget(target);
  const { file, environment } = source;
  const revision = await revisionOf(file);
  const { secretNames, files, ...findings } = await pipelineViewer(session).call("describe", source, {
    signal,
  });
  const chosen = Object.entries(target.settings.parameters ?? {});
  const ownFile = environmentFile(source);
  const isPortable = secretNames.length === 0 && !hasInputs(source);
  return {
    description: {
      ...findings,
      file,
      revision,
      environment,
      load: loadCode(source, secretNames, folder),
      savable: {
        ...target.settings,
        parameters: Object.fromEntries(chosen.filter(([name]) => !secretNames.includes(name))),
      },
      portable: isPortable
        ? { file, options: { ...optionsOf(source), environment: ownFile ?? environment } }
        : undefined,
    },
    files: ownFile ? [ownFile, ...files] : files,
  };
}

/** Sends the description and the caches, and sends them again whenever they change. */
export function watchPipeline(
  session: Session,
  params: Located,
  { signal, emit }: CallContext,
): Promise<void> {
  const sent = new Map<string, string>();
  const send = (topic: string, event: WatchEvent): void => {
    const text = JSON.stringify(event);
    if (sent.get(topic) !== text) emit(event);
    sent.set(topic, text);
  };
  const source = sourceOfTarget(params.target);
  let paths = [source.file];
  return watchPaths(async () => {
    try {
      const { description, files } = await describePipeline(session, params, signal);
      send("file", { description });
      const caches = await cachesOf(session, source, signal);
      send("caches", { caches });
      const catalog = await session.catalog();
      // An incomplete cache may still be recording, in any kernel.
      const unfinished = caches.filter(({ freshness }) => !freshness).map(({ id }) => catalog.folderOf(id));
      paths = [source.file, ...files, catalog.cachesFolder, ...unfinished];
    } catch (error) {
      send("file", { fault: messageOf(error) });
      if (source.environment)
        paths = [...new Set([...paths, resolve(source.workingFolder, source.environment)])];
    }
    return paths;
  }, signal);
}

/** Not through the queue of calls, so that badges keep up during a run. */
async function cachesOf(session: Session, only: PipelineSource, signal: AbortSignal): Promise<CacheFacts[]> {
  const { owner } = await session.workspace();
  const params = { cache: session.cache, owner, surroundings: currentSurroundings(), only, loaded: [] };
  const entries = await session.runner.call("listCaches", params, { signal });
  return entries.flatMap(({ id, stream, rowCount = 0, capturedAt = "", freshness }) =>
    stream ? [{ id, stream, rowCount, capturedAt, freshness }] : [],
  );
}
