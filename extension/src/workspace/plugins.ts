import { ILayoutRestorer, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { RESULT_MIME_TYPE } from "../../../kernel-lib/src/protocol/result";
import { LazyRenderer } from "../lazy-renderer";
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
    rendermime.addFactory({
      // Values and names only ever become text, so untrusted notebooks may show them too.
      safe: true,
      mimeTypes: [RESULT_MIME_TYPE],
      defaultRank: 0,
      createRenderer: ({ resolver }) =>
        new LazyRenderer(RESULT_MIME_TYPE, async () => {
          const { openResult } = await import("../inline-inspector");
          return (data) => openResult(data, core.linkOf(resolver), core, workspaces);
        }),
    });
  },
};

export const workspacePlugins: JupyterFrontEndPlugin<unknown>[] = [workspacesPlugin, outputPlugin];
