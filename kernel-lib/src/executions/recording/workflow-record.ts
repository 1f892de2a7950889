import { hostname } from "node:os";
import type { Capture } from "../../capture/capture";
import { ranWithOf } from "../../capture/ran-with";
import { Topology } from "../../engine/topology";
import { messageOf, UsageError } from "../../errors";
import type { NormalRun } from "../../jobs/job";
import { text } from "../../pipeline/json-file";
import { environmentOf, homeOf } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import type { LoadedWorkflow } from "../../pipeline/workflow";
import { toXml } from "../../pipeline/xml-writer";
import { registry } from "../../transforms/registry";
import type { Log } from "../../workflows/log";
import type { ActionResult } from "../../workflows/result";
import { WORKFLOW_CONFIGURATION_KIND } from "../../workflows/run-configuration";
import type { ActionPlace, Watcher } from "../../workflows/workflow-run";
import { EMBEDDED, openChosenLocation } from "../choice";
import { detailsOf, type Execution, type ExecutionState, newExecution, newState } from "../documents";
import type { Location } from "../location";
import { RecordedRun, type RecordingRequest } from "./recorded-run";
import { type Reported, Reporter } from "./reporter";

/** Leaves the record of a workflow's run in a location, with those of the workflows and pipelines that it runs. */
export class WorkflowRecorder implements Watcher {
  readonly notes = new Set<string>();
  private readonly records = new Map<string, WorkflowRecord>();
  /** That of the outermost workflow serves all. */
  private locationName?: string;
  private isBroken = false;

  constructor(
    private readonly request: RecordingRequest,
    private readonly secrets: ReadonlySet<string>,
  ) {}

  onWorkflow(workflow: LoadedWorkflow, log: Log): (result?: ActionResult) => Promise<void> {
    const isOutermost = this.locationName === undefined;
    const parentId = isOutermost
      ? this.request.parentId
      : workflow.variables.get("Internal.Workflow.ParentID");
    const record = new WorkflowRecord(workflow, log, this.secrets, parentId);
    const location = this.open(workflow);
    const reporter = location && new Reporter(location, record, () => []);
    reporter?.start();
    this.records.set(record.execution.id, record);
    return async (result) => {
      record.finish(result);
      this.records.delete(record.execution.id);
      const sentence = await reporter?.finish(() => this.request.onProgress("Saving the run's record", []));
      if (sentence && (isOutermost || !sentence.startsWith("Recorded"))) this.notes.add(sentence);
    };
  }

  onAction(place: ActionPlace): (result?: ActionResult) => void {
    return this.records.get(place.workflowId)?.startAction(place) ?? (() => {});
  }

  async conductPipeline({ id }: ActionPlace, steps: NormalRun): Promise<Capture> {
    if (this.isBroken) return steps.capture(await steps.prepare([]));
    return new RecordedRun(steps, { ...this.request, location: this.locationName, parentId: id }).run();
  }

  private open(workflow: LoadedWorkflow): Location | undefined {
    const { metadata, variables, source } = workflow;
    const { request } = this;
    const configuration =
      source.runConfig && metadata.fork().get(WORKFLOW_CONFIGURATION_KIND, source.runConfig);
    this.locationName ??=
      request.location ?? (variables.resolve(text(configuration, "executionInfoLocationName")) || EMBEDDED);
    try {
      return openChosenLocation(this.locationName, request.cacheRoot, {
        metadata: metadata.fork(),
        variables,
        environment: environmentOf(workflow),
        workingFolder: source.workingFolder,
        home: homeOf(workflow),
        secrets: [...this.secrets],
        log: (note) => void this.notes.add(note),
      });
    } catch (error) {
      // A fault in the caller's own choice stops the call before anything runs.
      if (request.location !== undefined) throw new UsageError(messageOf(error));
      this.isBroken = true;
      this.notes.add(`This run is not recorded. ${messageOf(error)}`);
      return undefined;
    }
  }
}

class WorkflowRecord implements Reported {
  readonly execution: Execution;
  /** One for each round of an action. */
  readonly parts: Execution[] = [];
  private readonly partStates = new Map<string, ExecutionState>();
  private end?: Pick<ExecutionState, "statusDescription" | "failed" | "executionEndDate">;

  constructor(
    workflow: LoadedWorkflow,
    private readonly log: Log,
    private readonly secrets: ReadonlySet<string>,
    parentId: string | undefined,
  ) {
    const { variables, definition, source } = workflow;
    this.execution = newExecution({
      id: variables.get("Internal.Workflow.ID") ?? "",
      parentId: parentId ?? null,
      name: definition.name,
      executionType: "Workflow",
      filename: source.file,
      executorXml: toXml(workflow.root),
      runConfigurationName: source.runConfig,
      environmentDetails: {
        HostName: hostname(),
        Engine: "Hop Inspector",
        ...detailsOf(ranWithOf(new Topology(workflow, registry))),
      },
    });
  }

  get hasEnded(): boolean {
    return this.end !== undefined;
  }

  startAction({ id, path }: ActionPlace): (result?: ActionResult) => void {
    const part = newExecution({
      id,
      parentId: this.execution.id,
      name: path.at(-1) ?? "",
      executionType: "Action",
    });
    this.parts.push(part);
    this.partStates.set(id, newState(part, { statusDescription: "Running" }));
    return (result) => void this.partStates.set(id, newState(part, endOf(result)));
  }

  finish(result?: ActionResult): void {
    this.end = endOf(result);
  }

  states(): { run: ExecutionState; parts: ExecutionState[] } {
    const run = newState(this.execution, {
      statusDescription: "Running",
      ...this.end,
      loggingText: secretMask([...this.secrets])(this.log.outline),
      childIds: this.parts.map(({ id }) => id),
    });
    return { run, parts: [...this.partStates.values()] };
  }
}

function endOf(
  result?: ActionResult,
): Pick<ExecutionState, "statusDescription" | "failed" | "executionEndDate"> {
  const failed = result?.isTrue === false;
  const statusDescription = !result ? "Stopped" : failed ? "Finished (with errors)" : "Finished";
  return { statusDescription, failed, executionEndDate: Date.now() };
}
