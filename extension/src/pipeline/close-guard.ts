import type { TranslationBundle } from "@jupyterlab/translation";
import { MessageLoop } from "@lumino/messaging";
import type { Widget } from "@lumino/widgets";
import { writes as isWriting } from "../../../kernel-lib/src/protocol/pipeline-actions";
import { confirmLoss } from "../ui/controls";
import type { ActionRunner } from "./action-runner";

/** Closing a tab ends its kernel, so it asks first while a run of the user's goes on. */
export function guardClosing(tab: Widget, runner: ActionRunner, trans: TranslationBundle): void {
  let isAsking = false;
  let isConfirmed = false;

  async function ask(title: string, writes: boolean): Promise<void> {
    const body = writes
      ? trans.__(
          "“%1” is still running, and writes. If it is stopped, what it writes stays incomplete.",
          title,
        )
      : trans.__("“%1” is still running. Closing the tab stops it.", title);
    isAsking = true;
    isConfirmed = await confirmLoss(trans.__("Stop the run?"), body, trans.__("Stop and close"));
    isAsking = false;
    if (!isConfirmed) return;
    // A run that is cancelled closes its files and ends its transactions.
    const closeIfEnded = (): void => void (runner.activity?.isRunning || tab.close());
    runner.changed.connect(closeIfEnded, tab);
    runner.cancel();
    closeIfEnded();
  }

  MessageLoop.installMessageHook(tab, (_tab, { type }) => {
    const { activity } = runner;
    if (type !== "close-request" || isConfirmed || !activity?.isRunning || activity.isUnasked) return true;
    if (!isAsking) void ask(activity.title, activity.action !== undefined && isWriting(activity.action));
    return false;
  });
}
