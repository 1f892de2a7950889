import type { TranslationBundle } from "@jupyterlab/translation";
import type { FormSetting, MetadataForm } from "../../../kernel-lib/src/protocol/executions-panel";
import { checkbox, field, hint, input, textButton } from "../ui/controls";
import { element } from "../ui/dom";

type Values = MetadataForm["values"];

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
  const note = help ? hint(help) : null;
  if (type === "flag")
    return element(
      "div",
      {},
      checkbox(label, values[key] === true, (checked) => (values[key] = checked)),
      note,
    );
  let isWithheld = values[key] === null;
  const value = String(values[key] ?? "");
  if (choices && !isWithheld) {
    // What is stored stays a choice, even if it is a variable.
    const options = [...new Set([value, ...choices])].map((name) => element("option", { value: name }, name));
    const select = element("select", { class: "hop-Input", "aria-required": required }, ...options);
    select.addEventListener("change", () => (values[key] = select.value));
    return field(label, select, note);
  }
  const box = input({ value, "aria-required": required });
  const conceal = (): void => {
    // A variable is no secret, and hard to type blind.
    box.type = type === "secret" && !/^\$(\{[\w.]*\}?)?$/.test(box.value) ? "password" : "text";
  };
  conceal();
  if (type === "secret") box.autocomplete = "new-password";
  box.addEventListener("input", () => {
    values[key] = box.value === "" && isWithheld ? null : box.value;
    conceal();
  });
  box.placeholder = required ? "" : String(setting.default ?? "");
  if (!isWithheld) return field(label, box, note);
  box.placeholder = trans.__("Stored, and not shown. Type to replace it.");
  const clear = textButton(trans.__("Clear “%1”", label), () => {
    isWithheld = false;
    box.value = box.placeholder = "";
    box.dispatchEvent(new Event("input", { bubbles: true }));
    box.focus();
    clear.remove();
  });
  return field(label, box, note, clear);
}
