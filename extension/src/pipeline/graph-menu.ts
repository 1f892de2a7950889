import { CommandRegistry } from "@lumino/commands";
import { Menu } from "@lumino/widgets";
import type { Point } from "../../../kernel-lib/src/protocol/graph-layout";

export type MenuEntry = { id: string; label: string; execute(): void } | "separator";

/** Opens a menu that disposes itself when it closes. */
export function openMenu(entries: MenuEntry[], { x, y }: Point, onClose: () => void): Menu {
  // These act on one part of one widget, so they are no commands of the application.
  const commands = new CommandRegistry();
  const menu = new Menu({ commands });
  menu.addClass("jp-ThemedContainer");
  menu.addClass("hop-GraphMenu");
  for (const entry of entries) {
    if (entry === "separator") menu.addItem({ type: "separator" });
    else {
      const command = `hop-inspector:${entry.id}`;
      commands.addCommand(command, { label: entry.label, execute: entry.execute });
      menu.addItem({ command });
    }
  }
  menu.aboutToClose.connect(() => {
    if (menu.node.contains(document.activeElement)) onClose();
    queueMicrotask(() => menu.dispose());
  });
  menu.open(x, y);
  menu.activateNextItem();
  return menu;
}
