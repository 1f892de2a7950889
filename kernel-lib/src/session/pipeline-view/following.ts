import type { MadeFrom } from "../../jobs/made-from";
import type { PipelineSource } from "../../pipeline/load";
import { countLabel, streamLabel } from "../../protocol/labels";
import type { PipelineAction } from "../../protocol/pipeline-actions";
import type { Edits, SavedResult, StreamId } from "../../protocol/result";
import { digestOf } from "../../store/manifest";
import { optionsOf } from "../pipelines/load-code";
import type { Session } from "../session";
import { revisionsOf, watchPaths } from "./watch";

/** A widget's latest inspection. One that failed has no layers. */
export interface Shown {
  readonly title: string;
  readonly action: PipelineAction;
  readonly isPreview?: boolean;
  /** For the pipeline of an action: that pipeline, with what the action gave it. */
  readonly reached?: PipelineSource;
  readonly layers: readonly { id: string; stream: StreamId; madeFrom?: MadeFrom }[];
  /** The state of the files and parameters that it was last tried with. */
  followedAt?: string;
  /** The one that it was made in, if it followed an edit. Rows of a pipe are outdated even in that. */
  madeAt?: string;
}

/** Calls `onOutdated` once for each state of the pipeline in which the shown rows are no longer its rows. */
export function followEdits(
  session: Session,
  shown: Shown,
  sourceNow: () => PipelineSource,
  { onOutdated, onCurrent }: Record<"onOutdated" | "onCurrent", () => void>,
  signal: AbortSignal,
): Promise<void> {
  const made = shown.layers.flatMap(({ madeFrom }) => madeFrom ?? []);
  async function look(): Promise<string[]> {
    const source = sourceNow();
    const { changes, files } = await session.changesSince(made, source, signal);
    const state = digestOf([await revisionsOf(files), optionsOf(source)]);
    if (signal.aborted || state === shown.followedAt) return files;
    if (made.length > 0 && changes.length === 0) {
      shown.followedAt = undefined;
      onCurrent();
      return files;
    }
    // Without rows to judge, any change after the failure may have mended it.
    const isDue = made.length > 0 ? state !== shown.madeAt : shown.followedAt !== undefined;
    shown.followedAt = state;
    if (isDue) onOutdated();
    return files;
  }
  return watchPaths({ look, onFault: () => {}, hints: session.hints }, signal);
}

/** Notes in each new layer how it differs from the one that it follows. */
export async function markEdits(session: Session, before: Shown, result: SavedResult): Promise<void> {
  const { layers, status } = result;
  for (const snapshot of layers) {
    const { id, stream } = snapshot.info;
    const earlier = before.layers.find((layer) => streamLabel(layer.stream) === streamLabel(stream));
    if (!earlier || !session.layers.has(earlier.id)) continue;
    const { layer, workFolder } = await session.paramsOf(id);
    const params = { before: session.layers.get(earlier.id).layer.store, after: layer.store, workFolder };
    // The user may close the earlier layer meanwhile.
    snapshot.info = {
      ...snapshot.info,
      edits: await session.runner.call("edits", params).catch(() => undefined),
    };
  }
  const sentences = layers.flatMap(({ info: { edits, stream } }) =>
    edits ? `${layers.length > 1 ? `${streamLabel(stream)}: ` : ""}${editsSentence(edits)}` : [],
  );
  result.status = { ...status, notes: [...sentences, ...status.notes] };
}

function editsSentence({ cells, newFields, newRows, goneRowCount }: Edits): string {
  const counts: [number, string, string][] = [
    [Object.values(cells).flat().length, "cell", "changed"],
    [newFields.length, "field", "added"],
    [newRows.length, "row", "came"],
    [goneRowCount, "row", "went"],
  ];
  const parts = counts.flatMap(([count, noun, verb]) =>
    count > 0 ? `${countLabel(count, noun)} ${verb}` : [],
  );
  return `${parts.join(", ") || "No cell changed"}.`;
}
