import { ILayoutRestorer, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ISessionContextDialogs, WidgetTracker } from "@jupyterlab/apputils";
import type { DocumentWidget } from "@jupyterlab/docregistry";
import { IMainMenu } from "@jupyterlab/mainmenu";
import { INotebookTracker } from "@jupyterlab/notebook";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { type Contents, IDefaultDrive } from "@jupyterlab/services";
import { IStateDB } from "@jupyterlab/statedb";
import { LabIcon } from "@jupyterlab/ui-components";
import { PIPELINE_MIME_TYPE } from "../../../kernel-lib/src/protocol/pipeline-panel";
import { addRenderer } from "../lazy-renderer";
import { IHopInspector, IWorkspaces } from "../tokens";
import { keepRenamedTabs } from "../ui/shell";
import { joinKernelMenu } from "./kernel-menu";
import {
  FACTORY,
  FILE_TYPE,
  PipelineFactory,
  READ_ONLY_PROVIDER,
  readOnlyProvider,
  WORKFLOW_FILE_TYPE,
} from "./pipeline-document";

const pipelineIcon = new LabIcon({
  name: "hop-inspector:pipeline",
  svgstr:
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" width="16"><path class="jp-icon-brand1 jp-icon-selectable" fill="#1f83d6" d="M1 5.5h5v5H1zM10 1h5v5h-5zM10 10h5v5h-5zM5.6 7.2l4.5-4 .8.9L6.5 8l4.4 3.9-.8.9-4.5-4z"/></svg>',
});

const workflowIcon = new LabIcon({
  name: "hop-inspector:workflow",
  svgstr:
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" width="16"><path class="jp-icon-brand1 jp-icon-selectable" fill="#1f83d6" d="M1 1l6 3-6 3zM6 3.4h7.1V10h-1.2V4.6H6zM10 10h5v5h-5zM2 10h5v5H2zM7 11.9h3v1.2H7z"/></svg>',
});

const outputPlugin: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-hop-inspector:pipeline-output",
  description: "Shows a pipeline that is a cell's value as its graph.",
  autoStart: true,
  requires: [IHopInspector, IWorkspaces, IRenderMimeRegistry],
  activate(
    _app: JupyterFrontEnd,
    core: IHopInspector,
    workspaces: IWorkspaces,
    rendermime: IRenderMimeRegistry,
  ): void {
    addRenderer(rendermime, PIPELINE_MIME_TYPE, async (resolver) => {
      const { openPipelineOutput } = await import("./pipeline-output");
      return (data) => openPipelineOutput(data, core.linkOf(resolver), { core, workspaces });
    });
  },
};

const documentPlugin: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-hop-inspector:pipeline-document",
  description: "Opens .hpl and .hwf files as their graph.",
  autoStart: true,
  requires: [IHopInspector, IWorkspaces, IDefaultDrive],
  optional: [INotebookTracker, IStateDB, ILayoutRestorer, IMainMenu, ISessionContextDialogs],
  activate(
    app: JupyterFrontEnd,
    core: IHopInspector,
    workspaces: IWorkspaces,
    drive: Contents.IDrive,
    notebooks: INotebookTracker | null,
    state: IStateDB | null,
    restorer: ILayoutRestorer | null,
    menu: IMainMenu | null,
    dialogs: ISessionContextDialogs | null,
  ): void {
    drive.contentProviderRegistry?.register(READ_ONLY_PROVIDER, readOnlyProvider(drive));
    app.docRegistry.addFileType({
      name: FILE_TYPE,
      displayName: core.trans.__("Hop Pipeline"),
      extensions: [".hpl"],
      mimeTypes: ["application/xml"],
      icon: pipelineIcon,
    });
    app.docRegistry.addFileType({
      name: WORKFLOW_FILE_TYPE,
      displayName: core.trans.__("Hop Workflow"),
      extensions: [".hwf"],
      mimeTypes: ["application/xml"],
      icon: workflowIcon,
    });
    const tracker = new WidgetTracker<DocumentWidget>({ namespace: "hop-inspector-pipelines" });
    const factory = new PipelineFactory({ core, workspaces, notebooks, state }, app.serviceManager.sessions);
    factory.widgetCreated.connect((_factory, widget) => {
      widget.title.icon = /\.hwf$/i.test(widget.context.path) ? workflowIcon : pipelineIcon;
      widget.context.pathChanged.connect(() => void tracker.save(widget));
      void tracker.add(widget);
    });
    app.docRegistry.addWidgetFactory(factory);
    if (menu && dialogs) joinKernelMenu(app, menu, dialogs, tracker, core.trans);
    keepRenamedTabs(app, restorer, tracker);
    void restorer?.restore(tracker, {
      command: "docmanager:open",
      args: ({ context }) => ({ path: context.path, factory: FACTORY }),
      name: ({ context }) => context.path,
    });
  },
};

/** Before 4.4, JupyterLab lacks the means to open a file without copying it into a checkpoint. */
export const pipelinePlugins: JupyterFrontEndPlugin<unknown>[] = IDefaultDrive
  ? [outputPlugin, documentPlugin]
  : [outputPlugin];
