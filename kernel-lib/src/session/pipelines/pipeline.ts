import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { userEnvironment } from "../../apache-hop/server/chosen-hop";
import { hasHop } from "../../apache-hop/server/installation";
import { unlessFaulty, UsageError } from "../../errors";
import { type PipelineSource, readPipeline } from "../../pipeline/load";
import { TAKEN_OUT } from "../../pipeline/secret-names";
import { pipelineBundle } from "../../protocol/bundle";
import { PIPELINE_FORMAT_VERSION } from "../../protocol/pipeline-panel";
import type { MimeBundle } from "../../protocol/result";
import { ArchiveFolder } from "../../sharing/archive-folder";
import { configFolder } from "../../system/user-config";
import { type Displayable, toMimeBundle } from "../display";
import type { Session } from "../session";
import { outlineSource } from "./action-pipeline";
import { type ChildRunOptions, childRunSource } from "./child-run";
import { checkLoadOptions, type LoadOptions, packInputs } from "./inputs";
import { currentSurroundings, sourceFor } from "./pipeline-source";

/** By the `Pipeline` or `Workflow` that was loaded from it. */
export const sources = new WeakMap<object, PipelineSource>();
/** By handle: the pipelines that cells have shown, for their widgets. */
const shown = new Map<string, { deref(): PipelineSource | undefined }>();

/** A pipeline file with its parameters. Each call reads the file anew, so an edit saved in Hop is seen. */
export class Pipeline implements Displayable {
  readonly file: string;
  readonly #session: Session;
  readonly #handle = randomUUID();

  /** @internal Fails if the file is no readable pipeline. */
  constructor(source: PipelineSource, session: Session) {
    if (!source.action) readPipeline(source);
    // Out of sight, so that printing a pipeline never shows a password.
    sources.set(this, source);
    this.file = (unlessFaulty(() => outlineSource(source)) ?? source).file;
    this.#session = session;
  }

  get name(): string {
    return readPipeline(outlineSource(sourceOf(this))).definition.name;
  }

  /** Their names, upstream first. */
  get transforms(): string[] {
    return [...readPipeline(outlineSource(sourceOf(this))).graph.order];
  }

  /**
   * The pipeline that a Pipeline executor runs for the nth time, from 1, with that run's parameters, variables
   * and rows as they are now. What leads to the executor runs, and writers are held.
   */
  childRun(transform: string, number = 1, options?: ChildRunOptions): Promise<Pipeline> {
    const session = this.#session;
    const parent = sourceOf(this);
    return session.calls.add(async (context) => {
      const { source } = await childRunSource(session, parent, { transform, number, options }, context);
      return new Pipeline(source, session);
    }, options?.signal);
  }

  async [toMimeBundle](): Promise<MimeBundle> {
    const source = sourceOf(this);
    const { graph } = await this.#session.projectReader.call("describe", {
      source: outlineSource(source),
      hasHop: hasHop(userEnvironment()),
      configFolder: configFolder(),
    });
    noteShown(this.#handle, source);
    return pipelineBundle({
      version: PIPELINE_FORMAT_VERSION,
      pipeline: basename(this.file),
      handle: this.#handle,
      graph,
    });
  }
}

export function sourceOf(loaded: Pick<Pipeline, "file">): PipelineSource {
  return sources.get(loaded) as PipelineSource;
}

/** @internal Lets a widget ask for it by the handle. */
export function noteShown(handle: string, source: PipelineSource): void {
  // A picture alone must not keep an input's cache open.
  const holdsLayer = Object.values(source.inputs ?? {}).some(({ content }) => "layer" in content);
  shown.set(handle, holdsLayer ? new WeakRef(source) : { deref: () => source });
}

export function shownSource(handle: string): PipelineSource | undefined {
  return shown.get(handle)?.deref();
}

/** A loaded pipeline, or the path of one that needs no options. */
export type PipelineLike = Pipeline | Promise<Pipeline> | string;

/** @internal */
export async function loadPipelineIn(
  session: Session,
  file: string,
  options?: LoadOptions,
): Promise<Pipeline> {
  if (typeof file !== "string")
    throw new UsageError('Give the path of a pipeline, as in loadPipeline("parcels.hpl").');
  const checked = checkLoadOptions(withMarksForSecrets(options));
  const located = sourceFor(file, checked, currentSurroundings());
  const source = { ...located, inputs: { ...located.inputs, ...packInputs(checked.inputs, session) } };
  const pipeline = new Pipeline(source, session);
  session.loaded.set(source.file, source);
  return pipeline;
}

/** @internal */
export async function sourceIn(session: Session, pipeline: PipelineLike): Promise<PipelineSource> {
  const loaded = typeof pipeline === "string" ? await loadPipelineIn(session, pipeline) : await pipeline;
  if (loaded instanceof Pipeline) return sourceOf(loaded);
  throw new UsageError('The first argument must be a pipeline, as from loadPipeline("parcels.hpl").');
}

/** A shared cell takes the sender's password from `process.env`. The recipient needs none until something connects. */
export function withMarksForSecrets(options: LoadOptions | undefined): LoadOptions | undefined {
  const takenOut = ArchiveFolder.around(process.cwd())?.namesTakenOut;
  const filled = (["parameters", "variables"] as const).flatMap((group) => {
    const values = options?.[group] ?? {};
    const unset = Object.keys(values).filter((name) => values[name] === undefined && takenOut?.has(name));
    const marks = Object.fromEntries(unset.map((name) => [name, TAKEN_OUT]));
    return unset.length > 0 ? [[group, { ...values, ...marks }]] : [];
  });
  return filled.length > 0 ? { ...options, ...Object.fromEntries(filled) } : options;
}
