import { InspectorError } from "../../errors";
import type { CacheListing, CacheMethods } from "../../protocol/caches-panel";
import type { CallContext } from "../../system/worker-port";
import { onlyNews, watchLayer } from "../layers/currency";
import { watchPaths } from "../pipeline-view/watch";
import { currentSurroundings } from "../pipelines/pipeline-source";
import { deleteCache, openCache } from "../runs/cache-list";
import type { Session } from "../session";
import { handOver, type PanelOf } from "./panel";

/** None of these is a call in the session's queue: they must not wait for a cell, nor show in its output. */
export function cachesPanel(session: Session): PanelOf<CacheMethods> {
  return {
    watch: (_params, context) => watchCaches(session, context),
    watchLayer: ({ id }, context) => watchLayer(session, id, context),
    view: async ({ id }, { signal }) => handOver(await openCache(session, { id }, signal)),
    setPinned: async ({ id, pinned }) => (await session.catalog()).setPinned(id, pinned),
    async isOpen({ id }) {
      await session.layers.letGoIfUnreachable(id);
      return (await (await session.catalog()).entries()).some((entry) => entry.id === id && entry.open);
    },
    delete: ({ id }) => deleteCache(session, id),
    provenance: async ({ id }) => (session.layers.has(id) && session.layers.get(id).provenance) || {},
  };
}

/** Each cache is judged with the options that it was recorded with, so every kernel says the same of it. */
async function watchCaches(session: Session, { signal, emit }: CallContext): Promise<void> {
  const send = onlyNews<CacheListing>(emit);
  async function look(): Promise<string[]> {
    const { entries, files } = await session.surveyCaches({ asRecorded: true, withKept: true }, signal);
    send({
      caches: entries,
      budgetBytes: session.cache.budgetBytes,
      timeZone: currentSurroundings().timeZone,
    });
    return [...(await (await session.catalog()).changingFolders()), ...files];
  }
  const failure = new AbortController();
  const onFault = (message: string): void => failure.abort(new InspectorError(message));
  await watchPaths({ look, onFault, hints: session.hints }, AbortSignal.any([signal, failure.signal]));
  failure.signal.throwIfAborted();
}
