import { Signal } from "@lumino/signaling";
import { messageOf } from "../../../kernel-lib/src/errors";
import { fileName } from "../../../kernel-lib/src/protocol/labels";
import { actionCode, type PipelineAction, writes } from "../../../kernel-lib/src/protocol/pipeline-actions";
import type {
  Activity as KernelActivity,
  ActivityEvent,
  CacheFacts,
  Delivery,
  LoopChoices,
} from "../../../kernel-lib/src/protocol/pipeline-panel";
import { askPipeline, fromRoot } from "../kernel/panel-requests";
import type { IHopInspector, IWorkspaces, WorkspaceRequest } from "../tokens";
import { Owner } from "../ui/component";
import { confirmLoss } from "../ui/controls";
import { LatestTask } from "../ui/latest-task";
import type { PipelineModel } from "./pipeline-model";

export interface Services {
  core: IHopInspector;
  workspaces: IWorkspaces;
}

export interface Activity extends Omit<KernelActivity, "id"> {
  /** Opens a dialog in which what made it fail can be changed. */
  readonly amend?: () => void;
}

/** Has the kernel do the widget's actions, shows what it says of them, and takes their layers to the workspace. */
export class ActionRunner extends Owner {
  readonly changed = new Signal<this, void>(this);
  /** Null until the kernel has told them. */
  choices: LoopChoices | null = null;
  /** Of the workflow's latest run or rehearsal. They outlast a look into one of its pipelines. */
  outcomes: KernelActivity["outcomes"];
  private reported: KernelActivity | null = null;
  /** What this page could not do. The kernel's next word replaces it. */
  private refusal: { title: string; error: string } | null = null;
  private lastOrder?: { title: string; amend?: () => void };
  private deliveredId?: string;
  /** The target that the kernel reports on. */
  private attended: unknown;
  private readonly attending = this.own(new LatestTask((error) => this.lose(error)));

  constructor(
    private readonly model: PipelineModel,
    private readonly services: { core: IHopInspector; workspaces: Pick<IWorkspaces, "show"> },
    /** The widget's node. An inserted cell follows the cell that holds it. */
    private readonly node: HTMLElement,
  ) {
    super();
    model.changed.connect(this.attend, this);
    this.attend();
  }

  /** What runs, or what was done last. One that runs has an `error` if something else was refused meanwhile. */
  get activity(): Activity | null {
    const { reported, refusal, lastOrder } = this;
    if (refusal && reported?.isRunning) return { ...reported, error: refusal.error };
    if (refusal) return { ...refusal, startedAt: 0, isRunning: false };
    return (
      reported && { ...reported, amend: lastOrder?.title === reported.title ? lastOrder.amend : undefined }
    );
  }

  get canStart(): boolean {
    return this.model.state === "live" && !(this.reported?.isRunning && !this.reported.isUnasked);
  }

  run(title: string, action: PipelineAction, amend?: () => void, isPreview = false): void {
    const { link, target, description, state } = this.model;
    if (!link || !description || state !== "live") return;
    this.lastOrder = { title, amend };
    const order = { target, title, action, isPreview, revision: description.revision };
    const { trans } = this.services.core;
    const isGuarded = description.isProduction && writes(action);
    const ask = (): Promise<boolean> =>
      confirmLoss(
        trans.__("Write to Production?"),
        trans.__(
          "“%1” really writes, and the purpose of the environment “%2” is Production.",
          title,
          description.environment,
        ),
        trans.__("Write to Production"),
      );
    const start = async (): Promise<unknown> =>
      (!isGuarded || (await ask())) && askPipeline(link, "run", { ...order, isConfirmed: isGuarded });
    this.attempt(title, start());
  }

  openCache(title: string, { id }: CacheFacts): void {
    const { link } = this.model;
    if (link)
      this.attempt(
        title,
        askPipeline(link, "openCache", { id }).then((result) => this.show({ result })),
      );
  }

  cancel(): void {
    const { link, target } = this.model;
    // If the kernel is gone, so is the run.
    if (link) askPipeline(link, "cancel", { target }).catch(() => undefined);
  }

  choose(choices: Partial<LoopChoices>): void {
    const { link, target } = this.model;
    if (link) askPipeline(link, "choose", { target, choices }).catch(() => this.changed.emit());
  }

  insert(action: PipelineAction, load = this.model.description?.load): void {
    const { link } = this.model;
    if (!load || !link) return;
    const { core } = this.services;
    this.attempt(
      core.trans.__("Insert as cell"),
      core.cells.insert(actionCode(fromRoot(load, link), action), this.node),
    );
  }

  /** Says why something cannot be done. */
  refuse(title: string, error: string): void {
    this.refusal = { title, error };
    this.changed.emit();
  }

  dismiss(): void {
    const { link, target } = this.model;
    this.refusal = null;
    if (!this.reported?.isRunning) this.reported = null;
    if (link) askPipeline(link, "dismiss", { target }).catch(() => undefined);
    this.changed.emit();
  }

  private attempt(title: string, work: Promise<unknown>): void {
    work.catch((error: unknown) => this.isDisposed || this.refuse(title, messageOf(error)));
  }

  private attend(): void {
    const { link, target, state, description } = this.model;
    if (!link || !description || state !== "live" || (target === this.attended && this.attending.isRunning))
      return;
    this.attended = target;
    this.attending.run(
      (signal) =>
        askPipeline(link, "attend", { target }, signal, (event) => this.onEvent(event as ActivityEvent)),
      () => undefined,
    );
  }

  private onEvent(event: ActivityEvent): void {
    if ("delivery" in event) return this.attempt(this.reported?.title ?? "", this.receive(event.delivery));
    [this.reported, this.choices, this.refusal] = [event.activity, event.choices, null];
    if (event.activity?.outcomes) this.outcomes = event.activity.outcomes;
    this.changed.emit();
  }

  private async receive({ id, result, again, succeeds, isPreview }: Delivery): Promise<void> {
    const { link, target } = this.model;
    if (!link || id === this.deliveredId) return;
    this.deliveredId = id;
    const [action, load] = [this.reported?.action, this.model.description?.load];
    await this.show({
      // The kernel knows no call for a finding that no cell made.
      call: action?.call === "rehearse" && load ? actionCode(fromRoot(load, link), action) : undefined,
      result,
      succeeds,
      isPreview,
      again: again && { panel: "pipeline", method: "sample", params: again },
    });
    await askPipeline(link, "received", { target, id });
  }

  private async show(
    request: Pick<WorkspaceRequest, "result" | "call" | "again" | "succeeds" | "isPreview">,
  ): Promise<void> {
    const { link, description } = this.model;
    if (!description) return;
    const key = description.file;
    await this.services.workspaces.show({ ...request, key, title: fileName(key), link });
  }

  /** A kernel that goes away sends no last word. */
  private lose(error: string): void {
    if (this.reported?.isRunning) this.reported = { ...this.reported, isRunning: false, error };
    this.choices = null;
    this.changed.emit();
  }
}
