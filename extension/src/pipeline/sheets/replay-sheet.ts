import { boundariesOf, reachable, sectionBetween } from "../../../../kernel-lib/src/protocol/graph-streams";
import type { ActionOptions, PipelineAction } from "../../../../kernel-lib/src/protocol/pipeline-actions";
import type { PlanFacts } from "../../../../kernel-lib/src/protocol/pipeline-panel";
import { askPipeline } from "../../kernel/panel-requests";
import { choice, field, group, hint, numberIn, textButton, timeoutInput } from "../../ui/controls";
import { element, fill } from "../../ui/dom";
import { LatestTask } from "../../ui/latest-task";
import type { PipelineChange } from "../pipeline-model";
import { cacheItem } from "./cache-item";
import { SectionList } from "./section-list";
import { ActionSheet, type ReplayMode, type SheetHost } from "./sheet";

/** Run TO, FROM and BETWEEN. Nothing can run until the kernel's plan is on show. */
export class ReplaySheet extends ActionSheet {
  private readonly section: SectionList;
  private readonly other: HTMLSelectElement;
  private readonly timeout = timeoutInput();
  private readonly caches = element("div", { role: "status" });
  private readonly planning = this.own(new LatestTask((fault) => this.showRefusal(fault)));
  private plan: PlanFacts | null = null;

  constructor(
    host: SheetHost,
    private readonly mode: ReplayMode,
    private readonly transform: string,
    private readonly named?: string[],
  ) {
    const { trans } = host;
    const titles = {
      to: trans.__("Run TO “%1”", transform),
      from: trans.__("Run FROM “%1”", transform),
      between: trans.__("Run BETWEEN “%1” and another", transform),
    };
    super(host, titles[mode], trans.__("Run"));
    this.section = new SectionList(host, () => this.replan());
    this.other = choice(trans.__("Other end"), []);
    this.other.addEventListener("change", () => this.replan());
    this.timeout.placeholder = trans.__("none");
    fill(
      this.body,
      mode === "between" &&
        field(trans.__("Other end"), this.other, hint(trans.__("Or click it in the graph."))),
      field(trans.__("Timeout (s)"), this.timeout),
      this.section.engineField,
      group(trans.__("Caches that are read"), this.caches),
      this.section.node,
    );
    host.model.changed.connect(this.onModelChanged, this);
    this.onModelChanged(null, "description");
  }

  override pick(transform: string): boolean {
    if (this.mode !== "between") return false;
    if ([...this.other.options].some(({ value }) => value === transform)) {
      this.other.value = transform;
      this.replan();
    }
    return true;
  }

  protected action(): PipelineAction {
    return {
      call: "replay",
      options: { ...this.ends, caches: this.named, timeout: numberIn(this.timeout), ...this.section.options },
    };
  }

  protected override get activityTitle(): string {
    const { from, to } = this.ends;
    return this.mode === "between" ? this.trans.__("Run BETWEEN “%1” and “%2”", from, to) : this.title;
  }

  protected override get isReady(): boolean {
    return this.plan !== null;
  }

  private get ends(): Pick<ActionOptions, "from" | "to"> {
    const { mode, transform } = this;
    if (mode !== "between") return { [mode]: transform };
    const other = this.other.value || transform;
    const isAfter = reachable(this.host.model.graph, [transform], "downstream").has(other);
    return isAfter ? { from: transform, to: other } : { from: other, to: transform };
  }

  private onModelChanged(_model: unknown, change: PipelineChange): void {
    if (change === "description") {
      this.section.reset();
      this.listOtherEnds();
    }
    if (change === "description" || change === "caches") this.replan();
  }

  /** The farthest one downstream is chosen at first. */
  private listOtherEnds(): void {
    const { graph } = this.host.model;
    const [before, after] = (["upstream", "downstream"] as const).map((way) =>
      reachable(graph, [this.transform], way),
    );
    const names = graph.transforms
      .map(({ name }) => name)
      .filter((name) => before.has(name) || after.has(name));
    const { value } = this.other;
    fill(this.other, ...names.map((name) => element("option", { value: name }, name)));
    this.other.value = names.includes(value) ? value : (names.at(-1) ?? "");
  }

  private replan(): void {
    const { link, target, graph } = this.host.model;
    this.plan = null;
    // A refusal has no plan, and may be one that only a ticked writer mends: so the list does not wait for it.
    this.section.show(sectionBetween(graph, this.ends));
    fill(this.caches, hint(this.trans.__("Planning…")));
    this.showFault(null);
    this.enable();
    if (!link) return;
    const action: PipelineAction = {
      call: "replay",
      options: { ...this.action().options, timeout: undefined },
    };
    this.planning.run(
      (signal) => askPipeline(link, "plan", { target, action }, signal),
      (plan) => this.showPlan(plan),
    );
  }

  private showPlan(plan: PlanFacts): void {
    const { trans } = this;
    this.plan = plan;
    this.section.show(new Set(plan.transforms.map(({ name }) => name)), plan.engine);
    const items = plan.caches.map((cache) => cacheItem(cache, trans));
    fill(
      this.caches,
      items.length > 0
        ? element("ul", { class: "hop-List" }, ...items)
        : hint(trans.__("None. The sources are read.")),
    );
    this.enable();
  }

  private showRefusal(fault: string): void {
    const { host, trans } = this;
    const { graph } = host.model;
    const streams = boundariesOf(graph, sectionBetween(graph, this.ends));
    const record = textButton(trans.__("Record its inputs…"), () =>
      host.showSheet({ kind: "record", streams }),
    );
    fill(this.caches, hint(trans.__("There is no plan.")));
    this.showFault(fault, streams.length > 0 && fault.includes("record(") && record);
  }
}
