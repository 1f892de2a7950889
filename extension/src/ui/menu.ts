import { MenuSvg } from "@jupyterlab/ui-components";
import { CommandRegistry } from "@lumino/commands";

export interface MenuItem {
  /** It is shown as text. */
  label: string;
  isEnabled?: boolean;
  execute(): void;
}

/** Opens a menu of JupyterLab's own kind, with a line between the groups. The focus returns to where it was. */
export function openMenu(groups: MenuItem[][], x: number, y: number): MenuSvg {
  const commands = new CommandRegistry();
  const menu = new MenuSvg({ commands });
  menu.addClass("jp-ThemedContainer");
  for (const group of groups) {
    for (const { label, isEnabled = true, execute } of group) {
      const command = String(menu.items.length);
      commands.addCommand(command, { label, isEnabled: () => isEnabled, execute });
      menu.addItem({ command });
    }
    menu.addItem({ type: "separator" });
  }
  const opener = document.activeElement as HTMLElement | SVGElement | null;
  menu.aboutToClose.connect(() => {
    const hasFocus = menu.node.contains(document.activeElement);
    if (hasFocus) opener?.focus({ preventScroll: true });
    setTimeout(() => menu.dispose());
  });
  menu.open(x, y);
  return menu;
}
