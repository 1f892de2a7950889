import type { TranslationBundle } from "@jupyterlab/translation";
import { closeIcon } from "@jupyterlab/ui-components";
import type { SavedResult } from "../../../kernel-lib/src/protocol/result";
import { viewSql } from "../../../kernel-lib/src/protocol/view-sql";
import type { LayerModel } from "../layers/layer-model";
import { Component } from "../ui/component";
import { iconButton, onSubmit, textButton } from "../ui/controls";
import { div, element, onEscape } from "../ui/dom";
import { LatestTask } from "../ui/latest-task";
import type { TableHost } from "./table-host";

const MOST_LINES = 6;

/** What the user has typed for a layer. The answer takes the table's place, and the text must outlast that. */
const drafts = new WeakMap<LayerModel, string>();

/** The table's view as SQL, until the user edits it. A query's answer becomes a further layer. */
export class SqlBox extends Component<HTMLFormElement> {
  private readonly text: HTMLTextAreaElement;
  private readonly runButton = element("button", { class: "hop-Button hop-mod-text hop-mod-accept" });
  private readonly resetButton: HTMLButtonElement;
  private readonly problem = element("pre", { class: "hop-SqlBox-problem", role: "alert" });
  private readonly running = this.own(new LatestTask((message) => this.render(message)));

  constructor(
    private readonly layer: LayerModel,
    private readonly host: TableHost,
    private readonly trans: TranslationBundle,
    close: () => void,
  ) {
    super(element("form", { class: "hop-SqlBox", "aria-label": trans.__("SQL"), hidden: "" }));
    // Ctrl+Enter would otherwise run the notebook's cell.
    this.text = element("textarea", {
      class: "hop-Input",
      "aria-label": trans.__("Query"),
      spellcheck: false,
      "data-lm-suppress-shortcuts": true,
    });
    this.resetButton = textButton(trans.__("This view"), () => {
      drafts.delete(layer);
      this.render();
      this.text.focus();
    });
    this.resetButton.title = trans.__("Replace the text by the table's view as SQL");
    const buttons = div(
      "hop-SqlBox-buttons",
      this.runButton,
      this.resetButton,
      iconButton(closeIcon, trans.__("Close the SQL box"), close),
    );
    this.node.append(this.text, buttons, this.problem);
    this.text.addEventListener("input", () => {
      drafts.set(layer, this.text.value);
      this.render();
    });
    this.text.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.shiftKey)) return;
      event.preventDefault();
      this.run();
    });
    onSubmit(this.node, () => (this.running.isRunning ? this.cancel() : this.run()));
    onEscape(this.node, close);
    layer.changed.connect(() => this.node.hidden || this.render(this.problem.textContent ?? ""), this);
  }

  toggle(): void {
    this.node.hidden = !this.node.hidden;
    this.cancel();
    if (!this.node.hidden) this.text.focus();
  }

  private cancel(): void {
    this.running.cancel();
    this.render();
  }

  private run(): void {
    const link = this.host.link();
    if (!link || !this.layer.isLive)
      return this.render(this.trans.__("SQL needs a kernel that has the rows."));
    const params = { layer: this.layer.info.id, text: this.text.value };
    this.running.run(
      async (signal) =>
        this.host.add((await link.request({ panel: "table", method: "sql", params }, signal)) as SavedResult),
      () => this.render(),
    );
    this.render();
  }

  private render(problem = ""): void {
    const { layer, text, trans } = this;
    const columns = [...layer.info.fields.keys()].filter((field) => !layer.hiddenColumns.has(field));
    const sql = drafts.get(layer) ?? viewSql(layer.tableView, layer.info, columns);
    if (text.value !== sql) text.value = sql;
    text.rows = Math.min(MOST_LINES, Math.max(2, sql.split("\n").length));
    this.runButton.textContent = this.running.isRunning ? trans.__("Cancel") : trans.__("Run");
    this.resetButton.disabled = !drafts.has(layer);
    if (this.problem.textContent !== problem) this.problem.textContent = problem;
  }
}
