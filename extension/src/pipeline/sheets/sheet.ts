import type { TranslationBundle } from "@jupyterlab/translation";
import { closeIcon } from "@jupyterlab/ui-components";
import { UUID } from "@lumino/coreutils";
import { spelledFor } from "../../../../kernel-lib/src/protocol/next-step";
import type { PipelineAction } from "../../../../kernel-lib/src/protocol/pipeline-actions";
import type { StreamId } from "../../../../kernel-lib/src/protocol/result";
import type { FieldWay } from "../../../../kernel-lib/src/protocol/uses";
import type { Preferences } from "../../preferences";
import { Component } from "../../ui/component";
import { alertMessage, iconButton, onSubmit, textButton } from "../../ui/controls";
import { type Child, div, element, fill, onEscape } from "../../ui/dom";
import type { ActionRunner } from "../action-runner";
import type { PipelineModel } from "../pipeline-model";

export type ReplayMode = "to" | "from" | "between";

export type SheetRequest =
  | { kind: "inspect" | "record"; streams: StreamId[] }
  | { kind: ReplayMode; transform: string; caches?: string[] }
  | { kind: "caches"; transform: string }
  | { kind: "step"; transform: string }
  | { kind: "settings" }
  | { kind: "run" };

/** What a sheet needs of its widget. */
export interface SheetHost {
  readonly trans: TranslationBundle;
  readonly preferences: Preferences;
  readonly model: PipelineModel;
  readonly runner: ActionRunner;
  highlight(section: ReadonlySet<string> | null, hops?: FieldWay["hops"]): void;
  /** Goes to what a workflow's action runs. Null goes back to the outermost workflow. */
  showAction(path: readonly string[] | null): void;
  /** Replaces the open sheet. Null closes it. */
  showSheet(request: SheetRequest | null): void;
}

/** A dialog beside the graph. It is not modal, so the section that it lights up stays in sight. */
export class Sheet extends Component<HTMLFormElement> {
  protected readonly body = div("hop-Sheet-body");
  protected readonly footer = div("hop-Sheet-footer");
  protected readonly trans: TranslationBundle;
  private readonly message = element("div");

  constructor(
    protected readonly host: SheetHost,
    readonly title: string,
  ) {
    super(element("form", { class: "hop-Sheet" }));
    const { trans } = host;
    this.trans = trans;
    const id = `hop-${UUID.uuid4()}`;
    const close = iconButton(closeIcon, trans.__("Close"), () => host.showSheet(null));
    const header = div("hop-Sheet-header", element("span", { id }, title), close);
    this.node.append(
      element(
        "div",
        { role: "dialog", "aria-labelledby": id, tabindex: -1 },
        header,
        this.body,
        this.message,
        this.footer,
      ),
    );
    onSubmit(this.node, () => this.accept());
    onEscape(this.node, () => host.showSheet(null));
  }

  focus(): void {
    const first = this.body.querySelector<HTMLElement>(":is(input, select, button):enabled");
    (first ?? this.node.querySelector<HTMLElement>("[role=dialog]"))?.focus();
  }

  /** A click on a transform while the sheet is open. True if the sheet took it. */
  pick?(transform: string): boolean;

  protected accept(): void {}

  protected showFault(text: string | null, ...remedies: Child[]): void {
    fill(
      this.message,
      text !== null && alertMessage(element("div", {}, spelledFor("widget", text)), ...remedies),
    );
  }
}

/** A sheet that ends in a call, which is run or inserted. */
export abstract class ActionSheet extends Sheet {
  protected readonly start: HTMLButtonElement;

  constructor(host: SheetHost, title: string, verb: string) {
    super(host, title);
    this.start = acceptButton(verb);
    const insert = textButton(host.trans.__("Insert as cell"), () => {
      const action = this.node.reportValidity() && this.action();
      if (!action) return;
      host.showSheet(null);
      host.runner.insert(action);
    });
    this.footer.append(insert, this.start);
    host.runner.changed.connect(this.enable, this);
    host.model.changed.connect(this.enable, this);
  }

  /** Null while the form is incomplete. */
  protected abstract action(): PipelineAction | null;

  protected get activityTitle(): string {
    return this.title;
  }

  protected get isReady(): boolean {
    return this.action() !== null;
  }

  protected enable(): void {
    this.start.disabled = !this.host.runner.canStart || !this.isReady;
  }

  protected override accept(): void {
    const action = this.action();
    if (!action || this.start.disabled) return;
    this.host.showSheet(null);
    this.host.runner.run(this.activityTitle, action);
  }
}

export function acceptButton(label: string): HTMLButtonElement {
  return element("button", { type: "submit", class: "hop-Button hop-mod-text hop-mod-accept" }, label);
}
