import { ILayoutRestorer, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { RESULT_MIME_TYPE } from "../../../kernel-lib/src/protocol/result";
import { addRenderer } from "../lazy-renderer";
import { IHopInspector, IWorkspaces } from "../tokens";
import { Workspaces } from "./workspaces";

const workspacesPlugin: JupyterFrontEndPlugin<IWorkspaces> = {
  id: "jupyterlab-hop-inspector:workspaces",
  description: "Keeps a dockable inspector for each pipeline.",
  autoStart: true,
  provides: IWorkspaces,
  requires: [IHopInspector],
  optional: [ILayoutRestorer],
  activate: (app: JupyterFrontEnd, core: IHopInspector, restorer: ILayoutRestorer | null) =>
    new Workspaces(app, core, restorer),
};

const outputPlugin: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-hop-inspector:output",
  description: "Shows a cell's result on a map with a linked table.",
  autoStart: true,
  requires: [IHopInspector, IWorkspaces, IRenderMimeRegistry],
  activate(_app, core: IHopInspector, workspaces: IWorkspaces, rendermime: IRenderMimeRegistry): void {
    addRenderer(rendermime, RESULT_MIME_TYPE, async (resolver) => {
      const { openResult } = await import("../inline-inspector");
      return (data, output) => openResult(data, output, core.linkOf(resolver), core, workspaces);
    });
  },
};

export const workspacePlugins: JupyterFrontEndPlugin<unknown>[] = [workspacesPlugin, outputPlugin];
