import { BUILTIN_LABEL } from "../engine/builtin-engine";
import type { PreparedRun } from "../engine/engine";
import { rehearsing } from "../engine/rehearsing";
import { countLabel, freshnessLabel, streamLabel, timeLabel } from "../protocol/labels";
import type { Freshness, StreamId } from "../protocol/result";
import type { Cut } from "./planner";

/** What a run reads from caches and what it executes. */
export interface Plan {
  /** What runs the transforms, such as "built-in engine" or "Apache Hop". */
  engine: string;
  caches: {
    id: string;
    stream: StreamId;
    rowCount: number;
    capturedAt: string;
    freshness: Freshness;
    packed: boolean;
    /** It has only the stream's first rows, which were enough. */
    isHead?: true;
  }[];
  /** Upstream first. Only writers have `writer`. Where both engines share the work, Hop's have `onHop`. */
  transforms: { name: string; writer?: "held" | "rehearsed" | "writing"; onHop?: true }[];
}

export function planOf(
  { running, inputs }: Cut,
  order: readonly string[],
  { engine, held, written, onHop }: PreparedRun,
): Plan {
  return {
    engine,
    caches: inputs.map(
      ({ manifest: { id, stream, rowCount, capturedAt, kept }, verdict, packed = false }) => ({
        id,
        stream,
        rowCount,
        capturedAt,
        freshness: verdict.freshness,
        packed,
        ...(kept?.isHead && { isHead: true }),
      }),
    ),
    transforms: order
      .filter((name) => running.has(name))
      .map((name) => ({
        name,
        ...(held.includes(name) && { writer: "held" }),
        ...(written.includes(name) && { writer: rehearsing.value ? "rehearsed" : "writing" }),
        ...(onHop?.includes(name) && { onHop: true }),
      })),
  };
}

export function planSentences({ engine, caches, transforms }: Plan, timeZone: string): string[] {
  const reads = caches.map(({ id, stream, rowCount, capturedAt, freshness, packed, isHead }) => {
    const facts = [
      `${isHead ? "its first " : ""}${countLabel(rowCount)}`,
      timeLabel({ capturedAt, timeZone }),
      freshnessLabel(freshness),
    ].join(", ");
    const asNamed = freshness.state === "stale" ? " It replays as recorded, because it was named." : "";
    return `Reads ${streamLabel(stream)} from ${packed ? "the archive's packed " : ""}${id} (${facts}).${asNamed}`;
  });
  const steps = transforms.map(
    ({ name, writer, onHop }) => `"${name}"${writer ? ` (${writer})` : ""}${onHop ? " (on Apache Hop)" : ""}`,
  );
  const isBuiltin = engine.startsWith(BUILTIN_LABEL);
  return [
    ...(reads.length > 0 ? reads : ["Reads no cache."]),
    `Executes ${steps.join(", ") || "no transform"}${isBuiltin ? "" : ` on ${engine}`}.`,
  ];
}
