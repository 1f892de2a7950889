import { z } from "zod";
import type { RehearsedTarget } from "../../jobs/target-keeper";
import { removeFolder } from "../../system/private-folder";
import { type ComparedStream, layersOf } from "../analyses/diff-result";
import { type CallContext, readNow } from "../calls";
import { checker } from "../checker";
import { requireOpenInputs } from "../pipelines/inputs";
import { SOURCE_OPTIONS, type SourceOptions } from "../pipelines/load-options";
import type { PipelineLike } from "../pipelines/pipeline";
import { runSourceIn, type WorkflowLike } from "../pipelines/workflow";
import { orderOf } from "../runs/jobs";
import { RECORD_OPTIONS, type RecordOptions } from "../runs/options";
import { RunError } from "../runs/result";
import type { Session } from "../session";
import { compareTarget, Rehearsal } from "./rehearsal";

export interface RehearseOptions
  extends Omit<RecordOptions, "write" | "engine">, Pick<SourceOptions, "sandbox"> {
  /** "auto" by default: your Apache Hop runs the transforms that we lack, if they neither read nor write. */
  engine?: "auto" | "builtin";
}

const { timeout, signal, runConfig, trust, crs } = RECORD_OPTIONS;
const checkOptions = checker<RehearseOptions>({
  ...{ timeout, signal, runConfig, trust, crs },
  engine: z.enum(["auto", "builtin"]),
  sandbox: SOURCE_OPTIONS.sandbox,
});

/** @internal */
export function rehearseIn(
  session: Session,
  given: PipelineLike | WorkflowLike,
  options?: RehearseOptions,
): Promise<Rehearsal> {
  const checked = readNow(() => structuredClone({ ...checkOptions(options), signal: undefined }));
  const loaded = readNow(() => runSourceIn(session, given));
  return session.calls.add(async (context) => {
    const { sandbox, timeout: timeoutSeconds, ...rest } = await checked;
    const { runConfig, ...order } = orderOf({ request: { kind: "run" }, write: [], timeoutSeconds }, rest);
    const source = { ...(await loaded), runConfig, ...(sandbox && { sandbox }) };
    requireOpenInputs(source, session);
    const started = performance.now();
    const { targets, ...report } = await session.runner.call(
      "rehearse",
      { ...order, source, ...(await session.whereabouts()) },
      {
        signal: context.signal,
        killIfStuck: true,
        onEvent: (event) => {
          const { text } = event as { text?: string };
          if (text !== undefined) context.progress(text);
        },
      },
    );
    const compared = await compareTargets(session, targets, context).catch(async (error: unknown) => {
      const kept = [...report.layers, ...targets.flatMap(({ before, after }) => [before, after])];
      for (const { store } of kept) await removeFolder(store.folder);
      throw error;
    });
    const status = { ...report.status, seconds: (performance.now() - started) / 1000 };
    const rehearsal = new Rehearsal(session, source, { ...report, status }, targets, compared);
    if (status.ending !== "completed") throw new RunError(rehearsal);
    return rehearsal;
  }, options?.signal);
}

async function compareTargets(
  session: Session,
  targets: readonly RehearsedTarget[],
  context: CallContext,
): Promise<ComparedStream[]> {
  const compared: ComparedStream[] = [];
  try {
    for (const target of targets) compared.push(await compareTarget(session, target, context));
    return compared;
  } catch (error) {
    for (const { store } of compared.flatMap(layersOf)) await removeFolder(store.folder);
    throw error;
  }
}
