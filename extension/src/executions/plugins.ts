import { ILayoutRestorer, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import { IDefaultFileBrowser } from "@jupyterlab/filebrowser";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { Widget } from "@lumino/widgets";
import { messageOf } from "../../../kernel-lib/src/errors";
import { EXECUTIONS_MIME_TYPE } from "../../../kernel-lib/src/protocol/executions";
import { LazyRenderer } from "../lazy-renderer";
import { IHopInspector, IWorkspaces } from "../tokens";
import type { ExecutionsSidebar } from "./executions-sidebar";
import type { Services } from "./parts";
import { historyIcon, HistoryTabs } from "./tabs";

const SHOW_COMMAND = "hop-inspector:show-executions";

/** The sidebar's tab. It loads the list when it is first shown. */
class ExecutionsTab extends Widget {
  /** A tab that comes back with the layout must not start a kernel. */
  mayStartKernel = false;
  private sidebar?: Promise<ExecutionsSidebar>;

  constructor(
    private readonly services: Services,
    private readonly files: IDefaultFileBrowser | null,
  ) {
    super();
    this.id = "hop-inspector-executions";
    this.title.icon = historyIcon;
    this.title.caption = services.core.trans.__("Hop Executions");
    this.node.tabIndex = -1;
  }

  refresh(mayStartKernel: boolean): void {
    if (!this.isVisible) return;
    this.sidebar ??= import("./executions-sidebar").then(({ ExecutionsSidebar }) => {
      const sidebar = new ExecutionsSidebar(
        this.services,
        () => this.files?.model.path ?? "",
        () => this.isVisible,
      );
      this.node.append(sidebar.node);
      return sidebar;
    });
    this.sidebar.then(
      (sidebar) => sidebar.refresh(mayStartKernel),
      (error: unknown) => (this.node.textContent = messageOf(error)),
    );
  }

  protected override onAfterShow(): void {
    this.refresh(this.mayStartKernel);
  }

  protected override onActivateRequest(): void {
    if (!this.node.contains(document.activeElement)) this.node.focus();
  }
}

const executionsPlugin: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-hop-inspector:executions",
  description: "Browses the recorded runs of Hop pipelines and workflows, in a cell and in the sidebar.",
  autoStart: true,
  requires: [IHopInspector, IWorkspaces, IRenderMimeRegistry],
  optional: [IDefaultFileBrowser, ILayoutRestorer, ICommandPalette],
  activate(
    app: JupyterFrontEnd,
    core: IHopInspector,
    workspaces: IWorkspaces,
    rendermime: IRenderMimeRegistry,
    files: IDefaultFileBrowser | null,
    restorer: ILayoutRestorer | null,
    palette: ICommandPalette | null,
  ): void {
    const { trans } = core;
    const tabs = new HistoryTabs(app.shell);
    const services: Services = {
      core,
      workspaces,
      openTab: (key, title, view) => void tabs.open(key, title, view),
    };
    rendermime.addFactory({
      // Names only ever become text, and only the kernel that made an output knows its handle.
      safe: true,
      mimeTypes: [EXECUTIONS_MIME_TYPE],
      defaultRank: 0,
      createRenderer: ({ resolver }) =>
        new LazyRenderer(EXECUTIONS_MIME_TYPE, async () => {
          const { openExecutions } = await import("./executions-output");
          return (data) => openExecutions(data, core.linkOf(resolver), services);
        }),
    });

    const tab = new ExecutionsTab(services, files);
    void app.restored.then(() => (tab.mayStartKernel = true));
    files?.model.pathChanged.connect(() => tab.refresh(false));
    app.shell.add(tab, "left", { rank: 260, type: "Hop Executions" });
    restorer?.add(tab, tab.id);
    app.commands.addCommand(SHOW_COMMAND, {
      label: trans.__("Show Hop Executions"),
      describedBy: { args: { type: "object", properties: {} } },
      execute: () => app.shell.activateById(tab.id),
    });
    palette?.addItem({ command: SHOW_COMMAND, category: trans.__("Hop Inspector") });
  },
};

export const executionPlugins: JupyterFrontEndPlugin<unknown>[] = [executionsPlugin];
