import type { JupyterFrontEnd } from "@jupyterlab/application";
import { PathExt } from "@jupyterlab/coreutils";
import type { INotebookTracker, NotebookPanel } from "@jupyterlab/notebook";
import { type Code, codeText } from "../../../kernel-lib/src/protocol/cell-code";
import { hasTabs } from "../ui/shell";
import { KERNEL_NAME } from "./kernel-link";

/** Turns an action into a cell. Running it is for the user, unless the caller does. */
export class NotebookCells {
  /** The most recently active first. */
  private recent: NotebookPanel[] = [];

  constructor(
    private readonly app: JupyterFrontEnd,
    private readonly notebooks: INotebookTracker | null,
  ) {
    notebooks?.currentChanged.connect((_tracker, panel) => {
      const others = this.recent.filter((other) => other !== panel && !other.isDisposed);
      this.recent = panel ? [panel, ...others] : others;
    });
  }

  /**
   * If `from` lies in a cell, the new one follows it. Otherwise it follows the active cell of the notebook
   * with our kernel that was used last, or starts a new notebook. It becomes the active cell of the notebook that is given back.
   * That is null if the notebook opens in another page.
   */
  async insert(code: Code, from?: Node): Promise<NotebookPanel | null> {
    const owner = from && this.notebooks?.find((panel) => panel.node.contains(from) && isOurs(panel));
    const panel = owner ?? this.lastUsed() ?? (await this.create(code));
    if (!panel) return null;
    await panel.context.ready;
    const { content } = panel;
    const model = panel.context.model.sharedModel;
    const folder = PathExt.dirname(panel.context.localPath);
    const source = codeText(code, (path) => relativePath(folder, path));

    const holder = owner ? content.widgets.findIndex((cell) => cell.node.contains(from)) : -1;
    let index = holder < 0 ? content.activeCellIndex : holder;
    const cell = model.cells.at(index);
    if (cell?.cell_type === "code" && cell.getSource() === "") cell.setSource(source);
    else model.insertCell(++index, { cell_type: "code", source, metadata: { trusted: true } });

    this.app.shell.activateById(panel.id);
    content.deselectAll();
    content.activeCellIndex = index;
    // A notebook that is still being laid out has nothing to scroll.
    await content.scrollToItem(index).catch(() => undefined);
    return panel;
  }

  private lastUsed(): NotebookPanel | undefined {
    return this.recent.find(isOurs) ?? this.notebooks?.find(isOurs);
  }

  /** Beside the first file that the code names. */
  private async create(code: Code): Promise<NotebookPanel | null> {
    const { commands, serviceManager, shell } = this.app;
    const file = [code].flat().find((part) => typeof part === "object");
    const cwd = file && isServed(file.path) ? PathExt.dirname(file.path) : undefined;
    if (hasTabs(shell)) return commands.execute("notebook:create-new", { kernelName: KERNEL_NAME, cwd });

    // The other page is out of our reach, so the cell has to be in the file.
    const { path } = await serviceManager.contents.newUntitled({ type: "notebook", path: cwd });
    const source = codeText(code, (named) => relativePath(cwd ?? "", named));
    const content = {
      nbformat: 4,
      nbformat_minor: 4,
      metadata: { kernelspec: { name: KERNEL_NAME, display_name: "Hop Inspector" } },
      cells: [{ cell_type: "code", source, metadata: {}, outputs: [], execution_count: null }],
    };
    await serviceManager.contents.save(path, { type: "notebook", format: "json", content });
    await commands.execute("docmanager:open", { path });
    return null;
  }
}

function isOurs({ isDisposed, sessionContext, model }: NotebookPanel): boolean {
  if (isDisposed || !model || model.readOnly) return false;
  return (sessionContext.session?.kernel?.name ?? model.defaultKernelName) === KERNEL_NAME;
}

function isServed(path: string): boolean {
  return !/^(\/|\.\.(\/|$)|[A-Za-z]:)/.test(path);
}

function relativePath(folder: string, path: string): string {
  if (isServed(path)) return PathExt.relative(`/${folder}`, `/${path}`) || ".";
  return path.startsWith("..") ? folder.replace(/[^/]+\/?/g, "../") + path : path;
}
