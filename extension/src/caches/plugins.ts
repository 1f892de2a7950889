import { ILayoutRestorer, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import type { Message } from "@lumino/messaging";
import { Widget } from "@lumino/widgets";
import { messageOf } from "../../../kernel-lib/src/errors";
import { IHopInspector, IWorkspaces } from "../tokens";
import { cachesIcon } from "../ui/icons";
import type { CacheBrowser } from "./cache-browser";

const SHOW_COMMAND = "hop-inspector:show-caches";

/** The sidebar's tab. It loads the browser when it is first shown. */
class CachesTab extends Widget {
  private browser?: Promise<CacheBrowser>;

  constructor(
    private readonly core: IHopInspector,
    private readonly workspaces: IWorkspaces,
    private readonly isUsersChoice: () => boolean,
  ) {
    super();
    this.id = "hop-inspector-caches";
    this.title.icon = cachesIcon;
    this.title.caption = core.trans.__("Hop Caches");
    this.node.tabIndex = -1;
  }

  protected override onAfterShow(message: Message): void {
    super.onAfterShow(message);
    const mayStartKernel = this.isUsersChoice();
    this.browser ??= import("./cache-browser").then(({ CacheBrowser }) => {
      const browser = new CacheBrowser(this.core, this.workspaces, () => this.isVisible);
      this.node.append(browser.node);
      return browser;
    });
    this.browser.then(
      (browser) => browser.refresh(mayStartKernel),
      (error: unknown) => (this.node.textContent = messageOf(error)),
    );
  }

  protected override onActivateRequest(): void {
    if (!this.node.contains(document.activeElement)) this.node.focus();
  }
}

const cachesPlugin: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-hop-inspector:caches",
  description: "Lists the caches in the sidebar.",
  autoStart: true,
  requires: [IHopInspector, IWorkspaces],
  optional: [ILayoutRestorer, ICommandPalette],
  activate(
    app: JupyterFrontEnd,
    core: IHopInspector,
    workspaces: IWorkspaces,
    restorer: ILayoutRestorer | null,
    palette: ICommandPalette | null,
  ): void {
    const { trans } = core;
    // A tab that comes back with the layout must not start a kernel.
    let isRestored = false;
    void app.restored.then(() => (isRestored = true));
    const tab = new CachesTab(core, workspaces, () => isRestored);
    app.shell.add(tab, "left", { rank: 250, type: "Hop Caches" });
    restorer?.add(tab, tab.id);
    app.commands.addCommand(SHOW_COMMAND, {
      label: trans.__("Show Hop Caches"),
      describedBy: { args: { type: "object", properties: {} } },
      execute: () => app.shell.activateById(tab.id),
    });
    palette?.addItem({ command: SHOW_COMMAND, category: trans.__("Hop Inspector") });
  },
};

export const cachePlugins: JupyterFrontEndPlugin<unknown>[] = [cachesPlugin];
