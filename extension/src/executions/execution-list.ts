import { refreshIcon, settingsIcon } from "@jupyterlab/ui-components";
import { durationLabel, startLabel } from "../../../kernel-lib/src/protocol/execution-labels";
import type {
  ExecutionPage,
  ExecutionQuery,
  ListedExecution,
  LocationChoice,
} from "../../../kernel-lib/src/protocol/executions";
import { choice, iconButton, listRemark, textButton } from "../ui/controls";
import { type Child, div, element, fill, positionByArrow, span } from "../ui/dom";
import { FilterBar } from "./filter-bar";
import { type Destination, historyChanged, type HistorySource, type Services } from "./history-source";
import { HistoryView } from "./history-view";
import { SettingsEditor } from "./settings-editor";
import { statusBadge } from "./status-badge";

/** A location's executions, page by page. It asks nothing until it is told to, or the user acts. */
export class ExecutionList extends HistoryView {
  /** Its owner may add controls. */
  readonly toolbar = div("hop-History-bar");
  private readonly locations: HTMLSelectElement;
  private readonly filters: FilterBar;
  private readonly rows = element("ul", { class: "hop-History-rows" });
  private readonly ending = div("hop-History-ending");
  private readonly summary = element("span", { role: "status" });
  private readonly compare: HTMLButtonElement;
  private choice?: LocationChoice;
  private page: ExecutionPage = { items: [], faults: [] };
  /** At most two, for a comparison. They outlast a change of the filters. */
  private ticked: ListedExecution[] = [];

  constructor(
    private readonly services: Services,
    private source: HistorySource,
    query: ExecutionQuery,
    private readonly go: (destination: Destination) => void,
  ) {
    const { trans } = services.core;
    super("hop-Executions", trans.__("Executions"));
    this.locations = choice(trans.__("Location"), []);
    this.locations.addEventListener("change", () => this.change(this.source.at(this.locations.value)));
    this.filters = this.own(new FilterBar(trans, query, () => this.refresh()));
    this.compare = textButton(trans.__("Compare the two"), () => {
      const [before, after] = this.ticked.toSorted((a, b) => a.startedAt.localeCompare(b.startedAt));
      this.visit({ before: before.id, after: after.id }, after.name);
    });
    this.compare.hidden = true;
    this.compare.dataset.key = "compare";
    const edit = (): void =>
      services.openTab(
        "settings",
        trans.__("Hop Locations and Profiles"),
        new SettingsEditor(services, this.source, this.choice?.location),
      );
    this.toolbar.append(
      this.locations,
      iconButton(refreshIcon, trans.__("Refresh the executions"), () => this.refresh()),
      iconButton(settingsIcon, trans.__("Edit locations and profiles"), edit),
    );
    this.rows.addEventListener("keydown", (event) => this.onKeyDown(event));
    this.rows.addEventListener("focusin", ({ target }) =>
      this.letTabReach((target as HTMLElement).closest("li")),
    );
    const body = div("hop-History-body", this.rows, this.ending);
    const footer = div("hop-StatusLine", this.summary, this.compare);
    this.node.append(this.toolbar, this.filters.node, this.problem, body, footer);
    historyChanged.connect((_sender, { oldName, newName }) => {
      if (oldName !== undefined && oldName === this.source.location) this.change(this.source.at(newName));
    }, this);
  }

  /** Goes to another project or location. */
  change(source: HistorySource): void {
    this.source = source;
    this.ticked = [];
    this.show(undefined, { items: [], faults: [] });
    this.refresh();
  }

  refresh(): void {
    this.load(
      async (signal) => {
        // Shown first, so that a location that is down can be left for another.
        const choice = await this.source.ask("choice", {}, signal);
        this.showChoice(choice);
        return this.source.ask("list", { query: this.filters.query }, signal);
      },
      (page) => this.show(this.choice, page),
    );
  }

  /** Brings the newest page up to date, and keeps the older ones and the user's place. It rejects without showing why. */
  async catchUp(): Promise<void> {
    const { source, page } = this;
    const isBusy = (): boolean => this.node.ariaBusy === "true";
    if (isBusy() || !this.choice) return;
    const newest = await source.ask("list", { query: this.filters.query });
    if (source !== this.source || page !== this.page || isBusy()) return;
    const end = page.items.findIndex(({ id }) => id === newest.items.at(-1)?.id);
    const older = newest.next && end >= 0 ? page.items.slice(end + 1) : [];
    const joined = older.length > 0 ? { ...page, items: [...newest.items, ...older] } : newest;
    if (JSON.stringify(joined.items) === JSON.stringify(page.items)) return;
    fill(this.problem);
    this.show(this.choice, joined);
  }

  /** In the rows' place. */
  say(...content: Child[]): void {
    this.show(undefined, { items: [], faults: [] });
    fill(this.ending, listRemark(...content));
  }

  show(choice: LocationChoice | undefined, page: ExecutionPage): void {
    const { trans } = this.services.core;
    if (choice) this.showChoice(choice);
    this.page = page;
    const { items, next, faults } = page;
    const more = textButton(trans.__("Show older"), () => this.loadOlder());
    const remark = this.filters.isNarrowing
      ? trans.__("No execution fits the filters.")
      : trans.__("This location has no executions yet.");
    this.keepingFocus(() => {
      fill(this.rows, ...items.map((item) => this.row(item)));
      this.letTabReach(this.rows.firstElementChild);
      fill(
        this.ending,
        next !== undefined && more,
        choice !== undefined && items.length === 0 && listRemark(remark),
        ...faults.map((fault) => div("hop-Note", fault)),
      );
    });
    const count = next
      ? trans._n("The latest %1 execution", "The latest %1 executions", items.length)
      : trans._n("%1 execution", "%1 executions", items.length);
    this.summary.textContent = choice
      ? [count, choice.project, choice.timeZone].filter(Boolean).join(" · ")
      : "";
    this.showTicks();
  }

  private showChoice(choice: LocationChoice): void {
    this.choice = choice;
    const names = [...new Set([...choice.locations, choice.location])];
    if ([...this.locations.options].map(({ value }) => value).join("\n") !== names.join("\n"))
      fill(this.locations, ...names.map((name) => element("option", { value: name }, name)));
    this.locations.value = choice.location;
  }

  private loadOlder(): void {
    const { items, next: cursor, faults } = this.page;
    this.load(
      (signal) => this.source.ask("list", { query: this.filters.query, cursor }, signal),
      (page) => {
        this.show(this.choice, {
          ...page,
          items: [...items, ...page.items],
          faults: [...new Set([...faults, ...page.faults])],
        });
        this.rows.children[items.length]?.querySelector("button")?.focus();
      },
    );
  }

  private row(item: ListedExecution): HTMLElement {
    const { trans } = this.services.core;
    const started = startLabel(item, this.choice?.timeZone ?? "UTC");
    const part = (name: string, text: string): HTMLElement => span(`hop-Listed-${name}`, text);
    const open = element(
      "button",
      { type: "button", class: "hop-Listed", "data-key": item.id, tabindex: -1, title: item.name },
      part("name", item.name),
      part("type", item.type === "Workflow" ? trans.__("workflow") : trans.__("pipeline")),
      statusBadge(item.status, trans),
      part("start", started),
      part("duration", durationLabel(item.seconds)),
    );
    open.addEventListener("click", () => this.visit({ id: item.id }, item.name));
    const label = trans.__("Compare %1 of %2", item.name, started);
    const tick = element("input", {
      type: "checkbox",
      "aria-label": label,
      title: label,
      "data-key": `tick ${item.id}`,
      tabindex: -1,
      value: item.id,
    });
    tick.addEventListener("change", () => {
      this.ticked = tick.checked
        ? [...this.ticked.slice(-1), item]
        : this.ticked.filter(({ id }) => id !== item.id);
      this.showTicks();
    });
    return element("li", {}, tick, open);
  }

  private showTicks(): void {
    for (const tick of this.rows.querySelectorAll("input"))
      tick.checked = this.ticked.some(({ id }) => id === tick.value);
    this.compare.hidden = this.ticked.length === 0;
    this.compare.disabled = this.ticked.length < 2;
  }

  private visit(target: Destination["target"], name: string): void {
    if (this.choice)
      this.go({ target, name, source: this.source.at(this.choice.location), timeZone: this.choice.timeZone });
  }

  /** Tab visits one row, and the arrow keys the others. */
  private letTabReach(row: Element | null): void {
    for (const control of this.rows.querySelectorAll<HTMLElement>("input, button"))
      control.tabIndex = row?.contains(control) ? 0 : -1;
  }

  private onKeyDown(event: KeyboardEvent): void {
    const target = event.target as HTMLElement;
    const alike = [...this.rows.querySelectorAll<HTMLElement>(target.tagName)];
    const position = /Left|Right/.test(event.key)
      ? null
      : positionByArrow(event, alike.indexOf(target), alike.length);
    if (position === null) return;
    event.preventDefault();
    alike[position].focus();
  }
}
