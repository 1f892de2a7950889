import { randomInt, randomUUID } from "node:crypto";
import { messageOf, Refusal } from "../../errors";
import type { PipelineSource } from "../../pipeline/load";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import { type PipelineAction, writes } from "../../protocol/pipeline-actions";
import type {
  Activity,
  ActivityEvent,
  Delivery,
  LoopChoices,
  PipelineTarget,
  RunOrder,
} from "../../protocol/pipeline-panel";
import { RESULT_MIME_TYPE, type SavedResult } from "../../protocol/result";
import type { CallContext } from "../../system/worker-port";
import { toMimeBundle } from "../display";
import { type Result, RunError } from "../runs/result";
import type { Session } from "../session";
import { callAction } from "./actions";
import { describePipeline, sourceOfTarget } from "./description";
import { followEdits, markEdits, type Shown } from "./following";
import { revisionOf } from "./watch";

type Task = Pick<RunOrder, "title" | "action" | "isPreview">;

/**
 * The runs of one pipeline widget. They belong to the kernel: a page only attends, so a reload ends nothing, and
 * finds the run or its result again.
 */
export class Activities {
  private choices: LoopChoices = { follows: true, sources: "recorded" };
  private activity: Activity | null = null;
  private stopper = new AbortController();
  /** It holds its layers until a page has them. */
  private undelivered?: { delivery: Delivery; result: Result };
  private shown?: Shown;
  private following = new AbortController();
  private readonly pages = new Set<(event: ActivityEvent) => void>();
  /** As the widget has it now. */
  private source: PipelineSource;

  constructor(
    private readonly session: Session,
    private target: PipelineTarget,
  ) {
    this.source = sourceOfTarget(target);
  }

  /** Tells a page all that happens, until it leaves. */
  attend(target: PipelineTarget, { signal, emit }: CallContext): void {
    this.retarget(target);
    this.pages.add(emit);
    signal.addEventListener("abort", () => {
      this.pages.delete(emit);
      this.follow();
    });
    emit({ activity: this.activity, choices: this.choices });
    if (this.undelivered) emit({ delivery: this.undelivered.delivery });
    this.follow();
  }

  /** Settles when the run has ended. It takes the place of a look at first rows, and waits for nothing else. */
  async start({ target, title, action, isPreview, revision, isConfirmed }: RunOrder): Promise<void> {
    const { trust, mode, seed } = action.options;
    const isSaved = (writes(action) || trust) && revision !== (await revisionOf(sourceOfTarget(target).file));
    if (isSaved)
      throw new Refusal("The pipeline was saved just now, so nothing ran. Check its writers again.");
    if (writes(action) && !isConfirmed) {
      const { description } = await describePipeline(this.session, target, new AbortController().signal);
      if (description.isProduction)
        throw new Refusal(
          `The environment "${description.environment}" is for Production, so nothing ran unasked.`,
        );
    }
    const { activity } = this;
    if (activity?.isRunning && !activity.isUnasked && !isGlance(activity.action))
      throw new Refusal(`"${activity.title}" is still running. Wait for it, or cancel it.`);
    this.retarget(target);
    // Drawn here, so that the action says which sample it gave.
    const drawn = mode === "random" && seed === undefined && { seed: randomInt(1_000_000) };
    await this.perform({ title, isPreview, action: { ...action, options: { ...action.options, ...drawn } } });
  }

  cancel(): void {
    this.stopper.abort();
  }

  dismiss(): void {
    if (!this.activity?.isRunning) this.announce(null);
  }

  choose(choices: Partial<LoopChoices>): void {
    const { activity, shown } = this;
    const asksLive = choices.sources === "live" && this.choices.sources !== "live";
    this.choices = { ...this.choices, ...choices };
    this.announce(activity);
    if (shown) shown.followedAt = undefined;
    if (asksLive && shown && activity?.sourcesReadAt && !activity.isRunning) this.runAgain(shown);
    else this.follow();
  }

  /** A page has the layers of that run. */
  received(id: string): void {
    if (this.undelivered?.delivery.id !== id) return;
    for (const layer of this.undelivered.result.layers) layer.handOver();
    this.undelivered = undefined;
  }

  private retarget(target: PipelineTarget): void {
    if (JSON.stringify(target) === JSON.stringify(this.target)) return;
    const before = this.source.action;
    [this.source, this.target] = [sourceOfTarget(target), target];
    const { action } = this.source;
    if (JSON.stringify(action?.path) !== JSON.stringify(before?.path)) this.shown = undefined;
    else if (action?.round !== before?.round && this.shown) void this.perform(this.shown);
    this.session.hints.dispatchEvent(new Event("change"));
  }

  private announce(activity: Activity | null): void {
    this.activity = activity;
    for (const page of this.pages) page({ activity, choices: this.choices });
  }

  private follow(): void {
    this.following.abort();
    const { shown, activity } = this;
    if (
      !shown ||
      (this.source.action && !shown.reached) ||
      !this.choices.follows ||
      this.pages.size === 0 ||
      (activity?.isRunning && !activity.isUnasked)
    )
      return;
    this.following = new AbortController();
    const listeners = {
      onOutdated: () => this.runAgain(shown),
      // The edit that failed was taken back.
      onCurrent: () => this.activity?.isUnasked && this.activity.error !== undefined && this.announce(null),
    };
    const sourceNow = (): PipelineSource => shown.reached ?? this.source;
    void followEdits(this.session, shown, sourceNow, listeners, this.following.signal);
  }

  private runAgain(shown: Shown): void {
    const isOnScreen = ({ id }: { id: string }): boolean =>
      this.undelivered !== undefined ||
      (this.session.layers.has(id) && this.session.layers.get(id).holders.widget > 0);
    if (shown.layers.length === 0 || shown.layers.some(isOnScreen)) void this.perform(shown, shown);
  }

  private async perform(task: Task, followed?: Shown): Promise<void> {
    const { title, action: given, isPreview } = task;
    const { session, target } = this;
    const { follows, sources } = this.choices;
    this.stopper.abort();
    const { signal } = (this.stopper = new AbortController());
    const activity: Activity = {
      id: randomUUID(),
      title,
      action: given,
      startedAt: Date.now(),
      isRunning: true,
    };
    if (followed) activity.isUnasked = true;
    const isLatest = (): boolean => this.activity?.id === activity.id;
    this.announce(activity);
    if (!followed) this.follow();

    let result: Result | undefined;
    const ended: Activity = { ...activity, isRunning: false };
    try {
      const describing = describePipeline(session, target, new AbortController().signal).catch(
        () => undefined,
      );
      const isInspection = given.call === "inspect";
      const manner = { isUnasked: followed !== undefined, keepsInputs: follows };
      const more = { signal, ...(isInspection && { sources }) };
      result = await callAction(session, target, given, more, manner).catch((error: unknown) => {
        if (!(error instanceof RunError)) throw error;
        ended.error = error.message;
        return error.result;
      });
      const [sourcesReadAt] = result.layers
        .flatMap(({ info }) => (isInspection && info.sourcesReadAt) || [])
        .sort();
      // A cell is live unless it says otherwise.
      const action = sourcesReadAt ? { ...given, options: { ...given.options, sources } } : given;
      const { load, portable, revision, loadKey } = (await describing)?.description ?? {};
      Object.assign(ended, {
        status: result.status,
        sourcesReadAt,
        action,
        load,
        layerCount: result.layers.length,
      });
      if (result.actions && revision !== undefined && loadKey !== undefined)
        ended.outcomes = { actions: result.actions, revision, loadKey };
      // The outdated rows are of more use than the few that a failed edit gave.
      const isWanted = (): boolean => isLatest() && !(followed && ended.error !== undefined);
      const saved =
        isWanted() && ((await result[toMimeBundle]())[RESULT_MIME_TYPE] as SavedResult | undefined);
      if (saved && followed) await markEdits(session, followed, saved);
      if (saved && isWanted()) {
        const succeeds = followed?.layers.length ? followed.layers.map(({ id }) => id) : undefined;
        const again =
          isRepeatable(action) && portable
            ? { target: { origin: portable, settings: {}, action: this.source.action }, action }
            : undefined;
        this.deliver({ id: activity.id, isPreview, result: saved, succeeds, again }, result);
        this.shown = this.shownBy(task, saved);
        if (this.shown) this.shown.madeAt = followed?.followedAt;
        result = undefined;
      } else if (isLatest() && !followed) this.shown = this.shownBy(task);
    } catch (error) {
      ended.error = messageOf(error);
      if (isLatest() && !followed) this.shown = signal.aborted ? undefined : this.shownBy(task);
    }
    await result?.close().catch(() => {});
    if (!isLatest()) return;
    this.announce(ended);
    this.follow();
  }

  private deliver(delivery: Delivery, result: Result): void {
    if (this.undelivered) this.received(this.undelivered.delivery.id);
    this.undelivered = { delivery, result };
    // The layers of a workflow are judged by the pipeline that gave them.
    for (const { info } of isWorkflowFile(this.source.file) ? [] : result.layers)
      this.session.layers.get(info.id).wantedSource = () => this.source;
    for (const page of this.pages) page({ delivery });
  }

  /** Only what writes nothing and needs nobody's word is ever run again. */
  private shownBy({ title, action, isPreview }: Task, saved?: SavedResult): Shown | undefined {
    if (action.call !== "inspect" || action.options.write?.length) return undefined;
    const layers = (saved?.layers ?? []).map(({ info: { id, stream } }) => ({
      id,
      stream,
      madeFrom: this.session.layers.get(id).madeFrom,
    }));
    const reached = this.source.action && layers[0] && this.session.layers.get(layers[0].id).source;
    return {
      title,
      isPreview,
      reached,
      action: { ...action, options: { ...action.options, trust: undefined } },
      layers,
    };
  }
}

function isRepeatable({ call, options }: PipelineAction): boolean {
  return call === "inspect" && !options.write && !options.trust;
}

function isGlance(action: PipelineAction | undefined): boolean {
  return action?.call === "inspect" && (action.options.mode ?? "first") === "first";
}
