import type { CacheMethods } from "../../protocol/caches-panel";
import { RESULT_MIME_TYPE, type SavedResult } from "../../protocol/result";
import type { CallContext } from "../../system/worker-port";
import { openCache } from "../runs/cache-list";
import { toMimeBundle } from "../host";
import { currentSurroundings } from "../pipelines/pipeline-source";
import type { Session } from "../session";

type CachesPanel = {
  [Method in keyof CacheMethods]: (
    params: Parameters<CacheMethods[Method]>[0],
    context: CallContext,
  ) => Promise<ReturnType<CacheMethods[Method]>>;
};

/** None of these is a call in the session's queue: they must not wait for a cell, nor show in its output. */
export function cachesPanel(session: Session): CachesPanel {
  return {
    list: async (_params, { signal }) => ({
      caches: await session.inspector.listCaches(undefined, signal),
      budgetBytes: session.cache.budgetBytes,
      timeZone: currentSurroundings().timeZone,
    }),
    async view(cache, { signal }) {
      const result = await openCache(session, cache, signal);
      try {
        return (await result[toMimeBundle]())[RESULT_MIME_TYPE] as SavedResult;
      } finally {
        result.layers[0].handOver();
      }
    },
    setPinned: async ({ id, pinned }) => (await session.catalog()).setPinned(id, pinned),
    delete: async ({ id }) => (await session.catalog()).delete(id),
    provenance: async ({ id }) => (session.layers.has(id) && session.layers.get(id).provenance) || {},
  };
}
