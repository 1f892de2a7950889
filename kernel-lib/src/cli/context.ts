import { InspectorError, UsageError } from "../errors";
import { dataFormatOf } from "../pipeline/data-file";
import { isWorkflowFile } from "../pipeline/workflow-definition";
import { layerLines, printable, statusLines } from "../protocol/plain-text";
import { outcomeLine } from "../protocol/workflow";
import { type LayersLike, namesCaches } from "../session/layers/given-layers";
import type { Layer } from "../session/layers/layer";
import { DATA_OPTION_NAMES, type SourceOptions } from "../session/pipelines/load-options";
import type { Pipeline } from "../session/pipelines/pipeline";
import type { Workflow } from "../session/pipelines/workflow";
import type { Inspector } from "../session/runs/inspector";
import { type Result, resultAnyway, RunError } from "../session/runs/result";
import type { Session } from "../session/session";
import { type CommonOptions, recordOptions } from "./options";
import type { RowFormat, Terminal } from "./terminal";

export interface CommandContext {
  readonly session: Session;
  readonly inspector: Inspector;
  readonly terminal: Terminal;
}

export async function load(
  { inspector }: CommandContext,
  file: string,
  options: CommonOptions,
): Promise<Pipeline> {
  const { action, round } = options;
  if (isWorkflowFile(file) && action)
    return (await inspector.loadWorkflow(file, sourceOptions(options))).pipeline(action, { round });
  if (isWorkflowFile(file))
    throw new UsageError("For a workflow, name the action whose pipeline you mean with --action.");
  if (action ?? round) throw new UsageError("--action and --round are for a workflow (.hwf).");
  return inspector.loadPipeline(file, {
    ...Object.fromEntries(Object.entries(options).filter(([name]) => DATA_OPTION_NAMES.includes(name))),
    ...(!dataFormatOf(file) && { crs: undefined }),
    ...sourceOptions(options),
  });
}

export function loadEither(
  context: CommandContext,
  file: string,
  options: CommonOptions,
): Promise<Pipeline | Workflow> {
  return isWorkflowFile(file) && !options.action
    ? context.inspector.loadWorkflow(file, sourceOptions(options))
    : load(context, file, options);
}

export function sourceOptions(options: CommonOptions): SourceOptions {
  return {
    project: options.project,
    environment: options.environment,
    hopVersion: options.hopVersion,
    paths: options.path,
    parameters: options.param,
    inputs: options.rows,
    timeZone: options.timeZone,
    locale: options.locale,
    sandbox: options.sandbox,
  };
}

export function noTransformNamed({ transforms }: Pipeline): UsageError {
  return new UsageError(`Name one of the transforms: ${transforms.join(", ")}.`);
}

type LayerChoice = (layers: Layer[]) => Layer[];
export const ALL_LAYERS: LayerChoice = (layers) => layers;
export const NO_LAYERS: LayerChoice = () => [];

/** Prints the chosen layers, also those of a run that went wrong, and then how it ended. */
export async function report(
  { terminal }: CommandContext,
  call: Promise<Result>,
  format: RowFormat,
  choose: LayerChoice,
): Promise<Result> {
  const result = await resultAnyway(call);
  const { status, layers } = result;
  const isDone = status.ending === "completed" || status.ending === "limit";
  // A file cannot say that its run went wrong.
  const printed = status.ending === "cancelled" || (!isDone && terminal.wish.output) ? [] : choose(layers);
  await terminal.printRows(printed, format);
  const withId = ({ info }: Layer): string[] =>
    layerLines(info).map((line, index) =>
      index === 0 && info.kind === "cache" ? `${line} · ${info.id}` : line,
    );
  terminal.status([
    ...layers.flatMap(withId),
    ...(result.actions ?? []).map(outcomeLine).map(printable),
    ...statusLines(status),
  ]);
  if (!isDone) throw new RunError(result);

  // A script would take that text for a value of the field's type. Rejected rows are expected to hold it.
  const lazy = printed.find(({ info }) => info.unconvertedCount && info.stream.kind !== "ERROR");
  if (lazy)
    throw new InspectorError(
      `The rows of "${lazy.stream.transform}" hold values that could not be converted.`,
    );
  return result;
}

/** Records a data file, or the MAIN stream of a pipeline's transform. The id of a cache needs no recording. */
export async function wholeStream(
  context: CommandContext,
  given: string,
  transform: string | undefined,
  options: CommonOptions,
): Promise<LayersLike> {
  if (namesCaches(given)) return given;
  const pipeline = await load(context, given, options);
  const name = dataFormatOf(given) ? pipeline.transforms[0] : transform;
  if (name === undefined) throw noTransformNamed(pipeline);
  const call = context.inspector.record(pipeline, { transform: name }, recordOptions(options));
  return report(context, call, options.format, NO_LAYERS);
}
