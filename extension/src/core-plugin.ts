import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { IThemeManager } from "@jupyterlab/apputils";
import { IConsoleTracker } from "@jupyterlab/console";
import { INotebookTracker } from "@jupyterlab/notebook";
import type { IRenderMime } from "@jupyterlab/rendermime";
import { ISettingRegistry } from "@jupyterlab/settingregistry";
import { ITranslator, nullTranslator } from "@jupyterlab/translation";
import { KernelLink } from "./kernel/kernel-link";
import { Kernels } from "./kernel/kernels";
import { NotebookCells } from "./kernel/notebook-cells";
import { Preferences } from "./preferences";
import { IHopInspector } from "./tokens";

const PLUGIN_ID = "jupyterlab-hop-inspector:plugin";

export const corePlugin: JupyterFrontEndPlugin<IHopInspector> = {
  id: PLUGIN_ID,
  description: "Shows the rows of Apache Hop pipelines on a map with a linked table.",
  autoStart: true,
  provides: IHopInspector,
  optional: [INotebookTracker, IConsoleTracker, ISettingRegistry, IThemeManager, ITranslator],
  activate(
    app: JupyterFrontEnd,
    notebooks: INotebookTracker | null,
    consoles: IConsoleTracker | null,
    settings: ISettingRegistry | null,
    themes: IThemeManager | null,
    translator: ITranslator | null,
  ): IHopInspector {
    const trans = (translator ?? nullTranslator).load("hop-inspector");
    const preferences = new Preferences(settings?.load(PLUGIN_ID) ?? null, themes);

    // Each notebook and console has a resolver of its own, which also reaches outputs cloned from it.
    function linkOf(resolver: IRenderMime.IResolver | null): KernelLink | null {
      if (!resolver) return null;
      const owner =
        notebooks?.find((panel) => panel.content.rendermime.resolver === resolver) ??
        consoles?.find((panel) => panel.console.rendermime.resolver === resolver);
      return owner ? KernelLink.of(owner.sessionContext) : null;
    }

    const kernels = new Kernels(app.serviceManager, trans);
    return { trans, preferences, kernels, cells: new NotebookCells(app, notebooks), rowActions: [], linkOf };
  },
};
