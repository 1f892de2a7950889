import type { TranslationBundle } from "@jupyterlab/translation";
import { iconButton } from "../ui/controls";
import { element, moveFocusByArrow } from "../ui/dom";
import { type MapActionLook, mapActionLooks, type MapActions } from "./actions";

/** The map's actions as one stop of the Tab key. Buttons keep the focus when they are disabled. */
export class MapToolbar {
  readonly node: HTMLElement;
  private readonly buttons = new Map<MapActionLook, HTMLButtonElement>();

  constructor(
    private readonly actions: MapActions,
    trans: TranslationBundle,
  ) {
    this.node = element(
      "div",
      {
        class: "hop-Map-tools",
        role: "toolbar",
        "aria-orientation": "vertical",
        "aria-label": trans.__("Map tools"),
      },
      ...mapActionLooks(trans).map((group) => element("div", {}, ...group.map((look) => this.button(look)))),
    );
    const buttons = [...this.buttons.values()];
    const makeStop = (stop: EventTarget | null): void =>
      buttons.forEach((button) => (button.tabIndex = button === stop ? 0 : -1));
    makeStop(buttons[0]);
    this.node.addEventListener("focusin", ({ target }) => makeStop(target));
    this.node.addEventListener("keydown", (event) => moveFocusByArrow(event, buttons));
  }

  update(): void {
    for (const [{ id }, button] of this.buttons) {
      const action = this.actions[id];
      button.setAttribute("aria-disabled", String(action.isEnabled?.() === false));
      if (action.isToggled) button.setAttribute("aria-pressed", String(action.isToggled()));
    }
  }

  private button(look: MapActionLook): HTMLButtonElement {
    const action = this.actions[look.id];
    const button = iconButton(look.icon, look.label, () => action.isEnabled?.() === false || action.run());
    if (look.hint) button.title = `${look.label} (${look.hint})`;
    this.buttons.set(look, button);
    return button;
  }
}
