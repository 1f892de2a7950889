import { sectionFor } from "../../../../kernel-lib/src/protocol/graph-streams";
import { spelledFor } from "../../../../kernel-lib/src/protocol/next-step";
import type { FieldChanges, StepSettings } from "../../../../kernel-lib/src/protocol/pipeline-panel";
import { askPipeline } from "../../kernel/panel-requests";
import { group, hint, textButton } from "../../ui/controls";
import { div, element, fill, span } from "../../ui/dom";
import { LatestTask } from "../../ui/latest-task";
import type { MenuItem } from "../../ui/menu";
import type { PipelineChange } from "../pipeline-model";
import { FieldFollower } from "./field-follower";
import { Sheet, type SheetHost } from "./sheet";

/** A transform's or an action's settings, to read, and what can be done with it. It follows the file. */
export class StepSheet extends Sheet {
  private readonly kind = element("div");
  private readonly settings = element("div");
  private readonly fields = element("div");
  private readonly follower = this.own(new FieldFollower(this.host));
  private readonly all = element("pre", { class: "hop-Setting" });
  private readonly reading = this.own(new LatestTask((fault) => this.showFault(fault)));
  private readonly finding = this.own(
    new LatestTask((fault) => this.showFields(hint(spelledFor("widget", fault)))),
  );

  constructor(host: SheetHost, name: string, actions: MenuItem[][]) {
    super(host, name);
    const buttons = actions.flat().map(({ label, execute }) => textButton(label, execute));
    this.body.append(
      this.kind,
      buttons.length > 0 ? div("hop-Step-actions", ...buttons) : "",
      this.settings,
      this.follower.node,
      this.fields,
      element("details", {}, element("summary", {}, host.trans.__("All settings")), this.all),
    );
    this.footer.remove();
    host.model.changed.connect(this.onModelChanged, this);
    this.onModelChanged(null, "description");
  }

  private onModelChanged(_model: unknown, change: PipelineChange): void {
    const { trans, title: name } = this;
    const { link, target, graph, description } = this.host.model;
    if (change !== "description" || !link) return;
    const step = graph.transforms.find((transform) => transform.name === name);
    fill(
      this.kind,
      hint(step?.label ?? step?.type ?? ""),
      step?.obstacle ? hint(step.obstacle.reason) : null,
    );
    this.reading.run(
      (signal) => askPipeline(link, "settings", { target, name }, signal),
      (settings) => this.showSettings(settings),
    );
    if (step && !description?.callingActions) this.follower.offer(name);
    this.finding.cancel();
    fill(this.fields);
    if (!step || step.obstacle || description?.callingActions) return;
    const find = (): void => {
      this.showFields(hint(trans.__("Finding them…")));
      this.finding.run(
        (signal) => askPipeline(link, "fieldChanges", { target, name }, signal),
        (changes) => this.showChanges(changes),
      );
    };
    const above = sectionFor(graph, [{ transform: name, kind: "MAIN" }]);
    // A glance at a transform must not reach production.
    if (description?.liveReaders.some((reader) => above.has(reader))) {
      const ask = (): void => {
        this.focus();
        find();
      };
      this.showFields(textButton(trans.__("Ask the database for them"), ask));
    } else find();
  }

  private showSettings({ shown, all }: StepSettings): void {
    this.showFault(null);
    fill(
      this.settings,
      ...shown.map(({ caption, text }) =>
        text.includes("\n") || text.length > 30
          ? group(caption, element("pre", { class: "hop-Setting" }, text))
          : div("hop-Step-fact", span("hop-Hint", caption), element("code", {}, text)),
      ),
    );
    this.all.textContent = all;
  }

  private showFields(...content: HTMLElement[]): void {
    fill(this.fields, group(this.trans.__("Fields"), ...content));
  }

  private showChanges({ added, removed, count }: FieldChanges): void {
    const { trans } = this;
    const list = (caption: string, fields: FieldChanges["added"]): HTMLElement | false =>
      fields.length > 0 &&
      group(
        caption,
        ...fields.map(({ name, type }) =>
          div("hop-Step-fact", element("code", {}, name), span("hop-Hint", type)),
        ),
      );
    if (added.length + removed.length === 0)
      this.showFields(hint(trans._n("It passes its field on.", "It passes its %1 fields on.", count)));
    else fill(this.fields, list(trans.__("Adds"), added), list(trans.__("Removes"), removed));
  }
}
