// Runs the workflows of the transform Workflow executor.
import { basename } from "node:path";
import type { Caller } from "../engine/child-runs";
import type { VariableScope } from "../engine/run-result";
import type { RunContext } from "../engine/transform";
import type { WorkflowCall, WorkflowHost } from "../engine/workflow-host";
import { inContext, InspectorError, Refusal } from "../errors";
import { childFile } from "../pipeline/children";
import { findSecrets } from "../pipeline/secrets";
import { type LoadedWorkflow, readChildWorkflow } from "../pipeline/workflow";
import { Ambient } from "../system/ambient";
import { registry } from "../transforms/registry";
import { Log } from "./log";
import { ActionResult } from "./result";
import { requireLocalRun } from "./run-configuration";
import { type Level, Scope } from "./scope";
import { WorkflowSurvey } from "./survey";
import { type Watcher, WorkflowRun } from "./workflow-run";

/** A workflow may come back to itself through an executor, and end only by a condition. */
const MOST_NESTED = 50;
const callers = new Ambient<readonly string[]>();

/** Set while a run is recorded. The run adds to the secrets. */
export const executorWatcher = new Ambient<
  (caller: Caller, secrets: ReadonlySet<string>) => Watcher | undefined
>();

export const executorHost: WorkflowHost = {
  async survey(call, fromRows) {
    const workflow = load(call);
    const { file } = workflow.source;
    const above = callers.value ?? [];
    if (above.includes(file)) return { logsRows: true };
    const survey = await callers.during([...above, file], () => WorkflowSurvey.of(workflow, { fromRows }));
    const obstacle = survey.obstacles.find(({ isForHop }) => isForHop);
    if (obstacle) throw new Refusal(`In ${basename(file)}, "${obstacle.step}": ${obstacle.cause}`);
    return {
      writer: survey.actions.find(({ isWriter }) => isWriter)?.action.name,
      logsRows: survey.logsRows,
    };
  },

  async run(call, { fields, rows, logsRows }, run) {
    const { pipeline } = call;
    const workflow = load(call);
    const { file, timeZone } = workflow.source;
    const above = callers.value ?? [];
    if (above.length >= MOST_NESTED)
      throw new Refusal(`Workflows nest more than ${MOST_NESTED} deep, which is the limit.`);
    const given = new ActionResult();
    given.rows = rows.map((values) => ({ fields, values }));
    const log = new Log(timeZone);
    const secrets = new Set(executorWatcher.value && findSecrets(pipeline, registry).values);
    const caller = { name: call.variables.get("Internal.Transform.Name") ?? "", copy: run.copy };
    const running = new WorkflowRun({
      secrets,
      watcher: executorWatcher.value?.(caller, secrets),
      signal: run.signal,
      scratchFolder: await run.scratchFolder(),
      mayWrite: run.isAllowedToWrite,
      logsRows: logsRows || pipeline.log !== undefined,
    });
    const scope = new Scope(workflow, levelOf(run), run.result.jvmVariables());
    const result = await callers
      .during([...above, file], () => running.run(scope, given, log))
      .catch((error: unknown) =>
        Promise.reject(error instanceof InspectorError ? inContext(basename(file), error) : error),
      );
    pipeline.log?.include(log.text);
    for (const note of running.notes) run.note(note);
    if (!result.isTrue)
      run.note(`A run of ${basename(file)} failed, and Hop goes on. ${result.cause ?? ""}`.trim());
    return {
      ...{
        isTrue: result.isTrue,
        errors: result.errors,
        lines: result.lines,
        rows: result.rows,
        log: log.text,
      },
      id: workflow.variables.get("Internal.Workflow.ID") ?? "",
      fileUris: () => result.files.map(({ uri }) => uri),
    };
  },
};

function load({ pipeline, variables, file, runConfiguration, parameters }: WorkflowCall): LoadedWorkflow {
  requireLocalRun(pipeline.metadata.fork(), "workflow", variables.resolve(runConfiguration));
  const { path } = childFile(pipeline, file, variables);
  return readChildWorkflow(
    pipeline,
    path,
    variables,
    parameters,
    variables.get("Internal.Transform.ID") ?? "",
  );
}

/** The executor's pipeline hands on what is set above it. */
function levelOf({ result }: RunContext): Level {
  return {
    isStopped: false,
    set(name, value = "", levels) {
      const scope: VariableScope = levels === 2 ? "PARENT_WORKFLOW" : "ROOT_WORKFLOW";
      if (levels > 1) result.variables.push({ name, value, scope });
    },
  };
}
