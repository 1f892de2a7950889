import { launchIcon } from "@jupyterlab/ui-components";
import { Signal } from "@lumino/signaling";
import type { Widget } from "@lumino/widgets";
import type { StreamId } from "../../../kernel-lib/src/protocol/result";
import type { Seat, SeatedWorkspace, WorkspaceRequest } from "../tokens";
import { Component } from "../ui/component";
import { iconButton } from "../ui/controls";
import { div, fill, span } from "../ui/dom";
import { outlineIcon } from "../ui/icons";
import { Splitter } from "../ui/splitter";
import { Workspace } from "../workspace/workspace";
import type { Services } from "./action-runner";

const splitIcon = outlineIcon("split-off", "M2 3h12v10H2zM9 3v10");

/** The tab of a file. */
export interface FileTab {
  readonly widget: Widget;
  /** From the server's root. */
  readonly path: string;
}

/** The rows under a graph. In a tab they are the file's workspace; a cell's output has its own. */
export class RowsPane extends Component {
  /** Other rows are shown, or none. */
  readonly changed = new Signal<this, void>(this);
  /** For the status line: the run of the active layer, and the buttons for the rows. */
  readonly summary = div("hop-Rows-summary");
  readonly actions = span("hop-Rows-actions");
  readonly splitter: Splitter;
  /** The height that the user gave the graph, in percent. */
  graphSize: number | undefined;
  private workspace: SeatedWorkspace | null = null;
  /** In a cell's output. */
  private ownWorkspace?: Workspace;
  private readonly seat: (Seat & { file?: string; path: string }) | null;

  constructor(
    private readonly services: Services,
    private readonly tab: FileTab | null,
  ) {
    super(div("hop-Rows"));
    const { core, workspaces } = services;
    const resize = (percent?: number): void => {
      this.graphSize = percent;
      this.workspace?.setGraphSize(percent);
      this.changed.emit();
    };
    const label = core.trans.__("Height of the graph");
    const bar = { label, isVertical: false, sizesLater: false, lowest: 8, highest: 85, onMove: resize };
    this.splitter = this.own(new Splitter(bar));
    this.splitter.node.dataset.pane = "graph";
    this.splitter.node.addEventListener("dblclick", () => resize());
    const seat = (this.seat = tab && { tab: tab.widget, path: tab.path, take: (one) => this.take(one) });
    if (seat) workspaces.seat(seat);
    this.own({ dispose: () => (seat ? workspaces.unseat(seat) : this.ownWorkspace?.dispose()) });
  }

  get isEmpty(): boolean {
    return !this.workspace?.inspector.layers.active;
  }

  /** The stream in the table, if it is one of the pipeline with that file name. */
  shownStream(pipeline: string | undefined): StreamId | undefined {
    const info = this.workspace?.inspector.layers.active?.info;
    const isOwn = pipeline === undefined || this.workspace?.activeResult?.pipeline === pipeline;
    return isOwn && info?.kind !== "derived" ? info?.stream : undefined;
  }

  /** The tab shows the file at this absolute path. */
  follow(file: string): void {
    const { seat, tab } = this;
    if (!seat || !tab || (seat.file === file && seat.path === tab.path)) return;
    this.services.workspaces.seat(Object.assign(seat, { file, path: tab.path }));
  }

  async show(request: WorkspaceRequest): Promise<void> {
    const { seat, services } = this;
    if (this.isDisposed) return;
    if (seat) return services.workspaces.show({ ...request, key: seat.file ?? request.key }, seat);
    const workspace = (this.ownWorkspace ??= new Workspace(request.key, request.title, services.core));
    this.take(workspace);
    await workspace.add(request, true);
  }

  private take(workspace: SeatedWorkspace | null): void {
    if (workspace === this.workspace) return;
    if (this.workspace) Signal.disconnectBetween(this.workspace.inspector.layers, this);
    this.workspace = workspace;
    this.graphSize = workspace?.graphSize;
    const inspector = workspace?.inspector;
    fill(this.node, inspector?.node ?? null);
    fill(this.summary, inspector?.summary.node ?? null);
    fill(this.actions, inspector?.actions ?? null, workspace && this.leaveButton());
    inspector?.layers.activeChanged.connect(() => this.changed.emit(), this);
    this.changed.emit();
  }

  private leaveButton(): HTMLElement {
    const { seat, ownWorkspace } = this;
    const { core, workspaces } = this.services;
    if (seat)
      return iconButton(splitIcon, core.trans.__("Split off the rows"), () => workspaces.splitOff(seat));
    return iconButton(launchIcon, core.trans.__("Open in workspace"), () =>
      ownWorkspace?.inspector.attempt(async () => {
        for (const request of ownWorkspace.requests()) await workspaces.show(request);
      }),
    );
  }
}
