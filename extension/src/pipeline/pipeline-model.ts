import { Signal } from "@lumino/signaling";
import type { PipelineGraph } from "../../../kernel-lib/src/protocol/graph";
import type {
  CacheFacts,
  PipelineDescription,
  PipelineTarget,
  RunProgress,
  WatchEvent,
} from "../../../kernel-lib/src/protocol/pipeline-panel";
import type { KernelLink } from "../kernel/kernel-link";
import { askPipeline } from "../kernel/panel-requests";
import { Owner } from "../ui/component";
import { LatestTask } from "../ui/latest-task";

/** "saved": no kernel has this pipeline. "faulty": the kernel cannot read it at present. */
export type PipelineState = "saved" | "loading" | "live" | "faulty";
export type PipelineChange = "state" | "description" | "caches" | "run";

/** A pipeline as its kernel sees it now, or else as it was last seen. */
export class PipelineModel extends Owner {
  readonly changed = new Signal<this, PipelineChange>(this);
  state: PipelineState = "saved";
  fault: string | null = null;
  description: PipelineDescription | null = null;
  caches: CacheFacts[] = [];
  /** The latest run of the file with the widget's settings. After those have changed, it is outdated. */
  run: RunProgress | null = null;
  private runKey?: string;
  private readonly watch = this.own(new LatestTask((fault) => this.onEvent({ fault })));
  private readonly feeds = new Map<KernelLink, LatestTask>();

  constructor(
    readonly link: KernelLink | null,
    /** With `settings`, it may hold secrets: it goes to the kernel and nowhere else. */
    public target: PipelineTarget,
    public graph: PipelineGraph,
  ) {
    super();
    link?.changed.connect(this.connect, this);
    this.connect();
    if (link) this.countRunsOf(link);
  }

  retarget(change: Partial<PipelineTarget>): void {
    this.target = { ...this.target, ...change };
    this.connect();
  }

  /** Shows the counts of that kernel's runs too. */
  countRunsOf(link: KernelLink): void {
    if (this.feeds.has(link) || this.isDisposed) return;
    const feed = this.own(new LatestTask(() => undefined));
    this.feeds.set(link, feed);
    link.changed.connect(() => this.follow(link), this);
    link.closing.connect(() => this.feeds.delete(link), this);
    this.follow(link);
  }

  private connect(): void {
    const { link } = this;
    this.watch.cancel();
    this.caches = [];
    this.enter(link?.isReady ? "loading" : "saved");
    if (!link?.isReady) return;
    this.watch.run(
      (signal) =>
        askPipeline(link, "watch", { target: this.target }, signal, (event) =>
          this.onEvent(event as WatchEvent),
        ),
      () => this.enter("saved"),
    );
  }

  private follow(link: KernelLink): void {
    const feed = this.feeds.get(link);
    feed?.cancel();
    // A kernel that goes away sends no last report.
    if (!link.isReady && this.run && !this.run.ending) this.setRun({ ...this.run, ending: "cancelled" });
    if (!this.description || !link.isReady) return;
    const { file, loadKey } = this.description;
    const onRun = (run: RunProgress): void => {
      if (this.run && this.runKey === loadKey && this.run.startedAt > run.startedAt) return;
      this.runKey = loadKey;
      this.setRun(run.ending && run.hops.length === 0 ? null : run);
    };
    feed?.run(
      (signal) =>
        askPipeline(link, "runs", { file, loadKey }, signal, (event) => onRun(event as RunProgress)),
      () => undefined,
    );
  }

  private setRun(run: RunProgress | null): void {
    this.run = run;
    this.changed.emit("run");
  }

  private onEvent(event: WatchEvent): void {
    if ("fault" in event) return this.enter("faulty", event.fault);
    if ("caches" in event) {
      this.caches = event.caches;
      return this.changed.emit("caches");
    }
    const [before, { description }] = [this.description, event];
    if (String(before?.action?.path) !== String(description.action?.path)) this.run = null;
    if (this.run && this.runKey !== description.loadKey)
      this.run = {
        ...this.run,
        ending: this.run.ending ?? "cancelled",
        outdated: ["the parameters changed"],
      };
    this.description = description;
    this.graph = description.graph;
    if (before?.file !== description.file || before.loadKey !== description.loadKey)
      for (const link of this.feeds.keys()) this.follow(link);
    this.enter("live");
    this.changed.emit("description");
  }

  private enter(state: PipelineState, fault: string | null = null): void {
    this.state = state;
    this.fault = fault;
    this.changed.emit("state");
  }
}
