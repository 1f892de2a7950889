import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Widget } from "@lumino/widgets";
import type { Component } from "../ui/component";
import { outlineIcon } from "../ui/icons";
import { addTab } from "../ui/shell";

export const historyIcon = outlineIcon(
  "history",
  "M2.3 8a5.7 5.7 0 1 0 1.8-4.2L2.3 5.6M2.3 2.6v3h3M8 5v3.2l2.1 1.3",
);

export type TabView = Component & { mayLeave?(): Promise<boolean> };

class HistoryTab extends Widget {
  private view?: TabView;

  async replace(title: string, view: TabView): Promise<void> {
    if (!(await this.mayLeave())) return view.dispose();
    const old = this.view;
    this.view = view;
    old?.dispose();
    this.title.label = title;
    this.node.append(view.node);
    view.own({ dispose: () => this.view === view && this.dispose() });
  }

  override dispose(): void {
    this.view?.dispose();
    super.dispose();
  }

  protected override onActivateRequest(): void {
    if (!this.node.contains(document.activeElement))
      this.node.querySelector<HTMLElement>(".hop-History:not([hidden])")?.focus();
  }

  protected override onCloseRequest(): void {
    void this.mayLeave().then((may) => may && this.dispose());
  }

  private async mayLeave(): Promise<boolean> {
    return this.view?.mayLeave?.() ?? true;
  }
}

/** One tab in the main area for each key. A tab closes when its view is disposed. */
export class HistoryTabs {
  private readonly tabs = new Map<string, HistoryTab>();

  constructor(private readonly shell: JupyterFrontEnd.IShell) {}

  async open(key: string, title: string, view: TabView): Promise<void> {
    let tab = this.tabs.get(key);
    if (!tab || tab.isDisposed) {
      this.tabs.set(key, (tab = new HistoryTab()));
      tab.id = `hop-history-${key}`;
      tab.addClass("hop-HistoryTab");
      Object.assign(tab.title, { label: title, icon: historyIcon, closable: true });
      addTab(this.shell, tab);
    }
    await tab.replace(title, view);
    this.shell.activateById(tab.id);
  }
}
