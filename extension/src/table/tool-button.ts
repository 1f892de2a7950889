import type { LabIcon } from "@jupyterlab/ui-components";
import { textButton } from "../ui/controls";

/** A button of the table's toolbar. In a narrow table only its icon shows. */
export function toolButton(label: string, action: () => void, icon: LabIcon): HTMLButtonElement {
  const button = textButton(label, action, icon);
  button.classList.add("hop-mod-tool");
  button.title = label;
  return button;
}
