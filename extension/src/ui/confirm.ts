import { Dialog, showDialog } from "@jupyterlab/apputils";

/** Asks before something is lost. Enter cancels. */
export async function confirmLoss(title: string, body: string, verb: string): Promise<boolean> {
  const buttons = [Dialog.cancelButton(), Dialog.warnButton({ label: verb })];
  const { button } = await showDialog({ title, body, buttons, defaultButton: 0 });
  return button.accept;
}
