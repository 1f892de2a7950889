// One run of a pipeline that an action starts.
import { basename } from "node:path";
import { BuiltinEngine } from "../engine/builtin-engine";
import { givenAsTheyAre } from "../engine/child-runs";
import type { PreparedRun, RunOptions, RunOutcome } from "../engine/engine";
import { type ResultVariable, RunResult } from "../engine/run-result";
import { Topology } from "../engine/topology";
import type { GivenRows } from "../engine/transform";
import { defectFrames, InspectorError, messageOf, orFault, Refusal } from "../errors";
import type { NormalRun } from "../jobs/job";
import { startedTransforms } from "../pipeline/definition";
import type { LoadedPipeline } from "../pipeline/load";
import type { RunStatus } from "../protocol/result";
import { MemoryGuard } from "../system/memory-guard";
import { registry } from "../transforms/registry";
import { FILE_FIELDS } from "../transforms/results/result-files";
import type { Field } from "../values/field";
import type { Row } from "../values/value";
import type { Log } from "./log";
import { ActionResult, COUNTERS, fileNameOf, type ResultRow } from "./result";

const FILE_TYPES: Readonly<Record<string, string>> = {
  GENERAL: "General",
  LOG: "Log",
  ERRORLINE: "Error line",
  ERROR: "Error",
  WARNING: "Warning",
};

export interface PipelineOptions extends Pick<RunOptions, "signal" | "scratchFolder"> {
  readonly mayWrite: boolean;
  /** The transforms that the user declares free of effects, in whichever pipeline. */
  readonly trust?: readonly string[];
  readonly log: Log;
  /** Watches the run. */
  conduct?(steps: NormalRun): Promise<unknown>;
}

export interface PipelineOutcome {
  readonly result: ActionResult;
  readonly variables: readonly ResultVariable[];
  readonly notes: readonly string[];
  /** Absent if it failed before it could start. */
  readonly run?: PreparedRun;
}

/** Whether Hop would fail as well, and go on from there. What only we cannot do must not pass for that. */
export function isHopsFailure(error: unknown): error is InspectorError {
  if (error instanceof InspectorError) return !(error instanceof Refusal) && !defectFrames(error);
  return typeof (error as NodeJS.ErrnoException | null)?.syscall === "string";
}

export async function runPipeline(
  pipeline: LoadedPipeline,
  previous: ActionResult,
  { conduct, mayWrite, trust, log, ...options }: PipelineOptions,
): Promise<PipelineOutcome> {
  const topology = new Topology(pipeline, registry);
  await using kept = new RunResult([], () => Promise.resolve(options.scratchFolder));
  let run: PreparedRun | undefined;
  let outcome: Partial<RunOutcome> = {};
  const steps: NormalRun = {
    topology,
    async prepare(streams) {
      const running = startedTransforms(pipeline.definition);
      const section = {
        pipeline,
        running,
        feeds: [],
        streams,
        trust: new Set(trust),
        inputs: givenBy(previous, topology),
      };
      run = await new BuiltinEngine(registry).prepare({ ...section, write: mayWrite ? "all" : new Set() });
      if (!mayWrite && run.held.length > 0)
        throw new Refusal(`"${run.held[0]}" writes, and the workflow cannot hold it.`);
      return run;
    },
    async capture(prepared) {
      const startedAt = performance.now();
      const { ending, error, notes } = (outcome = await prepared.execute([], { ...options, result: kept }));
      const status: RunStatus = {
        ending: error ? "failed" : ending === "aborted" ? "cancelled" : "completed",
        ...(error && { error: messageOf(error) }),
        ...{ held: [], written: [...prepared.written], notes: [...notes] },
        seconds: (performance.now() - startedAt) / 1000,
      };
      return { status, layers: [], hops: prepared.hopCounts() };
    },
  };
  try {
    await (conduct ? conduct(steps) : steps.capture(await steps.prepare([])));
  } catch (error) {
    outcome = { error: error as Error };
  }
  options.signal.throwIfAborted();
  const { error, notes = [] } = outcome;
  if (error && !isHopsFailure(error)) throw error;

  const result = await resultOf(topology, run, kept, log);
  if (!run) result.lines = previous.lines;
  if (error) {
    const cause = `${basename(pipeline.source.file)}: ${error.message}`;
    log.write(pipeline.definition.name, error.message, "Error");
    if (!topology.stopsWithoutError(run?.activity?.() ?? [])) result.end(false, [cause]);
  }
  return { result, variables: kept.variables, notes, run };
}

async function resultOf(
  { pipeline }: Topology,
  run: PreparedRun | undefined,
  kept: RunResult,
  log: Log,
): Promise<ActionResult> {
  const result = new ActionResult();
  const activity = run?.activity?.() ?? [];
  for (const counter of COUNTERS.filter((each) => each !== "Deleted"))
    result.lines[counter] = Math.max(0, ...activity.map(({ counts }) => counts[counter] ?? 0));
  for (const { transform, copy, state, counts } of activity) {
    const { Input = 0, Output = 0, Read = 0, Written = 0, Updated = 0 } = counts;
    const figures = `I=${Input}, O=${Output}, R=${Read}, W=${Written}, U=${Updated}, E=${Number(state === "failed")}`;
    if (/=[1-9]/.test(figures)) log.write(`${transform}.${copy}`, `Finished processing (${figures})`);
  }

  const rows: ResultRow[] = [];
  const guard = new MemoryGuard("the result rows");
  for (const { fields, rows: queue } of kept.rows)
    await queue.drain((values) => void (guard.hold(values), rows.push({ fields, values })));
  result.rows = rows;

  const doubt = orFault(() => run?.addListedFiles?.(kept));
  const parentOrigin = pipeline.definition.name;
  result.addFiles(
    [...kept.files.values()].map((file) => ({ ...file, parentOrigin })),
    doubt instanceof InspectorError ? `In ${basename(pipeline.source.file)}, ${doubt.message}` : undefined,
  );
  return result;
}

/** By transform: the rows or files of the result, for those that read them. */
export function handedRows(
  previous: ActionResult,
  topology: Topology,
): Map<string, { fields: readonly Field[]; rows: readonly Row[] }> {
  return new Map(
    [...startedTransforms(topology.pipeline.definition)].flatMap((name) => {
      const { takesResultRows, takesResultFiles } = topology.declarationOf(name) ?? {};
      if (takesResultFiles) return [[name, { fields: FILE_FIELDS, rows: fileRows(previous) }] as const];
      return takesResultRows ? [[name, withOneLayout(previous.rows)] as const] : [];
    }),
  );
}

export function givenBy(previous: ActionResult, topology: Topology): Map<string, GivenRows> {
  return new Map([...handedRows(previous, topology)].map(([name, table]) => [name, givenAsTheyAre(table)]));
}

function withOneLayout(rows: readonly ResultRow[]): { fields: readonly Field[]; rows: readonly Row[] } {
  const layouts = [...new Set(rows.map(({ fields }) => fields))];
  if (new Set(layouts.map((fields) => fields.map(({ type }) => type).join())).size > 1)
    throw new Refusal("The result has rows with unlike fields, which is not supported.");
  return { fields: layouts.at(0) ?? [], rows: rows.map(({ values }) => values) };
}

function fileRows({ files }: ActionResult): Row[] {
  return files.map((file) => [
    FILE_TYPES[file.type] ?? file.type,
    fileNameOf(file),
    file.uri.replaceAll(" ", "%20"),
    file.parentOrigin,
    file.origin,
    null,
    file.addedAt,
  ]);
}

/** With the figures of the result that its transforms read. */
export function withFigures(pipeline: LoadedPipeline, previous: ActionResult): LoadedPipeline {
  const figures: Record<string, () => string | number | boolean | null> = {
    ...Object.fromEntries(
      COUNTERS.map((counter) => [`nr lines ${counter.toLowerCase()}`, () => previous.lines[counter]]),
    ),
    result: () => previous.isTrue,
    "entry nr": () => previous.depth + 1,
    "nr errors": () => previous.errors,
    "nr rows": () => previous.rows.length,
    "nr files": () => previous.files.length,
    "log text": () => previous.logText,
  };
  const read = pipeline.definition.transforms.flatMap(
    ({ type, settings }) => registry(type)?.resultFigures?.(settings) ?? [],
  );
  const previousResult = Object.fromEntries(
    read.flatMap((key) => (Object.hasOwn(figures, key) ? [[key, figures[key]()]] : [])),
  );
  return { ...pipeline, source: { ...pipeline.source, previousResult } };
}
