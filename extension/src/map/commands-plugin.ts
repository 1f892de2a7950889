import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette } from "@jupyterlab/apputils";
import { IHopInspector } from "../tokens";
import { mapActionLooks, type MapActions, openMaps } from "./actions";

const SELECTOR = ".hop-Map";
const NO_ARGUMENTS = { args: { type: "object", properties: {} } };

export const mapCommandsPlugin: JupyterFrontEndPlugin<void> = {
  id: "jupyterlab-hop-inspector:map-commands",
  description: "Offers the map's tools as commands, in the palette and the context menu.",
  autoStart: true,
  requires: [IHopInspector],
  optional: [ICommandPalette],
  activate(
    { commands, contextMenu, shell }: JupyterFrontEnd,
    { trans }: IHopInspector,
    palette: ICommandPalette | null,
  ): void {
    // The palette and the menus take the focus before a command runs.
    let lastUsed: WeakRef<Element> | null = null;
    document.addEventListener("focusin", ({ target }) => {
      if (target instanceof Element && target.closest(".jp-MainAreaWidget")) lastUsed = new WeakRef(target);
    });
    const current = (): MapActions | null => nearestMap(lastUsed?.deref(), shell.currentWidget?.node);

    let rank = 0;
    const offer = (item: { command: string } | { type: "separator" }): void =>
      void contextMenu.addItem({ ...item, selector: SELECTOR, rank: rank++ });
    for (const group of mapActionLooks(trans)) {
      for (const { id, label, icon, isToggle } of group) {
        const command = `hop-inspector:map-${id}`;
        commands.addCommand(command, {
          label,
          // A toggle needs the place for its tick.
          icon: isToggle ? undefined : icon,
          describedBy: NO_ARGUMENTS,
          isToggleable: isToggle,
          isEnabled: () => current() !== null && current()?.[id].isEnabled?.() !== false,
          isToggled: () => current()?.[id].isToggled?.() ?? false,
          execute: () => current()?.[id].run(),
        });
        palette?.addItem({ command, category: trans.__("Hop Inspector map") });
        offer({ command });
      }
      offer({ type: "separator" });
    }

    const command = "hop-inspector:open-settings";
    commands.addCommand(command, {
      label: trans.__("Hop Inspector settings…"),
      describedBy: NO_ARGUMENTS,
      isEnabled: () => commands.hasCommand("settingeditor:open"),
      execute: () => commands.execute("settingeditor:open", { query: "Hop Inspector" }),
    });
    palette?.addItem({ command, category: trans.__("Hop Inspector map") });
    offer({ command });
    offer({ type: "separator" });
  },
};

/** The map of the cell or the tab in which the user last worked. */
function nearestMap(used: Element | undefined, tab: HTMLElement | undefined): MapActions | null {
  if (!tab) return null;
  let node: Element | null = used && tab.contains(used) ? used : tab;
  for (; node; node = node.parentElement) {
    for (const [map, actions] of openMaps) if (node.contains(map)) return actions;
    if (node === tab || node.matches(".jp-Cell")) break;
  }
  return null;
}
