import { type JupyterFrontEnd, LabShell } from "@jupyterlab/application";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Widget } from "@lumino/widgets";

/** Jupyter Notebook has none: a page holds one document, and its main area ignores anything more. */
export function hasTabs(shell: JupyterFrontEnd.IShell): boolean {
  return shell instanceof LabShell;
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
