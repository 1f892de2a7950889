import type { TranslationBundle } from "@jupyterlab/translation";
import {
  type Annotation,
  annotated,
  hopKey,
  type PipelineGraph,
  type Tone,
} from "../../../kernel-lib/src/protocol/graph";
import { countLabel, countText, streamLabel } from "../../../kernel-lib/src/protocol/labels";
import type { CacheFacts, RunProgress } from "../../../kernel-lib/src/protocol/pipeline-panel";
import { shorten } from "../../../kernel-lib/src/values/cell-text";

/** The most useful first. */
const CACHE_STATES = ["fresh", "unverified", "stale", "incomplete"] as const;
type CacheState = (typeof CACHE_STATES)[number];

function stateOf({ freshness }: CacheFacts): CacheState {
  return freshness?.state ?? "incomplete";
}

export function cacheBadge(cache: CacheFacts, trans: TranslationBundle): Required<Annotation> {
  const looks: Record<CacheState, [string, Tone]> = {
    fresh: [trans.__("fresh cache"), "good"],
    unverified: [trans.__("unverified cache"), "neutral"],
    stale: [trans.__("stale cache"), "warning"],
    incomplete: [trans.__("incomplete cache"), "bad"],
  };
  const [label, tone]: [string, Tone] = cache.recordedWith
    ? [trans.__("cache for %1", shorten(cache.recordedWith, 30)), "neutral"]
    : looks[stateOf(cache)];
  const facts = `${streamLabel(cache.stream)}, ${countLabel(cache.rowCount)}`;
  return { label, tone, detail: [facts, ...(cache.freshness?.reasons ?? [])].join("; ") };
}

/** The graph with a run's counts on its hops, and the state of each stream's best cache on its transforms. */
export function withOverlays(
  graph: PipelineGraph,
  run: RunProgress | null,
  caches: readonly CacheFacts[],
  trans: TranslationBundle,
): PipelineGraph {
  const counts = new Map(run?.hops.map((hop) => [hopKey(hop), hop.rows]));
  const rank = (cache: CacheFacts): number => CACHE_STATES.indexOf(stateOf(cache));
  const best = firstOfEach(
    [...caches].sort((a, b) => rank(a) - rank(b)),
    ({ stream }) => streamLabel(stream),
  );
  return annotated(graph, {
    transform: ({ name }) =>
      firstOfEach(
        best.filter(({ stream }) => stream.transform === name),
        stateOf,
      ).map((cache) => cacheBadge(cache, trans)),
    hop(hop) {
      const rows = counts.get(hopKey(hop));
      if (rows === undefined) return undefined;
      const count = countText(rows);
      if (run?.outdated.length)
        return { label: trans.__("%1 (outdated)", count), tone: "warning", detail: run.outdated.join("; ") };
      if (run?.ending === "completed") return { label: count, detail: trans.__("all its rows") };
      if (!run?.ending) return { label: `${count}…`, tone: "neutral", detail: trans.__("rows so far") };
      return {
        label: trans.__("%1 (partial)", count),
        tone: "warning",
        detail: trans.__("rows until the run stopped"),
      };
    },
  });
}

function firstOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}
