import { basename } from "node:path";
import { InspectorError } from "../../errors";
import type { CacheEntry } from "../../jobs/cache-list";
import type { PipelineSource } from "../../pipeline/load";
import { figureLabel } from "../../protocol/execution-labels";
import { bytesLabel, freshnessLabel, ranWithLabel, streamLabel, timeLabel } from "../../protocol/labels";
import type { MimeBundle } from "../../protocol/result";
import { blocksBundle, type Displayable, toMimeBundle, withHidden } from "../display";
import { currentSurroundings } from "../pipelines/pipeline-source";
import type { Session } from "../session";
import { reportWithoutRun, Result } from "./result";

const COLUMNS = ["id", "pipeline", "stream", "rows", "size", "captured", "state", "freshness"];
const ALIGNS_RIGHT = COLUMNS.map((name) => name === "rows" || name === "size");

export interface CacheHandle extends CacheEntry {
  /** Shows it as map and table, and protects it until the result is closed. Fails if it is damaged. */
  view(): Promise<Result>;
  /** Protects it from eviction and deletion, also after this kernel has ended. */
  pin(): Promise<void>;
  unpin(): Promise<void>;
  /** Fails if it is open or pinned. */
  delete(): Promise<void>;
}

/** The caches, newest first. As a cell's value it shows as a table. */
export interface CacheList extends Array<CacheHandle>, Displayable {
  /** The sources that inspections kept by themselves. They are not among the list's own items. */
  kept: CacheHandle[];
  /** The cache with this id. Fails if there is none. */
  get(id: string): CacheHandle;
}

interface CacheReference {
  id: string;
  /** What it is judged by. Without it, the options that it was recorded with. */
  only?: PipelineSource;
}

export function cacheList(session: Session, entries: CacheEntry[], only?: PipelineSource): CacheList {
  const handles = entries.map((entry) =>
    withHidden(
      entry,
      cacheActions(session, { id: entry.id, only: only ?? session.loaded.get(entry.pipeline ?? "") }),
    ),
  );
  const get = (id: string): CacheHandle => {
    const found = handles.find((handle) => handle.id === id);
    if (found) return found;
    throw new InspectorError(`There is no cache "${id}". It may have expired: pin those that you need.`);
  };
  const recorded = handles.filter(({ isKept }) => !isKept);
  const kept = handles.filter(({ isKept }) => isKept);
  return withHidden(recorded, { kept, get, [toMimeBundle]: () => listBundle(session, entries) });
}

export function cacheActions(
  session: Session,
  { id, only }: CacheReference,
): Omit<CacheHandle, keyof CacheEntry> {
  const { calls } = session;
  return {
    pin: () => calls.add(async () => (await session.catalog()).setPinned(id, true)),
    unpin: () => calls.add(async () => (await session.catalog()).setPinned(id, false)),
    delete: () => calls.add(() => deleteCache(session, id)),
    view: () => calls.add(({ signal }) => openCache(session, { id, only }, signal)),
  };
}

export async function deleteCache(session: Session, id: string): Promise<void> {
  await session.layers.letGoIfUnreachable(id);
  await (await session.catalog()).delete(id);
}

export async function openCache(
  session: Session,
  { id, only }: CacheReference,
  signal: AbortSignal,
): Promise<Result> {
  const { freshness, pipeline } =
    (await session.listCaches({ ids: [id], only }, signal)).find((each) => each.id === id) ?? {};
  const layer = await session.open(id, "code", signal);
  if (!layer) throw new InspectorError(`There is no cache "${id}".`);
  session.layers.get(id).provenance ??= { file: pipeline };
  const layers = [{ ...layer, info: { ...layer.info, freshness } }];
  return new Result(
    session,
    pipeline && basename(pipeline),
    reportWithoutRun(layers, [`Opened ${id}; nothing ran.`], 0),
  );
}

function listBundle({ cache }: Session, entries: CacheEntry[]): MimeBundle {
  if (entries.length === 0) return { "text/plain": "There are no caches." };
  const { timeZone } = currentSurroundings();
  const rows = entries.map((entry) => [
    entry.id,
    basename(entry.pipeline ?? ""),
    [entry.stream && streamLabel(entry.stream), ranWithLabel(entry)].filter(Boolean).join(" · "),
    figureLabel(entry.rowCount),
    bytesLabel(entry.bytes),
    entry.capturedAt ? timeLabel({ capturedAt: entry.capturedAt, timeZone }) : "",
    [
      entry.basis ? "partial" : entry.state,
      ...(entry.isKept ? ["kept by inspect"] : []),
      ...(entry.pinned ? ["pinned"] : []),
      ...(entry.open ? ["open"] : []),
    ].join(", "),
    entry.fault ?? (entry.freshness ? freshnessLabel(entry.freshness) : ""),
  ]);
  const used = bytesLabel(entries.reduce((sum, { bytes }) => sum + bytes, 0));
  const summary = `${used} of a budget of ${bytesLabel(cache.budgetBytes)}.`;
  return blocksBundle([{ header: COLUMNS, rows, alignsRight: ALIGNS_RIGHT }, summary]);
}
