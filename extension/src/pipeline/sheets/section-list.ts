import { messageOf } from "../../../../kernel-lib/src/errors";
import { type GraphTransform, NEEDS_HOP } from "../../../../kernel-lib/src/protocol/graph";
import type { ActionOptions } from "../../../../kernel-lib/src/protocol/pipeline-actions";
import type { KernelLink } from "../../kernel/kernel-link";
import { askPipeline } from "../../kernel/panel-requests";
import { alertMessage, checkbox, choice, field, group, hint, textButton, toggle } from "../../ui/controls";
import { div, element, fill, reconcile, span } from "../../ui/dom";
import type { SheetHost } from "./sheet";

/** Lights up what a run executes and lists it, with an unticked box for each writer and for all that needs trust. */
export class SectionList {
  readonly node: HTMLElement;
  /** Null unless there is a real Hop to choose. */
  readonly engineField: HTMLElement | null;
  private readonly engine: HTMLSelectElement;
  private readonly planned = hint("");
  private readonly offer = element("div");
  private readonly list = element("ol", { class: "hop-List" });
  private readonly items = new Map<string, HTMLElement>();
  private readonly writing = new Set<string>();
  private readonly trusted = new Set<string>();
  private isOnHop = false;

  constructor(
    private readonly host: SheetHost,
    private readonly onChange: () => void,
  ) {
    const { trans, model } = host;
    this.engine = choice(trans.__("Engine"), [
      ["", trans.__("Automatic")],
      ["builtin", trans.__("Built-in")],
      ["hop", "Apache Hop"],
    ]);
    this.engine.addEventListener("change", onChange);
    this.engineField = model.description?.hasHop ? field(trans.__("Engine"), this.engine) : null;
    this.node = group(trans.__("Transforms that run"), this.list, this.offer, this.planned);
  }

  get options(): Pick<ActionOptions, "write" | "trust" | "engine"> {
    const listed = (names: Set<string>): string[] | undefined => (names.size > 0 ? [...names] : undefined);
    const engine = (this.engine.value || undefined) as ActionOptions["engine"];
    return { write: listed(this.writing), trust: listed(this.trusted), engine };
  }

  /** Unticks all. Consent is to the transforms as they were, and not to what an edit has made of them. */
  reset(): void {
    for (const name of this.items.keys()) this.forget(name);
  }

  /** Nothing stays ticked out of sight. `engine` is the one that a plan names. */
  show(section: ReadonlySet<string>, engine?: string): void {
    const { model, trans } = this.host;
    const transforms = model.graph.transforms.filter(({ name }) => section.has(name));
    const isOnHop = this.engine.value
      ? this.engine.value === "hop"
      : transforms.some(({ obstacle }) => obstacle?.label === NEEDS_HOP);
    for (const name of this.items.keys()) {
      if (!section.has(name) || (isOnHop !== this.isOnHop && this.doubtOn(name))) this.forget(name);
    }
    this.isOnHop = isOnHop;
    for (const transform of transforms) {
      if (!this.items.has(transform.name)) this.items.set(transform.name, this.item(transform));
    }
    reconcile(
      this.list,
      transforms.flatMap(({ name }) => this.items.get(name) ?? []),
    );
    const found = isOnHop ? (model.description?.offeredHop ?? null) : null;
    fill(
      this.offer,
      found && hint(trans.__("Apache Hop %1 is in %2.", found.version, found.folder)),
      found && this.choiceButton(trans.__("Use this Hop"), (link) => askPipeline(link, "useHop", found)),
    );
    this.planned.textContent = engine && this.engineField ? trans.__("They run on: %1.", engine) : "";
    this.host.highlight(section);
  }

  /** For what the kernel keeps in the user's configuration. The description then follows. */
  private choiceButton(label: string, ask: (link: KernelLink) => Promise<unknown>): HTMLElement {
    const { model } = this.host;
    const button = textButton(label, () => {
      if (!model.link) return;
      ask(model.link).then(
        () => model.retarget({}),
        (error: unknown) => button.replaceWith(alertMessage(messageOf(error))),
      );
    });
    return button;
  }

  private forget(name: string): void {
    for (const names of [this.items, this.writing, this.trusted]) names.delete(name);
  }

  private doubtOn(name: string): string | undefined {
    const { hasHop, doubts = [] } = this.host.model.description ?? {};
    return hasHop ? doubts.find(({ transform }) => transform === name)?.why : undefined;
  }

  private item({ name, type, label = type, writes, obstacle }: GraphTransform): HTMLElement {
    const { trans, model } = this.host;
    const {
      mayWrite = [],
      places = [],
      home = "",
      hasHop,
      trusted = [],
      file = "",
    } = model.description ?? {};
    const doubt = this.isOnHop ? this.doubtOn(name) : undefined;
    const targets = places.filter(
      ({ transform, access }) => transform === name && access !== "reads" && writes,
    );
    const held = writes ? trans.__("Held: it passes its rows on and writes nothing.") : "";
    const state = hint(held);
    const allow = (checked: boolean): void => {
      toggle(this.writing, name, checked);
      state.textContent = checked ? trans.__("It really writes.") : held;
      state.classList.toggle("hop-mod-warning", checked);
      this.onChange();
    };
    const trust = (checked: boolean): void => {
      toggle(this.trusted, name, checked);
      this.onChange();
    };
    const isBlocked = obstacle && !(hasHop && obstacle.label === NEEDS_HOP);
    const facts = obstacle && !isBlocked ? `${label}, ${obstacle.label}` : label;
    const inHome = (place: string): string =>
      place.startsWith(home) && /^[\\/]/.test(place.slice(home.length))
        ? place.slice(home.length + 1)
        : place;
    return element(
      "li",
      {},
      element("div", {}, span("hop-List-name", name), span("hop-List-facts", facts)),
      isBlocked ? div("hop-Hint hop-mod-bad", obstacle.reason) : null,
      ...targets.map(({ place }) =>
        element("div", { class: "hop-Hint", title: place }, `→ ${inHome(place)}`),
      ),
      ...(trusted.includes(name)
        ? [
            hint(trans.__("You have trusted it to write nothing.")),
            this.choiceButton(trans.__("Withdraw trust"), (link) =>
              askPipeline(link, "distrust", { file, transform: name }),
            ),
          ]
        : []),
      ...(doubt && !trusted.includes(name)
        ? [
            hint(trans.__("It may write, since %1. Your trust is remembered.", doubt)),
            checkbox(trans.__("Trust “%1” to write nothing", name), false, trust),
          ]
        : []),
      ...(writes || doubt || mayWrite.includes(name)
        ? [checkbox(trans.__("Let “%1” really write", name), false, allow), state]
        : []),
    );
  }
}
