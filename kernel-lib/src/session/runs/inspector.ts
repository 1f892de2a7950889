import { randomInt } from "node:crypto";
import { resolve } from "node:path";
import type { StreamSelector } from "../../capture/streams";
import { UsageError } from "../../errors";
import type { Extent } from "../../geometry/shape";
import type { InspectRequest } from "../../jobs/job";
import type { HistoryOptions } from "../../protocol/data-profile";
import type { ShareReport } from "../../sharing/share";
import { readNow } from "../calls";
import { type Report, reportOf } from "../display";
import { inspectRows } from "../layers/given-rows";
import { conditionsOf } from "../layers/where";
import type { LoadOptions } from "../pipelines/inputs";
import { loadPipelineIn, type Pipeline, type PipelineLike, sourceIn } from "../pipelines/pipeline";
import {
  loadWorkflowIn,
  runSourceIn,
  type Workflow,
  type WorkflowLike,
  type WorkflowOptions,
} from "../pipelines/workflow";
import type { Session } from "../session";
import { type CacheList, cacheList } from "./cache-list";
import { dataCallOf, type DataCallOptions } from "./data-calls";
import { type JobPart, orderOf, performJob } from "./jobs";
import {
  checkInspectOptions,
  checkRecordOptions,
  checkReplayOptions,
  checkRunOptions,
  checkSelectors,
  DEFAULT_INSPECT_SECONDS,
  type InspectOptions,
  type RecordOptions,
  type ReplayOptions,
  type RunOptions,
} from "./options";
import type { Result } from "./result";

type Streams = StreamSelector | readonly StreamSelector[];
export type InspectManner = Pick<InspectRequest, "isUnasked" | "keepsInputs">;

/** The public functions on one session. api.ts describes them. */
export class Inspector {
  constructor(private readonly session: Session) {}

  readonly loadPipeline = (file: string, options?: LoadOptions): Promise<Pipeline> =>
    loadPipelineIn(this.session, file, options);

  readonly loadWorkflow = (file: string, options?: WorkflowOptions): Promise<Workflow> =>
    loadWorkflowIn(this.session, file, options);

  readonly inspect = (
    pipeline: PipelineLike | readonly object[],
    streams?: Streams | DataCallOptions<InspectOptions>,
    options?: InspectOptions,
  ): Promise<Result> =>
    Array.isArray(pipeline)
      ? inspectRows(this.session, pipeline, streams)
      : this.inspectAs({}, ...this.#withStreams<InspectOptions>(pipeline as PipelineLike, streams, options));

  readonly record = (
    pipeline: PipelineLike,
    streams?: Streams | DataCallOptions<RecordOptions>,
    options?: RecordOptions,
  ): Promise<Result> => this.#record(...this.#withStreams<RecordOptions>(pipeline, streams, options));

  /** A data file has one stream, so a call on it has its options in the streams' place. */
  #withStreams<Options>(
    pipeline: PipelineLike,
    streams: unknown,
    options: Options | undefined,
  ): [PipelineLike, Streams | undefined, Options | undefined] {
    const call = dataCallOf<Options>(pipeline, streams, options);
    if (!call) return [pipeline, streams as Streams | undefined, options];
    const loaded = typeof pipeline === "string" ? this.loadPipeline(pipeline, call.loading) : pipeline;
    return [loaded, call.stream, call.options];
  }

  /** `inspect`, with what only the widget asks for. */
  inspectAs(
    manner: InspectManner,
    pipeline: PipelineLike,
    streams: Streams = [],
    options?: InspectOptions,
  ): Promise<Result> {
    return this.#job(pipeline, options, () => {
      const {
        mode = "first",
        size = this.session.settings.sampleSize,
        write = [],
        ...rest
      } = checkInspectOptions(options);
      const seed = mode === "random" ? (rest.seed ?? randomInt(1_000_000)) : undefined;
      const sample = {
        sampling: { mode, size, seed },
        where: conditionsOf(rest.where),
        bbox: rest.bbox && ([...rest.bbox] as Extent),
        geometryField: rest.geometryField,
      };
      // A writer must not be cut off by a limit that nobody asked for.
      const timeoutSeconds = rest.timeout ?? (write.length > 0 ? 0 : DEFAULT_INSPECT_SECONDS);
      return {
        request: {
          kind: "inspect",
          selectors: checkSelectors(streams),
          sample,
          sources: rest.sources,
          ...manner,
        },
        write,
        timeoutSeconds,
      };
    });
  }

  #record(pipeline: PipelineLike, streams?: Streams, options?: RecordOptions): Promise<Result> {
    return this.#job(pipeline, options, () => {
      const { write = [], timeout } = checkRecordOptions(options);
      const selectors = streams === undefined ? undefined : checkSelectors(streams);
      return { request: { kind: "record", selectors }, write, timeoutSeconds: timeout };
    });
  }

  readonly replay = (pipeline: PipelineLike, options: ReplayOptions): Promise<Result> =>
    this.replayAlso(pipeline, options, []);

  readonly run = (
    pipeline: PipelineLike | WorkflowLike,
    options?: RunOptions & HistoryOptions,
  ): Promise<Result> =>
    this.#job(pipeline, options, () => {
      const { timeout, profile, location } = checkRunOptions(options);
      return { request: { kind: "run", profile, location }, write: [], timeoutSeconds: timeout };
    });

  readonly caches = (pipeline?: PipelineLike): Promise<CacheList> =>
    this.session.calls.add(async ({ signal }) => {
      const only = pipeline === undefined ? undefined : await sourceIn(this.session, pipeline);
      return cacheList(this.session, await this.session.listCaches({ only, withKept: true }, signal), only);
    });

  readonly share = (notebook: string, output?: string): Promise<Report<ShareReport>> =>
    this.session.calls.add(async ({ signal }) => {
      if (typeof notebook !== "string")
        throw new UsageError('Give the path of a notebook, as in share("analysis.ipynb").');
      const params = {
        ...(await this.session.whereabouts()),
        secrets: [...this.session.secrets],
        notebook: resolve(notebook),
        output: output && resolve(output),
      };
      try {
        const report = await this.session.runner.call("share", params, { signal });
        return reportOf(report, [
          `Wrote ${report.archive}, with:`,
          ...report.contents.map((line) => `  ${line}`),
          ...(report.takenOut.length > 0 ? ["Taken out as secrets:"] : []),
          ...report.takenOut.map((line) => `  ${line}`),
          ...report.notes,
        ]);
      } finally {
        await this.session.layers.releaseUnheld();
      }
    });

  /** `replay`, also recording streams that are no used output of the section. */
  replayAlso(pipeline: PipelineLike, options: ReplayOptions, also: StreamSelector[]): Promise<Result> {
    return this.#job(pipeline, options, () => {
      const { from, to, caches = [], planOnly = false, write = [], timeout } = checkReplayOptions(options);
      if (!from && !to) throw new UsageError("A replay needs from, to, or both.");
      const ids = caches.map((cache) => (typeof cache === "string" ? cache : cache.id));
      return {
        request: { kind: "replay", from, to, caches: ids, planOnly, also },
        write,
        timeoutSeconds: timeout,
      };
    });
  }

  #job(
    pipeline: PipelineLike | WorkflowLike,
    options: RecordOptions | undefined,
    describe: () => JobPart,
  ): Promise<Result> {
    const order = readNow(() => orderOf(describe(), options));
    const source = readNow(() => runSourceIn(this.session, pipeline));
    return this.session.calls.add(
      async (context) => performJob(this.session, await source, await order, context),
      options?.signal,
    );
  }
}
