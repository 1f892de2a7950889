import { type PipelineSource, readPipeline } from "../pipeline/load";
import type { MimeBundle } from "../protocol/result";
import { type Displayable, toMimeBundle } from "./host";
import type { Session } from "./session";

const sources = new WeakMap<Pipeline, PipelineSource>();

/** A pipeline file with its parameters. Each call reads the file anew, so an edit saved in Hop is seen. */
export class Pipeline implements Displayable {
  readonly file: string;

  /** @internal Fails if the file is no readable pipeline. */
  constructor(source: PipelineSource, session?: Session) {
    void session;
    readPipeline(source);
    // Out of sight, so that printing a pipeline never shows a password.
    sources.set(this, source);
    this.file = source.file;
  }

  get name(): string {
    return readPipeline(sourceOf(this)).definition.name;
  }

  /** Their names, upstream first. */
  get transforms(): string[] {
    return [...readPipeline(sourceOf(this)).graph.order];
  }

  async [toMimeBundle](): Promise<MimeBundle> {
    // It needs every transform's code, which only the child processes load otherwise.
    const { graphBundle } = await import("./graph-display.js");
    return graphBundle(readPipeline(sourceOf(this)));
  }
}

export function sourceOf(pipeline: Pipeline): PipelineSource {
  return sources.get(pipeline) as PipelineSource;
}
