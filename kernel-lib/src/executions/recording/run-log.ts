import type { Activity } from "../../engine/activity";
import type { RunStatus } from "../../protocol/result";
import { localTimeText } from "../../values/local-time";
import { Timestamp } from "../../values/timestamp";

export interface RunEnd extends Pick<RunStatus, "ending" | "error" | "notes"> {
  readonly at: number;
}

interface RunSoFar {
  /** The pipeline's. */
  readonly name: string;
  readonly timeZone: string;
  readonly startedAt: number;
  /** A real Hop has a log of its own, which stands in place of our lines on the transforms. */
  readonly engineLog?: string;
  readonly activities: readonly Activity[];
  readonly end?: RunEnd;
}

/** In the form of Hop's lines. */
export function runLog({ name, timeZone, startedAt, engineLog, activities, end }: RunSoFar): string {
  const line = (at: number, text: string, subject = name): string => {
    const time = localTimeText(Timestamp.fromMillis(at), timeZone).slice(0, 19).replaceAll("-", "/");
    return `${time} - ${subject} - ${text}`;
  };
  const endedLine = ({ transform, copy, state, endedAt, counts }: Activity): string[] => {
    if (!endedAt || state === "running") return [];
    const figures = Object.entries(counts).flatMap(([metric, count]) =>
      count ? [`${metric} ${count}`] : [],
    );
    return [line(endedAt, `It ${state}: ${figures.join(", ") || "no rows"}.`, `${transform}.${copy}`)];
  };

  const inOrder = activities.toSorted((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0));
  const lines = engineLog?.trimEnd()
    ? [engineLog.trimEnd()]
    : [line(startedAt, "The pipeline started."), ...inOrder.flatMap(endedLine)];
  if (end) {
    const { at, notes, error, ending } = end;
    lines.push(...notes.map((note) => line(at, note)));
    if (error !== undefined) lines.push(line(at, `ERROR: ${error}`));
    lines.push(line(at, `The pipeline ended after ${((at - startedAt) / 1000).toFixed(3)} s: ${ending}.`));
  }
  return `${lines.join("\n")}\n`;
}
