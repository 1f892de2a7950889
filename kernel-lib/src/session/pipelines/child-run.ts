import { z } from "zod";
import { Refusal, UsageError } from "../../errors";
import type { ChildRun } from "../../jobs/child-run";
import type { JobRequest } from "../../jobs/job";
import type { PipelineSource } from "../../pipeline/load";
import type { CallContext } from "../calls";
import { checker, countShape } from "../checker";
import { orderOf, performJob } from "../runs/jobs";
import { RECORD_OPTIONS, type RecordOptions } from "../runs/options";
import type { Session } from "../session";
import { ofLayer } from "./inputs";

export interface ChildRunOptions extends Pick<RecordOptions, "trust" | "timeout" | "signal"> {
  /** For an executor that runs in several copies, from 0. Each counts its own runs. */
  copy?: number;
}

const { trust, timeout, signal } = RECORD_OPTIONS;
const checkOptions = checker<ChildRunOptions>({ trust, timeout, signal, copy: countShape });

/** The run's rows stay in a layer, which lives as long as the source. */
export async function childRunSource(
  session: Session,
  parent: PipelineSource,
  { transform, number, options }: { transform: string; number: number; options?: ChildRunOptions },
  context: CallContext,
): Promise<{ source: PipelineSource; rowCount: number }> {
  if (typeof transform !== "string" || !z.int().positive().safeParse(number).success)
    throw new UsageError(
      'Give a Pipeline executor and the number of a run, from 1, as in childRun("Load", 3).',
    );
  const { copy = 0, ...checked } = checkOptions(options);
  const request: JobRequest = {
    kind: "inspect",
    selectors: [{ transform, copy }],
    sample: { sampling: { mode: "first", size: Number.MAX_SAFE_INTEGER }, where: [] },
    soughtRun: { transform, copy, number },
  };
  const order = orderOf({ request, write: [], timeoutSeconds: checked.timeout }, checked);
  let run: ChildRun | undefined;
  const { layers, status } = await performJob(
    session,
    parent,
    order,
    context,
    (report) => (run = report.childRun),
  );
  if (!run) throw new Refusal(`Run ${number} of "${transform}" was not reached: ${status.ending}.`);
  const rows = ofLayer(transform, layers[0], session, true);
  const inputs = Object.fromEntries(run.takers.map((name) => [name, rows]));
  return { source: { ...run.source, inputs }, rowCount: layers[0].info.rowCount };
}
