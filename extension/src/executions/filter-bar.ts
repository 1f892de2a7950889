import type { TranslationBundle } from "@jupyterlab/translation";
import type { ExecutionQuery, ExecutionStatus } from "../../../kernel-lib/src/protocol/executions";
import { Component } from "../ui/component";
import { choice, promptBox } from "../ui/controls";
import { element, labelledDiv } from "../ui/dom";
import { statusNames } from "./status-badge";

const TYPING_PAUSE_MS = 300;

/** The filters of a list. What `first` has beyond them, such as the page's size, stays. */
export class FilterBar extends Component {
  private readonly name: HTMLInputElement;
  private readonly status: HTMLSelectElement;
  private readonly since: HTMLInputElement;
  private readonly before: HTMLInputElement;
  private readonly topLevel = element("input", { type: "checkbox" });
  private readonly allProjects = element("input", { type: "checkbox" });

  constructor(
    trans: TranslationBundle,
    private readonly first: ExecutionQuery,
    changed: () => void,
  ) {
    super(labelledDiv("hop-History-filters", "search", trans.__("Filter the executions")));
    const field = (label: string, value = "", title = label): HTMLInputElement =>
      promptBox(label, { type: "search", title, value });
    const timeHelp = trans.__("A time such as 2026-03-31 18:00, or an age such as 12h or 7d");
    this.name = field(trans.__("Name"), first.name);
    this.status = choice(trans.__("Status"), [
      ["", trans.__("Any status")],
      ...Object.entries(statusNames(trans)),
    ]);
    this.since = field(trans.__("Since"), first.since, timeHelp);
    this.before = field(trans.__("Before"), first.before, timeHelp);
    this.status.value = first.status ?? "";
    this.topLevel.checked = first.topLevel ?? false;
    this.allProjects.checked = first.allProjects ?? false;
    this.node.append(
      this.name,
      this.status,
      this.since,
      this.before,
      element(
        "label",
        { title: trans.__("Leave out what another execution started") },
        this.topLevel,
        trans.__("Top level"),
      ),
      element(
        "label",
        { title: trans.__("Also the runs that carry another project's id") },
        this.allProjects,
        trans.__("All projects"),
      ),
    );

    let timer = 0;
    this.own({ dispose: () => clearTimeout(timer) });
    this.node.addEventListener("change", ({ target }) => target !== this.name && changed());
    this.name.addEventListener("input", () => {
      clearTimeout(timer);
      timer = window.setTimeout(changed, TYPING_PAUSE_MS);
    });
    // The cross in a search field fires no change.
    for (const time of [this.since, this.before])
      time.addEventListener("input", () => time.value === "" && changed());
  }

  get query(): ExecutionQuery {
    return {
      ...this.first,
      name: this.name.value.trim() || undefined,
      status: (this.status.value as ExecutionStatus) || undefined,
      since: this.since.value.trim() || undefined,
      before: this.before.value.trim() || undefined,
      topLevel: this.topLevel.checked,
      allProjects: this.allProjects.checked,
    };
  }

  get isNarrowing(): boolean {
    const { name, status, since, before, topLevel, type } = this.query;
    return [name, status, since, before, topLevel, type].some(Boolean);
  }
}
