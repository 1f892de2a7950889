import type { Freshness, LayerInfo } from "../protocol/result";

const WORST_FIRST = ["stale", "unverified"] as const;

/** What a layer that is made from these takes over: the oldest capture, every doubt, and what the latest run was given. */
export function inheritedFrom(
  sources: readonly LayerInfo[],
): Pick<LayerInfo, "capturedAt" | "freshness" | "ranWith" | "ranWithBefore" | "isRehearsed"> {
  const known = sources.flatMap(({ freshness }) => freshness ?? []);
  const state = WORST_FIRST.find((worst) => known.some((each) => each.state === worst));
  const freshness: Freshness | undefined = state && {
    state,
    reasons: [...new Set(known.flatMap(({ reasons }) => reasons))],
  };
  const latest = sources.toSorted((a, b) => a.capturedAt.localeCompare(b.capturedAt)).at(-1);
  // A finding is never judged again, so it does not call itself fresh.
  return {
    capturedAt: sources.map(({ capturedAt, sourcesReadAt = capturedAt }) => sourcesReadAt).sort()[0],
    ranWith: latest?.ranWith,
    ranWithBefore: latest?.ranWithBefore,
    ...(sources.some(({ isRehearsed }) => isRehearsed) && { isRehearsed: true }),
    ...(freshness && { freshness }),
  };
}
