import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { UsageError } from "../../errors";
import type { DataFileOptions } from "../../pipeline/data-file";
import type { PipelineSource } from "../../pipeline/load";
import { readWorkflow } from "../../pipeline/workflow";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import { pipelineBundle } from "../../protocol/bundle";
import { PIPELINE_FORMAT_VERSION } from "../../protocol/pipeline-panel";
import type { MimeBundle } from "../../protocol/result";
import { findPipelineAction } from "../../workflows/sought-action";
import { checker, countShape } from "../checker";
import { type Displayable, toMimeBundle } from "../display";
import type { Session } from "../session";
import { checkLoadOptions, type LoadOptions } from "./inputs";
import {
  noteShown,
  Pipeline,
  type PipelineLike,
  sourceIn,
  sourceOf,
  sources,
  withMarksForSecrets,
} from "./pipeline";
import { currentSurroundings, sourceFor } from "./pipeline-source";

export type WorkflowOptions = Omit<LoadOptions, keyof DataFileOptions | "inputs">;

export interface ActionOptions {
  /** Which of the action's runs, from 1. Each result row and each turn of a loop is one. */
  round?: number;
}

const checkActionOptions = checker<ActionOptions>({ round: countShape.positive() });

/** A workflow file with its parameters. Each call reads it anew, with all that it runs. */
export class Workflow implements Displayable {
  readonly file: string;
  readonly #session: Session;
  readonly #handle = randomUUID();

  /** @internal Fails if the file is no readable workflow. */
  constructor(source: PipelineSource, session: Session) {
    readWorkflow(source);
    // Out of sight, so that printing a workflow never shows a password.
    sources.set(this, source);
    this.file = source.file;
    this.#session = session;
  }

  get name(): string {
    return readWorkflow(sourceOf(this)).definition.name;
  }

  /** Their names. */
  get actions(): string[] {
    return readWorkflow(sourceOf(this)).actions.map(({ name }) => name);
  }

  /**
   * The pipeline as an action runs it, with its variables, parameters and result rows. A look at it first rehearses
   * the actions that it depends on. Where a name is not unique, list the Workflow actions before it.
   */
  pipeline(action: string | readonly string[], options?: ActionOptions): Pipeline {
    const names = [action].flat();
    if (names.length === 0 || !names.every((name) => typeof name === "string"))
      throw new UsageError('Name an action, as in workflow.pipeline("Report").');
    const source = sourceOf(this);
    const { round = 1 } = checkActionOptions(options);
    const { path } = findPipelineAction(readWorkflow(source), names);
    return new Pipeline({ ...source, action: { path, round } }, this.#session);
  }

  async [toMimeBundle](): Promise<MimeBundle> {
    const source = sourceOf(this);
    const { graph } = await this.#session.projectReader.call("describeWorkflow", source);
    const handle = this.#handle;
    noteShown(handle, source);
    return pipelineBundle({ version: PIPELINE_FORMAT_VERSION, pipeline: basename(this.file), handle, graph });
  }
}

/** A loaded workflow, or the path of one that needs no options. */
export type WorkflowLike = Workflow | Promise<Workflow> | string;

/** @internal */
export async function loadWorkflowIn(
  session: Session,
  file: string,
  options?: WorkflowOptions,
): Promise<Workflow> {
  if (typeof file !== "string")
    throw new UsageError('Give the path of a workflow, as in loadWorkflow("nightly.hwf").');
  const checked = checkLoadOptions(withMarksForSecrets(options));
  if (checked.inputs) throw new UsageError("A workflow takes no inputs. They are for pipelines.");
  const source = sourceFor(file, checked, currentSurroundings());
  const workflow = new Workflow(source, session);
  session.loaded.set(source.file, source);
  return workflow;
}

/** @internal For the calls that take a pipeline or a workflow. */
export async function runSourceIn(
  session: Session,
  given: PipelineLike | WorkflowLike,
): Promise<PipelineSource> {
  const loaded =
    typeof given === "string" && isWorkflowFile(given) ? await loadWorkflowIn(session, given) : await given;
  return loaded instanceof Workflow ? sourceOf(loaded) : sourceIn(session, loaded);
}
