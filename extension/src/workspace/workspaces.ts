import type { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application";
import { WidgetTracker } from "@jupyterlab/apputils";
import { type PartialJSONObject, UUID } from "@lumino/coreutils";
import type { IHopInspector, IWorkspaces, WorkspaceRequest } from "../tokens";
import { workspaceIcon } from "../ui/icons";
import { addTab } from "../ui/shell";
import type { SavedWorkspace } from "./saved-workspace";
import type { Workspace } from "./workspace";

const RESTORE_COMMAND = "hop-inspector:restore-workspace";
const SAVE_PAUSE_MS = 300;
/** In a narrower main area, a workspace is a tab and not a pane of its own. */
const SPLITS_FROM_PIXELS = 1400;

interface RestoreArguments {
  key: string;
  title: string;
  saved: SavedWorkspace;
}

/** Opens workspaces in the main area, and brings them back after a reload. */
export class Workspaces implements IWorkspaces {
  private readonly tracker = new WidgetTracker<Workspace>({ namespace: "hop-inspector-workspaces" });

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
  }

  async show(request: WorkspaceRequest): Promise<void> {
    const workspace = await this.open(request.key, request.title, request.placement);
    await workspace.add(request);
    this.app.shell.activateById(workspace.id);
  }

  close(key: string): void {
    this.find(key)?.dispose();
  }

  private find(key: string): Workspace | undefined {
    return this.tracker.find((workspace) => workspace.key === key);
  }

  private async restore({ key, title, saved }: RestoreArguments): Promise<void> {
    const workspace = await this.open(key, title);
    workspace.inspector.attempt(async () => workspace.restore(saved));
  }

  private async open(
    key: string,
    name: string,
    placement?: WorkspaceRequest["placement"],
  ): Promise<Workspace> {
    const { Workspace } = await import("./workspace");
    const known = this.find(key);
    if (known) return known;
    const { shell } = this.app;
    const workspace = new Workspace(key, name, this.core);
    workspace.id = `hop-workspace-${UUID.uuid4()}`;
    workspace.title.label = this.core.trans.__("Inspector: %1", name);
    Object.assign(workspace.title, { caption: key, icon: workspaceIcon, closable: true });

    const other = this.tracker.currentWidget;
    const isWide = (shell.currentWidget?.node.clientWidth ?? 0) >= SPLITS_FROM_PIXELS;
    const mode = placement ?? (isWide ? "split-right" : "tab-after");
    void this.tracker.add(workspace);
    addTab(shell, workspace, other ? { mode: "tab-after", ref: other.id } : { mode });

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
