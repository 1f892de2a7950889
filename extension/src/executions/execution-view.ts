import { codeIcon, deleteIcon, refreshIcon } from "@jupyterlab/ui-components";
import { literal } from "../../../kernel-lib/src/protocol/cell-code";
import { durationLabel, figureLabel, startLabel } from "../../../kernel-lib/src/protocol/execution-labels";
import type { ExecutionDetail, ListedExecution, RowsKind } from "../../../kernel-lib/src/protocol/executions";
import { GraphView } from "../pipeline/graph-view";
import { confirmLoss, iconButton, textButton } from "../ui/controls";
import { div, element, fill, span } from "../ui/dom";
import { type Destination, historyChanged, type Services } from "./history-source";
import { HistoryView } from "./history-view";
import { statusBadge } from "./status-badge";
import { stepTable } from "./step-table";

const SAMPLE_KINDS: RowsKind[] = ["first", "last", "random"];

/** One run: its graph with the metrics, its transforms or actions, and its log. */
export class ExecutionView extends HistoryView {
  private readonly heading = div("hop-History-heading");
  private readonly graph: GraphView;
  private readonly steps = element("div");
  private readonly log = element("details", { class: "hop-History-log", hidden: true });

  constructor(
    private readonly services: Services,
    private readonly destination: Destination,
    private readonly id: string,
    private readonly owner: { go(destination: Destination): void; deleted(): void },
  ) {
    const { trans } = services.core;
    super("hop-Execution", trans.__("Execution of %1", destination.name));
    this.graph = this.own(new GraphView(trans));
    this.graph.isInteractive = true;
    this.graph.node.hidden = true;
    this.graph.chosen.connect(
      (_graph, { part }) => this.goToStep(part.transform?.name ?? part.hop?.from),
      this,
    );
    fill(this.heading, element("h2", {}, destination.name));
    this.node.append(this.heading, this.problem, this.graph.node, this.steps, this.log);
    this.refresh();
  }

  private refresh(): void {
    this.load(
      (signal) => this.destination.source.ask("detail", { id: this.id }, signal),
      (detail) => this.keepingFocus(() => this.show(detail)),
    );
  }

  private show(detail: ExecutionDetail): void {
    const { trans } = this.services.core;
    const { execution, graph, steps, faults } = detail;
    this.showHeading(detail);
    this.graph.node.hidden = !graph;
    if (graph) this.graph.show(graph);
    const table = stepTable(detail, trans, {
      showRows: ({ name }, kind) => this.showRows(execution, [kind], name),
      open: (run) => this.open(run),
    });
    fill(
      this.steps,
      steps.length > 0 && table,
      ...faults.map((fault) => element("p", { class: "hop-Note" }, fault)),
    );
    this.showLog(detail);
  }

  private showHeading({ execution, parent, facts, steps }: ExecutionDetail): void {
    const { trans, cells } = this.services.core;
    const { source, timeZone } = this.destination;
    const mayHaveSamples =
      execution.type === "Workflow"
        ? steps.some(({ runs }) => runs.length > 0)
        : steps.some(({ rows }) => rows.some((kind) => SAMPLE_KINDS.includes(kind)));
    const insert = async (): Promise<void> =>
      void (await cells.insert((await source.reference(this.id)).code, this.node));
    const buttons = {
      samples:
        mayHaveSamples && textButton(trans.__("Show samples"), () => this.showRows(execution, SAMPLE_KINDS)),
      compare: textButton(trans.__("Compare with previous"), () =>
        this.attempt(() => this.compare(execution)),
      ),
      insert: iconButton(codeIcon, trans.__("Insert as cell"), () => this.attempt(insert)),
      refresh: iconButton(refreshIcon, trans.__("Refresh the execution"), () => this.refresh()),
      delete: iconButton(deleteIcon, trans.__("Delete the execution"), () =>
        this.attempt(() => this.delete(execution)),
      ),
    };
    for (const [key, button] of Object.entries(buttons)) if (button) button.dataset.key = key;
    const when = [`${startLabel(execution, timeZone)} ${timeZone}`, durationLabel(execution.seconds)].filter(
      Boolean,
    );
    fill(
      this.heading,
      element("h2", {}, execution.name),
      statusBadge(execution.status, trans),
      span("hop-Note", when.join(" · ")),
      parent ? textButton(trans.__("Started by %1", parent.name), () => this.open(parent)) : null,
      div("hop-History-actions", ...Object.values(buttons)),
      element(
        "dl",
        {},
        ...facts.map(([name, value]) =>
          element("div", {}, element("dt", {}, name), element("dd", {}, value)),
        ),
      ),
    );
  }

  private showLog({ log: { text, omitted }, execution }: ExecutionDetail): void {
    const { trans } = this.services.core;
    const lines = element(
      "pre",
      { tabindex: 0, role: "region", "aria-label": trans.__("Log"), "data-key": "log" },
      text,
    );
    const remark = trans.__(
      "The first %1 characters are left out. In a cell, log() gives all.",
      figureLabel(omitted),
    );
    if (this.log.hidden && execution.status === "failed") this.log.open = true;
    this.log.hidden = text === "";
    fill(
      this.log,
      element("summary", {}, trans.__("Log")),
      omitted > 0 && element("p", { class: "hop-Note" }, remark),
      lines,
    );
  }

  private goToStep(name: string | undefined): void {
    const row = [...this.steps.querySelectorAll("tr")].find(({ dataset }) => dataset.step === name);
    (row?.querySelector("button") ?? row?.querySelector("th"))?.focus();
  }

  private open({ id, name }: ListedExecution): void {
    this.owner.go({ ...this.destination, target: { id }, name });
  }

  private async compare({ id, name }: ListedExecution): Promise<void> {
    const before = await this.destination.source.ask("previous", { id });
    if (!before) throw new Error(this.services.core.trans.__("There is no earlier run of %1.", name));
    this.owner.go({ ...this.destination, target: { before, after: id } });
  }

  private showRows(execution: ListedExecution, kinds: RowsKind[], owner?: string): void {
    const { source, timeZone } = this.destination;
    const { id, name } = execution;
    const [kind] = kinds;
    const method = kind === "profile" ? "profile" : kind === "result" ? "results" : "samples";
    const parts = owner === undefined ? [] : [owner, ...(method === "samples" ? [{ mode: kind }] : [])];
    this.attempt(async () => {
      const params = { id, request: { kinds, owner } };
      const { code, place } = await source.reference(id);
      await this.services.workspaces.show({
        key: `execution ${id}`,
        title: `${name} ${startLabel(execution, timeZone)}`,
        link: await source.link(),
        result: await source.ask("rows", params),
        call: ["(await ", code, `).${method}(${parts.map(literal).join(", ")})`].flat(),
        again: { panel: "executions", method: "rows", params: { ...place, ...params } },
      });
    });
  }

  private async delete(execution: ListedExecution): Promise<void> {
    const { trans } = this.services.core;
    const { source, timeZone } = this.destination;
    const isConfirmed = await confirmLoss(
      trans.__("Delete the execution?"),
      trans.__(
        "The run of %1 from %2, with all that it started, is removed from the location “%3” for good.",
        execution.name,
        startLabel(execution, timeZone),
        source.location,
      ),
      trans.__("Delete"),
    );
    if (!isConfirmed) return;
    await source.ask("delete", { id: this.id });
    this.owner.deleted();
    historyChanged.emit({});
  }
}
