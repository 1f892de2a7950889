import { Clipboard, Dialog, showDialog } from "@jupyterlab/apputils";
import type { LabIcon } from "@jupyterlab/ui-components";
import { UUID } from "@lumino/coreutils";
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

/** A button of the table's toolbar. In a narrow table only its icon shows. */
export function toolButton(label: string, action: () => void, icon: LabIcon): HTMLButtonElement {
  const button = textButton(label, action, icon);
  button.classList.add("hop-mod-tool");
  button.title = label;
  return button;
}

export function input(attributes: Parameters<typeof element>[1]): HTMLInputElement {
  return element("input", { class: "hop-Input", autocomplete: "off", spellcheck: false, ...attributes });
}

/** A box whose label stands inside it. */
export function promptBox(label: string, attributes: Parameters<typeof element>[1]): HTMLInputElement {
  return element("input", { class: "hop-Input", placeholder: label, "aria-label": label, ...attributes });
}

/** A control with its label, as a line of a form. A hint after it describes it. */
export function field(label: string, control: HTMLElement, ...after: Child[]): HTMLElement {
  control.id = `hop-${UUID.uuid4()}`;
  const row = div("hop-Field", element("label", { for: control.id }, label), control, ...after);
  const help = row.querySelector(".hop-Hint");
  if (help) control.setAttribute("aria-describedby", (help.id = `${control.id}-help`));
  return row;
}

export function checkbox(
  label: string,
  checked: boolean,
  onChange: (checked: boolean) => void,
): HTMLLabelElement {
  const box = element("input", { type: "checkbox" });
  box.checked = checked;
  box.addEventListener("change", () => onChange(box.checked));
  return element("label", { class: "hop-Check" }, box, element("span", {}, label));
}

export function group(title: string, ...children: Child[]): HTMLFieldSetElement {
  return element("fieldset", { class: "hop-Group" }, element("legend", {}, title), ...children);
}

export function hint(text: string): HTMLElement {
  return div("hop-Hint", text);
}

export function timeoutInput(): HTMLInputElement {
  return input({ type: "number", min: 0, max: 2_000_000, step: "any" });
}

/** Undefined for an empty field. */
export function numberIn({ value }: HTMLInputElement): number | undefined {
  return value === "" ? undefined : Number(value);
}

export function toggle<Item>(set: Set<Item>, item: Item, isMember: boolean): void {
  if (isMember) set.add(item);
  else set.delete(item);
}

export function onSubmit(form: HTMLFormElement, action: () => void): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}
