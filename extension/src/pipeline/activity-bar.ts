import type { TranslationBundle } from "@jupyterlab/translation";
import { closeIcon } from "@jupyterlab/ui-components";
import { statusLabel, statusNotes } from "../../../kernel-lib/src/protocol/labels";
import { spelledFor } from "../../../kernel-lib/src/protocol/next-step";
import { Component } from "../ui/component";
import { alertMessage, iconButton, textButton } from "../ui/controls";
import { element, fill } from "../ui/dom";
import type { ActionRunner } from "./action-runner";
import type { RowsPane } from "./rows-pane";

/** The running action with its Cancel button, or why the last one failed. */
export class ActivityBar extends Component {
  private readonly text = element("span", { class: "hop-Activity-text", role: "status" });
  /** Outside the status, which a screen reader would otherwise read every second. */
  private readonly clock = element("span");
  /** It stands under the status line. */
  readonly error = element("div");
  private readonly cancel: HTMLButtonElement;
  private readonly insert: HTMLButtonElement;
  private readonly amend: HTMLButtonElement;
  private readonly close: HTMLButtonElement;
  private timer: number | undefined;

  constructor(
    private readonly runner: ActionRunner,
    private readonly trans: TranslationBundle,
    private readonly rows: RowsPane,
    private readonly giveUpFocus: () => void,
  ) {
    super(element("div", { class: "hop-Activity", hidden: true }));
    this.cancel = textButton(trans.__("Cancel run"), () => runner.cancel());
    this.insert = textButton(trans.__("Insert as cell"), () => {
      if (runner.activity?.action) runner.insert(runner.activity.action, runner.activity.load);
    });
    this.amend = textButton(trans.__("Options…"), () => runner.activity?.amend?.());
    this.close = iconButton(closeIcon, trans.__("Dismiss"), () => runner.dismiss());
    this.node.append(this.text, this.clock, this.cancel, this.amend, this.insert, this.close);
    runner.changed.connect(this.update, this);
    rows.changed.connect(this.update, this);
    this.own({ dispose: () => clearInterval(this.timer) });
  }

  private update(): void {
    const { activity } = this.runner;
    const { title = "", isRunning = false, action, status, error, startedAt = 0 } = activity ?? {};
    const focused = document.activeElement;
    // The rows tell how a run went that gave some.
    this.node.hidden =
      !activity || (!isRunning && error === undefined && activity.layerCount !== 0 && !this.rows.isEmpty);
    this.node.classList.toggle("hop-mod-running", isRunning);
    this.cancel.hidden = !isRunning || !action;
    this.insert.hidden = isRunning || !action;
    this.amend.hidden = isRunning || error === undefined || !activity?.amend;
    this.close.hidden = isRunning;
    if (this.node.contains(focused) && focused?.closest("[hidden]")) this.giveUpFocus();

    const ending = status && action ? [statusLabel(status), ...statusNotes({ ...status, notes: [] })] : [];
    this.text.textContent = this.text.title = [
      title,
      ...(isRunning ? [this.trans.__("running")] : ending),
    ].join(" · ");
    // A cancelled run's error only repeats its ending.
    const isNews = error !== undefined && status?.ending !== "cancelled";
    // Without layers, nothing else shows the run's notes.
    const notes = activity?.layerCount === 0 ? (status?.notes ?? []) : [];
    fill(
      this.error,
      isNews && alertMessage(spelledFor("widget", error)),
      notes.length > 0 &&
        element("div", { class: "hop-Activity-notes hop-Note", tabindex: 0 }, notes.join("\n")),
    );

    clearInterval(this.timer);
    this.clock.textContent = "";
    const tick = (): string =>
      (this.clock.textContent = this.trans.__("%1 s", Math.round((Date.now() - startedAt) / 1000)));
    if (isRunning) this.timer = window.setInterval(tick, 1000);
  }
}
