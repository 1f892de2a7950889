import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { IThemeManager } from "@jupyterlab/apputils";
import { IConsoleTracker } from "@jupyterlab/console";
import { INotebookTracker } from "@jupyterlab/notebook";
import { type IRenderMime, IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { ISettingRegistry } from "@jupyterlab/settingregistry";
import { ITranslator, nullTranslator } from "@jupyterlab/translation";
import { RESULT_MIME_TYPE } from "../../kernel-lib/src/protocol/result";
import { KernelLink } from "./kernel/kernel-link";
import { Preferences } from "./preferences";
import { ResultRenderer } from "./result-renderer";
import { IHopInspector } from "./tokens";

const PLUGIN_ID = "jupyterlab-hop-inspector:plugin";

export const corePlugin: JupyterFrontEndPlugin<IHopInspector> = {
  id: PLUGIN_ID,
  description: "Shows the rows of Apache Hop pipelines on a map with a linked table.",
  autoStart: true,
  provides: IHopInspector,
  requires: [IRenderMimeRegistry],
  optional: [INotebookTracker, IConsoleTracker, ISettingRegistry, IThemeManager, ITranslator],
  activate(
    _app: JupyterFrontEnd,
    rendermime: IRenderMimeRegistry,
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

    rendermime.addFactory({
      // Values and names only ever become text, so untrusted notebooks may show them too.
      safe: true,
      mimeTypes: [RESULT_MIME_TYPE],
      defaultRank: 0,
      createRenderer: ({ resolver }) => new ResultRenderer({ trans, preferences }, () => linkOf(resolver)),
    });
    return { trans, preferences, linkOf };
  },
};
