import type { GraphTransform } from "../../../../kernel-lib/src/protocol/graph";
import type { ActionOptions } from "../../../../kernel-lib/src/protocol/pipeline-actions";
import { element, reconcile } from "../../ui/dom";
import { checkbox, group, hint, toggle } from "./fields";
import type { SheetHost } from "./sheet";

/** Lights up what a run executes and lists it, with an unticked box for each writer. */
export class SectionList {
  readonly node: HTMLElement;
  private readonly list = element("ol", { class: "hop-List" });
  private readonly items = new Map<string, HTMLElement>();
  private readonly writing = new Set<string>();

  constructor(
    private readonly host: SheetHost,
    private readonly onChange: () => void,
  ) {
    this.node = group(host.trans.__("Transforms that run"), this.list);
  }

  /** What the boxes allow. */
  get options(): Pick<ActionOptions, "write"> {
    return { write: this.writing.size > 0 ? [...this.writing] : undefined };
  }

  /** Unticks all. Consent is to the writers as they were, and not to what an edit has made of them. */
  reset(): void {
    this.items.clear();
    this.writing.clear();
  }

  /** Nothing stays ticked out of sight. */
  show(section: ReadonlySet<string>): void {
    for (const name of this.items.keys()) {
      if (section.has(name)) continue;
      this.items.delete(name);
      this.writing.delete(name);
    }
    const transforms = this.host.model.graph.transforms.filter(({ name }) => section.has(name));
    for (const transform of transforms) {
      if (!this.items.has(transform.name)) this.items.set(transform.name, this.item(transform));
    }
    reconcile(
      this.list,
      transforms.flatMap(({ name }) => this.items.get(name) ?? []),
    );
    this.host.highlight(section);
  }

  private item({ name, type, writes, obstacle }: GraphTransform): HTMLElement {
    const { trans, model } = this.host;
    const mayWrite = model.description?.mayWrite.includes(name);
    const targets = model.description?.places.filter(
      ({ transform, access }) => transform === name && access === "writes",
    );
    const held = trans.__("Held: it passes its rows on and writes nothing.");
    const state = hint(writes ? held : "");
    const allow = (checked: boolean): void => {
      toggle(this.writing, name, checked);
      state.textContent = checked ? trans.__("It really writes.") : writes ? held : "";
      state.classList.toggle("hop-mod-warning", checked);
      this.onChange();
    };
    return element(
      "li",
      {},
      element(
        "div",
        {},
        element("span", { class: "hop-List-name" }, name),
        element("span", { class: "hop-List-facts" }, type),
      ),
      obstacle
        ? element("div", { class: "hop-Hint hop-mod-bad" }, `${obstacle.label}: ${obstacle.reason}`)
        : null,
      ...(targets ?? []).map(({ place }) => hint(`→ ${place}`)),
      ...(writes || mayWrite ? [checkbox(trans.__("Let “%1” really write", name), false, allow), state] : []),
    );
  }
}
