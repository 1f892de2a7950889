/** What the views of executions have in common. */
import type { TranslationBundle } from "@jupyterlab/translation";
import { Signal } from "@lumino/signaling";
import { messageOf } from "../../../kernel-lib/src/errors";
import type { ExecutionStatus } from "../../../kernel-lib/src/protocol/executions";
import type { IHopInspector, IWorkspaces } from "../tokens";
import { Component } from "../ui/component";
import { iconNode } from "../ui/controls";
import { type Child, element, fill } from "../ui/dom";
import { outlineIcon } from "../ui/icons";
import { LatestTask } from "../ui/latest-task";

export interface Services {
  readonly core: IHopInspector;
  readonly workspaces: IWorkspaces;
  /** Shows a view in the main area, in place of the one that has the same key. */
  openTab(key: string, title: string, view: Component): void;
}

/** Tells lists that an execution was deleted, or a location saved. */
export const historyChanged = new Signal<object, void>({});

const RING = "M8 2a6 6 0 1 0 0 12a6 6 0 1 0 0-12";
const STATUS_ICONS = {
  running: outlineIcon("running", `${RING}M8 4.8V8l2.2 1.4`),
  finished: outlineIcon("finished", `${RING}M5.3 8.2l1.9 1.9 3.5-4`),
  failed: outlineIcon("failed", `${RING}M5.9 5.9l4.2 4.2M10.1 5.9l-4.2 4.2`),
  stopped: outlineIcon("stopped", `${RING}M6.2 6.2h3.6v3.6H6.2z`),
  abandoned: outlineIcon("abandoned", `${RING}M8 4.8v3.8M8 11v.1`),
};

export function statusNames(trans: TranslationBundle): Record<ExecutionStatus, string> {
  return {
    running: trans.__("running"),
    finished: trans.__("finished"),
    failed: trans.__("failed"),
    stopped: trans.__("stopped"),
    abandoned: trans.__("abandoned"),
  };
}

export function statusBadge(status: ExecutionStatus, trans: TranslationBundle): HTMLElement {
  const title =
    status === "abandoned"
      ? trans.__("It never ended and has gone silent. It was probably killed.")
      : undefined;
  return element(
    "span",
    { class: "hop-Status", "data-status": status, title },
    iconNode(STATUS_ICONS[status]),
    statusNames(trans)[status],
  );
}

/** It scrolls sideways, so the keyboard must reach it. */
export function scrollingTable(label: string, head: HTMLElement[], rows: HTMLElement[]): HTMLElement {
  const table = element("table", {}, element("thead", {}, ...head), element("tbody", {}, ...rows));
  return element(
    "div",
    { class: "hop-History-table", role: "region", "aria-label": label, tabindex: 0 },
    table,
  );
}

export function cell(tag: "th" | "td", isNumber: boolean, ...content: Child[]): HTMLTableCellElement {
  return element(tag, { class: isNumber ? "hop-mod-number" : undefined }, ...content);
}

/** The control with that `data-key`, or else the view itself. */
export function focusByKey(view: HTMLElement, key: string | undefined): void {
  const keyed = [...view.querySelectorAll<HTMLElement>("[data-key]")];
  (keyed.find(({ dataset }) => dataset.key === key) ?? view).focus({ preventScroll: true });
}

/** A view that asks the kernel, shows that it waits, and says what went wrong. */
export class HistoryView extends Component {
  protected readonly problem = element("div");
  private readonly task = this.own(new LatestTask((message) => this.fail(message)));

  constructor(className: string, label: string) {
    super(
      element("div", {
        class: `hop-Root hop-History ${className}`,
        role: "region",
        "aria-label": label,
        tabindex: -1,
      }),
    );
  }

  protected load<Result>(
    work: (signal: AbortSignal) => Promise<Result>,
    use: (result: Result) => void,
  ): void {
    fill(this.problem);
    this.node.setAttribute("aria-busy", "true");
    this.task.run(work, (result) => {
      this.node.setAttribute("aria-busy", "false");
      use(result);
    });
  }

  /** For an action that a later one must not cancel. */
  protected attempt(work: () => Promise<unknown>): void {
    fill(this.problem);
    this.node.setAttribute("aria-busy", "true");
    work().then(
      () => this.node.setAttribute("aria-busy", String(this.task.isRunning)),
      (error: unknown) => this.fail(messageOf(error)),
    );
  }

  /** A control that is drawn anew hands the focus to its successor of the same `data-key`, or to the view. */
  protected keepingFocus(redraw: () => void): void {
    const focused = document.activeElement as HTMLElement | null;
    const hadFocus = this.node.contains(focused);
    redraw();
    if (hadFocus && !focused?.isConnected) focusByKey(this.node, focused?.dataset.key);
  }

  protected fail(message: string): void {
    this.node.setAttribute("aria-busy", "false");
    fill(this.problem, element("div", { class: "hop-Message", role: "alert" }, message));
    this.problem.scrollIntoView({ block: "nearest" });
  }
}
