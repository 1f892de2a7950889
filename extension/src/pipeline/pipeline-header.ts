import type { TranslationBundle } from "@jupyterlab/translation";
import { settingsIcon } from "@jupyterlab/ui-components";
import { Component } from "../ui/component";
import { alertMessage, textButton } from "../ui/controls";
import { div, element, fill, span } from "../ui/dom";
import type { ActivityBar } from "./activity-bar";
import { LoopControls } from "./loop-controls";
import type { RowsPane } from "./rows-pane";
import { ActionTrail, RunControls } from "./run-controls";
import type { SheetHost } from "./sheets/sheet";

/** The one line of status: what runs or else what is shown, and the way to the pipeline's settings. */
export class PipelineHeader extends Component {
  private readonly status = span("hop-Pipeline-status");
  private readonly fault = element("div");
  private readonly controls: HTMLElement;
  private readonly open: HTMLButtonElement;
  private readonly settings = element("span");

  constructor(
    private readonly host: SheetHost,
    /** Null in a tab, whose title shows the name. */
    name: string | null,
    /** Stands in place of the status while no kernel has the pipeline. */
    private readonly absence: HTMLElement,
    activity: ActivityBar,
    rows: RowsPane,
  ) {
    super(div("hop-Pipeline-header"));
    const { model } = host;
    this.open = textButton("", () => host.showSheet({ kind: "settings" }), settingsIcon);
    this.open.append(this.settings);
    const switches = this.own(new LoopControls(host.runner, model, host.trans));
    this.controls = span(
      "hop-Pipeline-controls",
      switches.node,
      this.own(new RunControls(host)).node,
      this.open,
    );
    const title = name !== null && span("hop-Pipeline-name", name);
    const news = [activity.node, rows.summary, this.status, absence];
    const line = div(
      "hop-Pipeline-line",
      title,
      this.own(new ActionTrail(host)).node,
      ...news,
      this.controls,
      rows.actions,
    );
    this.node.append(line, this.fault, activity.error);
    model.changed.connect(this.update, this);
    this.update();
  }

  private update(): void {
    const { trans, model } = this.host;
    const { state, fault, description } = model;
    this.absence.hidden = state !== "saved";
    this.status.hidden = this.controls.hidden = state === "saved";
    this.status.textContent = this.statusText(trans);
    const given =
      description?.parameters.filter(
        ({ name, value }) => value || model.target.settings.parameters?.[name],
      ) ?? [];
    const chosen = [
      ...(description?.environment ? [description.environment] : []),
      ...(given.length > 0 ? [trans._n("%1 parameter", "%1 parameters", given.length)] : []),
    ];
    const label = trans.__("Environment and parameters");
    this.settings.textContent = chosen.join(", ") || trans.__("Parameters");
    this.open.classList.toggle("hop-mod-production", description?.isProduction === true);
    this.open.title = this.open.ariaLabel = chosen.length > 0 ? `${label}: ${chosen.join(", ")}` : label;
    if (this.fault.textContent !== (fault ?? "")) fill(this.fault, fault !== null && alertMessage(fault));
  }

  private statusText(trans: TranslationBundle): string {
    const { state, run, graph, description } = this.host.model;
    if (state === "loading") return trans.__("Reading the pipeline…");
    if (state === "faulty")
      return graph.transforms.length > 0 ? trans.__("This is the graph as it was last read.") : "";
    if (description?.callingActions) return trans.__("Click an action for its settings and its pipeline.");
    if (graph.transforms.length === 0) return trans.__("The pipeline has no transforms.");
    if (!run) return trans.__("Click a hop for its rows, or a transform for its settings.");
    if (run.outdated.length > 0) return trans.__("Outdated counts: %1.", run.outdated[0]);
    return {
      running: trans.__("Running…"),
      completed: trans.__("Counts of a complete run."),
      limit: trans.__("Partial counts: the sample was full."),
      timeout: trans.__("Partial counts: the time ran out."),
      cancelled: trans.__("Partial counts: the run was cancelled."),
      failed: trans.__("Partial counts: the run failed."),
    }[run.ending ?? "running"];
  }
}
