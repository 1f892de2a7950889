import type { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application";
import { WidgetTracker } from "@jupyterlab/apputils";
import { PageConfig } from "@jupyterlab/coreutils";
import { DocumentWidget } from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";
import { type PartialJSONObject, UUID } from "@lumino/coreutils";
import { MessageLoop } from "@lumino/messaging";
import type { IHopInspector, IWorkspaces, Seat, WorkspaceRequest } from "../tokens";
import { workspaceIcon } from "../ui/icons";
import { addTab, keepRenamedTabs } from "../ui/shell";
import type { StoredWorkspace } from "./saved-workspace";
import type { Workspace } from "./workspace";

const RESTORE_COMMAND = "hop-inspector:restore-workspace";
const SAVE_PAUSE_MS = 300;
/** In a narrower main area, a workspace is a tab and not a pane of its own. */
const SPLITS_FROM_PIXELS = 1400;

interface RestoreArguments {
  key: string;
  title: string;
  saved: StoredWorkspace;
}

/** Puts each workspace into its file's tab, or else into one of its own, and brings it back after a reload. */
export class Workspaces implements IWorkspaces {
  private readonly tracker = new WidgetTracker<Workspace>({ namespace: "hop-inspector-workspaces" });
  private readonly seats = new Set<Seat>();

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly core: IHopInspector,
    restorer: ILayoutRestorer | null,
  ) {
    app.commands.addCommand(RESTORE_COMMAND, {
      label: core.trans.__("Restore a Hop Inspector Workspace"),
      describedBy: {
        args: {
          type: "object",
          properties: { key: { type: "string" }, title: { type: "string" }, saved: { type: "object" } },
        },
      },
      execute: (args) => this.restore(args as unknown as RestoreArguments),
    });
    void restorer?.restore(this.tracker, {
      command: RESTORE_COMMAND,
      name: ({ key }) => key,
      args: (workspace) => {
        const args: RestoreArguments = { key: workspace.key, title: workspace.name, saved: workspace.save() };
        return JSON.parse(JSON.stringify(args)) as PartialJSONObject;
      },
      when: app.serviceManager.ready,
    });
    keepRenamedTabs(app, restorer, this.tracker);
    app.serviceManager.contents.fileChanged.connect(this.onFileChanged, this);
  }

  async show(request: WorkspaceRequest, from?: Seat): Promise<void> {
    const workspace = await this.open(request.key, request.title);
    this.place(workspace, from);
    await workspace.add(request, from !== undefined);
    if (request.succeeds || (from && workspace.inspector.node.offsetParent)) return;
    const focused = document.activeElement as HTMLElement | null;
    this.app.shell.activateById(workspace.seat?.tab.id ?? workspace.id);
    MessageLoop.flush();
    if (from?.tab.isVisible) focused?.focus();
    else workspace.focus();
  }

  seat(seat: Seat): void {
    this.seats.add(seat);
    const { file } = seat;
    const own = this.tracker.find((workspace) => workspace.seat === seat || workspace.tabPath === seat.path);
    const ofFile = file === undefined ? undefined : this.find(file);
    if (own && file !== undefined && !ofFile) own.rename(file);
    const workspace = ofFile ?? own;
    if (own && own !== workspace) this.release(own);
    if (workspace) this.place(workspace, workspace.seat ?? seat);
  }

  unseat(seat: Seat): void {
    this.seats.delete(seat);
    const own = this.tracker.find((workspace) => workspace.seat === seat || workspace.tabPath === seat.path);
    if (own) this.release(own);
  }

  splitOff(seat: Seat): void {
    const workspace = this.tracker.find((each) => each.seat === seat);
    if (workspace) this.setApart(workspace, true);
  }

  private setApart(workspace: Workspace, isApart: boolean): void {
    const seat = this.seatOf(workspace);
    workspace.isApart = isApart;
    this.place(workspace, seat, { mode: "split-right", ref: seat?.tab.id });
    this.app.shell.activateById(workspace.seat?.tab.id ?? workspace.id);
  }

  private find(key: string): Workspace | undefined {
    return this.tracker.find((workspace) => workspace.key === key);
  }

  private seatOf({ seat, key, tabPath }: Workspace): Seat | undefined {
    return seat ?? [...this.seats].find(({ file, path }) => file === key || path === tabPath);
  }

  /** Its tab has gone, and takes its own layers along. Those of notebooks and caches stay. */
  private release(workspace: Workspace): void {
    workspace.sitIn(null, undefined);
    workspace.isApart = false;
    if (this.seatOf(workspace) || workspace.removeTabLayers() > 0) this.place(workspace);
    else workspace.dispose();
  }

  private place(
    workspace: Workspace,
    seat = this.seatOf(workspace),
    beside?: Parameters<typeof addTab>[2],
  ): void {
    const isSeated = seat !== undefined && !workspace.isApart;
    workspace.sitIn(isSeated ? seat : null, seat?.path);
    if (isSeated) workspace.parent = null;
    else if (!workspace.parent) addTab(this.app.shell, workspace, beside ?? this.roomFor());
  }

  private roomFor(): Parameters<typeof addTab>[2] {
    const other = this.tracker.find(({ isAttached }) => isAttached);
    if (other) return { mode: "tab-after", ref: other.id };
    const isWide = (this.app.shell.currentWidget?.node.clientWidth ?? 0) >= SPLITS_FROM_PIXELS;
    return { mode: isWide ? "split-right" : "tab-after" };
  }

  private async restore({ key, title, saved }: RestoreArguments): Promise<void> {
    const workspace = await this.open(key, title);
    workspace.inspector.attempt(async () => workspace.restore(saved));
    const { tabPath, isApart } = workspace;
    const seat = this.seatOf(workspace);
    if (seat) return this.seat(seat);
    if (tabPath === undefined || isApart) {
      this.place(workspace);
      workspace.tabPath ??= tabPath;
      return;
    }
    // Its tab asks for it, unless that does not come back.
    void this.app.restored.then(() => {
      const tabs = [...this.app.shell.widgets("main")];
      if (
        !workspace.isDisposed &&
        !tabs.some((tab) => tab instanceof DocumentWidget && tab.context.path === tabPath)
      )
        this.place(workspace);
    });
  }

  /** A file or a folder was renamed or moved in JupyterLab. */
  private onFileChanged(_contents: unknown, { type, oldValue, newValue }: Contents.IChangedArgs): void {
    const rootUri = PageConfig.getOption("rootUri");
    if (type !== "rename" || !oldValue?.path || !newValue?.path || !rootUri) return;
    const root = decodeURIComponent(new URL(rootUri).pathname).replace(/^\/(?=[A-Za-z]:)|\/$/g, "");
    const moved = (path: string, folder: string): string => {
      const [plain, before] = [path.replaceAll("\\", "/"), `${folder}${oldValue.path}`];
      if (!`${plain}/`.startsWith(`${before}/`)) return path;
      const after = `${folder}${newValue.path}${plain.slice(before.length)}`;
      return plain === path ? after : after.replaceAll("/", "\\");
    };
    this.tracker.forEach((workspace) => {
      const key = moved(workspace.key, `${root}/`);
      if (key !== workspace.key && !this.find(key)) workspace.rename(key, (path) => moved(path, ""));
    });
  }

  private async open(key: string, name: string): Promise<Workspace> {
    const { Workspace } = await import("./workspace");
    const known = this.find(key);
    if (known) return known;
    const workspace = new Workspace(key, name, this.core);
    workspace.id = `hop-workspace-${UUID.uuid4()}`;
    Object.assign(workspace.title, { icon: workspaceIcon, closable: true });
    workspace.closeRequested.connect(() => {
      if (this.seatOf(workspace)) this.setApart(workspace, false);
      else workspace.dispose();
    });
    void this.tracker.add(workspace);

    let timer = 0;
    workspace.changed.connect(() => {
      timer ||= window.setTimeout(() => {
        timer = 0;
        if (!workspace.isDisposed) void this.tracker.save(workspace);
      }, SAVE_PAUSE_MS);
    });
    return workspace;
  }
}
