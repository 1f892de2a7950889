import type { HopCount } from "../../engine/engine";
import type { Link } from "../clone/clone";
import type { CopyStatus } from "../server/server-client";

/**
 * Hop counts rows by transform. A hop's count is what remains of such a total once the other hops at that end
 * are known. Where that never happens, the hop is left out.
 */
export function hopCountsOf(links: readonly Link[], copies: readonly CopyStatus[]): HopCount[] {
  const sums = [...new Set(copies.map(({ transform }) => transform))].flatMap((name) => {
    const total = (key: "read" | "written" | "rejected"): number =>
      copies.reduce((sum, copy) => sum + (copy.transform === name ? copy[key] : 0), 0);
    return [
      { links: links.filter(({ from, isError }) => from === name && isError), rows: total("rejected") },
      { links: links.filter(({ from, isError }) => from === name && !isError), rows: total("written") },
      { links: links.filter(({ to }) => to === name), rows: total("read") },
    ];
  });
  // A difference of totals that were taken while rows flow is less sure than one total.
  sums.sort((a, b) => a.links.length - b.links.length);
  const counts = new Map<Link, number>();
  for (let known = -1; known < counts.size;) {
    known = counts.size;
    for (const sum of sums) {
      const open = sum.links.filter((link) => !counts.has(link));
      const rest = sum.links.reduce((rows, link) => rows - (counts.get(link) ?? 0), sum.rows);
      if (open.length === 1) counts.set(open[0], Math.max(0, rest));
    }
  }
  return links.flatMap((link) => {
    const rows = counts.get(link);
    return link.hop && rows !== undefined ? { ...link.hop, rows } : [];
  });
}
