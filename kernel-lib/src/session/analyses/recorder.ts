import type { Recorded, Recorder } from "../../analysis/lineage/analysis";
import type { Recordings } from "../../analysis/lineage/plan";
import { Refusal } from "../../errors";
import type { PipelineSource } from "../../pipeline/load";
import type { LayerInfo, RunStatus } from "../../protocol/result";
import type { CallContext } from "../calls";
import { childRunSource } from "../pipelines/child-run";
import { orderOf, performJob, reachedSource } from "../runs/jobs";
import type { Result } from "../runs/result";
import type { Session } from "../session";
import type { FollowOptions } from "./lineage-options";

/** Makes the recordings that one analysis needs, and holds their caches for that call alone. */
export class SessionRecorder implements Recorder, AsyncDisposable {
  readonly layers: LayerInfo[] = [];
  readonly statuses: RunStatus[] = [];
  /** A child's run holds its rows only while its source is reachable. */
  private readonly childSources: PipelineSource[] = [];

  constructor(
    private readonly session: Session,
    private readonly options: FollowOptions,
    private readonly context: CallContext,
  ) {}

  reach(source: PipelineSource): Promise<PipelineSource> {
    return reachedSource(this.session, source, this.options, this.context);
  }

  async record({
    asked,
    source,
    choices: [all, fewer],
  }: Parameters<Recorder["record"]>[0]): Promise<Recorded> {
    const { session, options, context } = this;
    const record = (selectors: Recordings[number]): Promise<Result> => {
      const request = { kind: "record", selectors, reuses: true } as const;
      const order = orderOf(
        { request, write: [], timeoutSeconds: options.timeout },
        { ...options, runConfig: asked.runConfig },
      );
      return performJob(session, asked, order, context);
    };
    const recording = await record(all).catch((error: unknown) =>
      fewer && error instanceof Refusal ? record(fewer) : Promise.reject(error),
    );
    const layers = recording.layers.map(({ info }) => session.layers.stored(info));
    for (const layer of layers) session.layers.hold(layer, "code");
    for (const layer of recording.layers) layer.handOver();
    this.layers.push(...layers.map(({ info }) => info));
    this.statuses.push(recording.status);
    const { held, rehearsed } = recording.status;
    return { asked, source, layers, held, rehearsed, workFolder: (await session.workspace()).folder };
  }

  async childRun({
    source,
    transform,
    number,
  }: Parameters<Recorder["childRun"]>[0]): ReturnType<Recorder["childRun"]> {
    const { trust, timeout } = this.options;
    const run = await childRunSource(
      this.session,
      source,
      { transform, number, options: { trust, timeout } },
      this.context,
    );
    this.childSources.push(run.source);
    return run;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const { id } of this.layers) await this.session.layers.letGo(id, "code");
  }
}
