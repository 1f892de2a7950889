import type { TranslationBundle } from "@jupyterlab/translation";
import { UUID } from "@lumino/coreutils";
import type { FormSetting, MetadataForm } from "../../../kernel-lib/src/protocol/executions-panel";
import { textButton } from "../ui/controls";
import { element } from "../ui/dom";

type Values = MetadataForm["values"];

/** A labelled control, with its help below it. */
export function formRow(
  label: string,
  control: HTMLElement,
  help?: string,
  ...more: HTMLElement[]
): HTMLElement {
  control.id = `hop-${UUID.uuid4()}`;
  if (help) control.setAttribute("aria-describedby", `${control.id}-help`);
  const caption = element("label", { for: control.id }, label);
  const isFlag = control.getAttribute("type") === "checkbox";
  return element(
    "div",
    { class: isFlag ? "hop-Form-flag" : "hop-Form-row" },
    ...(isFlag ? [control, caption] : [caption, control]),
    help ? element("span", { class: "hop-Note", id: `${control.id}-help` }, help) : null,
    ...more,
  );
}

/** The controls of some settings. They write into `values`. */
export function formFields(
  settings: readonly FormSetting[],
  values: Values,
  trans: TranslationBundle,
): HTMLElement[] {
  const rows = settings.map((setting) => settingRow(setting, values, trans));
  const followFlags = (): void =>
    settings.forEach(({ needs }, index) => {
      rows[index].hidden = needs !== undefined && values[needs] !== true;
      rows[index].classList.toggle("hop-mod-nested", needs !== undefined);
    });
  for (const row of rows) row.addEventListener("change", followFlags);
  followFlags();
  return rows;
}

function settingRow(setting: FormSetting, values: Values, trans: TranslationBundle): HTMLElement {
  const { key, label, type, help, choices, required } = setting;
  if (values[key] === undefined) values[key] = setting.default ?? "";
  if (type === "flag") {
    const box = element("input", { type: "checkbox" });
    box.checked = values[key] === true;
    box.addEventListener("change", () => (values[key] = box.checked));
    return formRow(label, box, help);
  }
  let isWithheld = values[key] === null;
  const value = String(values[key] ?? "");
  const attributes = { class: "hop-Input", "aria-required": required };
  if (choices && !isWithheld) {
    // What is stored stays a choice, even if it is a variable.
    const options = [...new Set([value, ...choices])].map((name) => element("option", { value: name }, name));
    const select = element("select", attributes, ...options);
    select.addEventListener("change", () => (values[key] = select.value));
    return formRow(label, select, help);
  }
  const input = element("input", { ...attributes, value, autocomplete: "off", spellcheck: false });
  const conceal = (): void => {
    // A variable is no secret, and hard to type blind.
    input.type = type === "secret" && !/^\$(\{[\w.]*\}?)?$/.test(input.value) ? "password" : "text";
  };
  conceal();
  if (type === "secret") input.autocomplete = "new-password";
  input.addEventListener("input", () => {
    values[key] = input.value === "" && isWithheld ? null : input.value;
    conceal();
  });
  input.placeholder = required ? "" : String(setting.default ?? "");
  if (!isWithheld) return formRow(label, input, help);
  input.placeholder = trans.__("Stored, and not shown. Type to replace it.");
  const clear = textButton(trans.__("Clear “%1”", label), () => {
    isWithheld = false;
    input.value = input.placeholder = "";
    input.dispatchEvent(new Event("input", { bubbles: true }));
    input.focus();
    clear.remove();
  });
  return formRow(label, input, help, clear);
}
