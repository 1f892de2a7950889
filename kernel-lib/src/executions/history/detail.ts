import { messageOf } from "../../errors";
import type {
  ExecutionDetail,
  ExecutionStatus,
  ExecutionStep,
  ListedExecution,
  RowsKind,
} from "../../protocol/executions";
import type { PipelineGraph } from "../../protocol/graph";
import { parametersLabel } from "../../protocol/labels";
import { isRun, ranWithIn } from "../documents";
import type { ExecutionData } from "../execution-data";
import type { ExecutionSummary } from "../listing";
import type { Location } from "../location";
import { type FoundRun, partsOf, requireRun } from "./family";
import { metricsOf, summed } from "./metrics";
import { listed } from "./query";
import { pipelineGraph, workflowGraph } from "./run-graph";
import { storedSets } from "./stored-sets";

const SHOWN_LOG_CHARACTERS = 200_000;
/** The worst of a transform's copies speaks for all. */
const STATUS_ORDER = ["failed", "abandoned", "running", "stopped", "finished"] as const;

export async function detailOf(location: Location, id: string): Promise<ExecutionDetail> {
  const run = await requireRun(location, id);
  const { execution, state, summary } = run;
  const { parts, runs } = await partsOf(location, [id]);
  const faults: string[] = [];
  const data = await location.data(id).catch((error: unknown) => (faults.push(messageOf(error)), []));
  faults.push(...data.flatMap(({ fault }) => fault ?? []));

  const isWorkflow = execution.executionType === "Workflow";
  const steps = (isWorkflow ? actionSteps : transformSteps)(run, parts, runs, data);
  const direct = runs.filter(({ parentId }) => parentId === id).map(listed);
  if (direct.length > 0) steps.push({ name: summary.name, copies: 1, rows: [], runs: direct });
  let graph: PipelineGraph | undefined;
  try {
    if (execution.executorXml)
      graph = await (isWorkflow ? workflowGraph : pipelineGraph)(execution.executorXml, steps);
  } catch (error) {
    faults.push(`Its graph cannot be drawn: ${messageOf(error)}`);
  }

  const { environment, parameters = {} } = ranWithIn(execution) ?? {};
  const facts = Object.entries({
    File: execution.filename,
    Environment: environment,
    Parameters: parametersLabel(parameters, Infinity),
    "Run configuration": execution.runConfigurationName,
    Engine: execution.environmentDetails.Engine,
    Host: execution.environmentDetails.HostName,
    Id: id,
  }).filter((fact): fact is [string, string] => Boolean(fact[1]));
  const log = state?.loggingText ?? "";
  const omitted = Math.max(0, log.length - SHOWN_LOG_CHARACTERS);
  return {
    execution: listed(summary),
    parent: await parentOf(location, summary),
    facts,
    graph,
    steps,
    faults,
    log: { text: log.slice(omitted), omitted },
  };
}

type StepMaker = (
  run: FoundRun,
  parts: ExecutionSummary[],
  runs: ExecutionSummary[],
  data: ExecutionData[],
) => ExecutionStep[];

const actionSteps: StepMaker = (run, parts, runs, data) =>
  parts.map((action) => ({
    name: action.name,
    status: statusWithin(run, action.status),
    seconds: listed(action).seconds,
    copies: 1,
    rows: kindsIn(data.filter(({ ownerId }) => ownerId === action.id)),
    runs: runs.filter(({ parentId }) => parentId === action.id).map(listed),
  }));

/** A part may be silent for long, so whether it still runs is told by its pipeline or workflow. */
function statusWithin(
  { summary }: FoundRun,
  status: ExecutionStatus | undefined,
): ExecutionStatus | undefined {
  if (status !== "running" && status !== "abandoned") return status;
  return summary.status === "running" || summary.status === "abandoned" ? summary.status : undefined;
}

const transformSteps: StepMaker = (run, parts, runs, data) => {
  const all = metricsOf(run);
  const names = new Set([...all.map(({ transform }) => transform), ...parts.map(({ name }) => name)]);
  return [...names].map((name) => {
    const copies = parts.filter((part) => part.name === name);
    const own = all.filter(({ transform }) => transform === name).map(({ metrics }) => metrics);
    const metrics = own.length > 0 ? summed(own) : undefined;
    const status = STATUS_ORDER.find((one) => copies.some((copy) => copy.status === one));
    return {
      name,
      status: statusWithin(run, status),
      seconds: metrics?.Duration === undefined ? undefined : metrics.Duration / 1000,
      metrics,
      copies: Math.max(1, copies.length, own.length),
      rows: kindsIn(data, name),
      runs: runs.filter(({ parentId }) => copies.some(({ id }) => id === parentId)).map(listed),
    };
  });
};

function kindsIn(data: readonly ExecutionData[], owner?: string): RowsKind[] {
  return [
    ...new Set(storedSets(data).flatMap((set) => (set.owner === (owner ?? set.owner) ? [set.kind] : []))),
  ];
}

async function parentOf(
  location: Location,
  { parentId }: ExecutionSummary,
): Promise<ListedExecution | undefined> {
  const find = async (id: string | null): Promise<ExecutionSummary | undefined> =>
    id ? (await location.get(id).catch(() => undefined))?.summary : undefined;
  const starter = await find(parentId);
  const parent = starter && !isRun(starter) ? await find(starter.parentId) : starter;
  return parent && listed(parent);
}
