import { Clipboard, Dialog, showDialog } from "@jupyterlab/apputils";
import type { LabIcon } from "@jupyterlab/ui-components";
import { type Child, div, element } from "./dom";

export function iconNode(icon: LabIcon): HTMLElement {
  const node = icon.element({ tag: "span" });
  return element("span", { class: "hop-Icon", "aria-hidden": true }, node);
}

export function iconButton(
  icon: LabIcon,
  label: string,
  action: (event: MouseEvent) => void,
): HTMLButtonElement {
  const attributes = { type: "button", class: "hop-Button", title: label, "aria-label": label };
  const button = element("button", attributes, iconNode(icon));
  button.addEventListener("click", action);
  return button;
}

export function textButton(label: string, action: () => void, icon?: LabIcon): HTMLButtonElement {
  const attributes = { type: "button", class: "hop-Button hop-mod-text" };
  const button = element("button", attributes, icon ? iconNode(icon) : null, label);
  button.addEventListener("click", action);
  return button;
}

export function choice(label: string, options: [value: string | number, text: string][]): HTMLSelectElement {
  const select = element("select", { class: "hop-Input", "aria-label": label, title: label });
  select.append(...options.map(([value, text]) => element("option", { value }, text)));
  return select;
}

/** What went wrong, which a screen reader says at once. */
export function alertMessage(...content: Child[]): HTMLElement {
  return element("div", { class: "hop-Message", role: "alert" }, ...content);
}

/** Words in the place of a list. */
export function listRemark(...content: Child[]): HTMLElement {
  return div("hop-Remark", ...content);
}

export function swatch(colour: string): HTMLElement {
  const node = element("span", { class: "hop-Swatch", "aria-hidden": true });
  node.style.setProperty("--hop-layer-colour", colour);
  return node;
}

export async function copyText(text: string): Promise<void> {
  // Browsers offer their clipboard API only on HTTPS and localhost.
  if (window.isSecureContext) await navigator.clipboard.writeText(text);
  else Clipboard.copyToSystem(text);
}

let isAsking = false;

/** Asks before something is lost. Enter cancels. The second click of a double click neither answers nor asks again. */
export async function confirmLoss(title: string, body: string, verb: string): Promise<boolean> {
  if (isAsking) return false;
  isAsking = true;
  const ignoreRepeat = (event: MouseEvent): void => {
    if (event.detail > 1) event.stopImmediatePropagation();
  };
  window.addEventListener("click", ignoreRepeat, true);
  try {
    const buttons = [Dialog.cancelButton(), Dialog.warnButton({ label: verb })];
    const { button } = await showDialog({ title, body, buttons, defaultButton: 0 });
    return button.accept;
  } finally {
    window.removeEventListener("click", ignoreRepeat, true);
    isAsking = false;
  }
}
