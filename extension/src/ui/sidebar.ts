import type { ILayoutRestorer, JupyterFrontEnd } from "@jupyterlab/application";
import type { ICommandPalette } from "@jupyterlab/apputils";
import type { LabIcon } from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";
import { messageOf } from "../../../kernel-lib/src/errors";

export interface SidebarContent {
  readonly node: HTMLElement;
  refresh(mayStartKernel: boolean): void;
  /** It need not keep up until the next `refresh`. */
  hide(): void;
}

export interface SidebarOptions {
  /** Completes the tab's id, and that of the command which shows it. */
  name: string;
  icon: LabIcon;
  caption: string;
  /** JupyterLab's layout settings know the tab by this, so it is not translated. */
  type: string;
  rank: number;
  command: { label: string; category: string };
  load(isVisible: () => boolean): Promise<SidebarContent>;
}

/** A tab of the left sidebar. It loads its content when it is first shown. */
export class SidebarTab extends Widget {
  private content?: Promise<SidebarContent>;
  /** A tab that comes back with the layout must not start a kernel. */
  private isRestored = false;

  /** Adds itself to the application. */
  constructor(
    app: JupyterFrontEnd,
    restorer: ILayoutRestorer | null,
    palette: ICommandPalette | null,
    private readonly options: SidebarOptions,
  ) {
    super();
    const {
      name,
      icon,
      caption,
      type,
      rank,
      command: { label, category },
    } = options;
    this.id = `hop-inspector-${name}`;
    this.addClass("hop-Sidebar");
    this.title.icon = icon;
    this.title.caption = caption;
    this.node.tabIndex = -1;
    void app.restored.then(() => (this.isRestored = true));
    app.shell.add(this, "left", { rank, type });
    restorer?.add(this, this.id);

    const command = `hop-inspector:show-${name}`;
    app.commands.addCommand(command, {
      label,
      describedBy: { args: { type: "object", properties: {} } },
      execute: () => app.shell.activateById(this.id),
    });
    palette?.addItem({ command, category });
  }

  refresh(mayStartKernel: boolean): void {
    this.content ??= this.options
      .load(() => this.isVisible)
      .then((content) => {
        this.node.append(content.node);
        return content;
      });
    this.content.then(
      (content) => content.refresh(mayStartKernel),
      (error: unknown) => (this.node.textContent = messageOf(error)),
    );
  }

  protected override onAfterShow(): void {
    this.refresh(this.isRestored);
  }

  protected override onAfterHide(): void {
    // `refresh` reports a failure to load.
    this.content?.then((content) => content.hide()).catch(() => undefined);
  }

  protected override onActivateRequest(): void {
    if (!this.node.contains(document.activeElement)) this.node.focus();
  }
}
