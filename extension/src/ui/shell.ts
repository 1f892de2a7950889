import {
  type ILayoutRestorer,
  type JupyterFrontEnd,
  LabShell,
  LayoutRestorer,
} from "@jupyterlab/application";
import type { WidgetTracker } from "@jupyterlab/apputils";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Widget } from "@lumino/widgets";

/** Jupyter Notebook has none: a page holds one document, and its main area ignores anything more. */
export function hasTabs(shell: JupyterFrontEnd.IShell): boolean {
  return shell instanceof LabShell;
}

/** A saved layout knows a tab by its name, and JupyterLab does not save it again when that changes. */
export function keepRenamedTabs<Tab extends Widget>(
  { shell, restored }: JupyterFrontEnd,
  restorer: ILayoutRestorer | null,
  tabs: WidgetTracker<Tab>,
): void {
  if (!(shell instanceof LabShell && restorer instanceof LayoutRestorer)) return;
  tabs.widgetUpdated.connect(() => void restored.then(() => restorer.save(shell.saveLayout())));
}

/** Adds a tab to the main area, or where there are no tabs, a panel beside the document. */
export function addTab(
  shell: JupyterFrontEnd.IShell,
  widget: Widget,
  options?: DocumentRegistry.IOpenOptions,
): void {
  if (hasTabs(shell)) return shell.add(widget, "main", options);
  widget.addClass("hop-mod-aside");
  // The View menu lists a side panel by its caption.
  widget.title.caption = widget.title.label;
  shell.add(widget, "right");
}
