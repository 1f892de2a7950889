import type { PipelineSource } from "../../pipeline/load";
import type { StoredLayer } from "../../query/query-service";
import type { Session } from "../session";

/** The layers with their caches' freshness judged again, since a layer keeps the verdict from when it was opened. */
export async function withPresentFreshness(
  session: Session,
  layers: readonly StoredLayer[],
  signal: AbortSignal,
): Promise<StoredLayer[]> {
  const caches = layers.filter(({ info }) => info.kind === "cache" && info.ending === "completed");
  const sourceOf = ({ info: { id } }: StoredLayer): PipelineSource | undefined =>
    session.layers.has(id) ? session.layers.get(id).source : undefined;
  const judged = new Map<string, StoredLayer["info"]["freshness"]>();
  for (const source of new Set(caches.map(sourceOf))) {
    const ids = caches.filter((cache) => sourceOf(cache) === source).map(({ info }) => info.id);
    for (const { id, freshness } of await session.listCaches({ ids, only: source }, signal))
      judged.set(id, freshness);
  }
  return layers.map(({ info, store }) => ({
    store,
    info: judged.has(info.id) ? { ...info, freshness: judged.get(info.id) } : info,
  }));
}
