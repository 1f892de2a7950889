import { refreshIcon } from "@jupyterlab/ui-components";
import { messageOf } from "../../../kernel-lib/src/errors";
import type { CacheListing, ListedCache } from "../../../kernel-lib/src/protocol/caches-panel";
import { cacheCall } from "../../../kernel-lib/src/protocol/cell-code";
import { bytesLabel, fileName } from "../../../kernel-lib/src/protocol/labels";
import type { KernelLink } from "../kernel/kernel-link";
import { askCaches } from "../kernel/panel-requests";
import type { IHopInspector, IWorkspaces } from "../tokens";
import { Component } from "../ui/component";
import { alertMessage, iconButton, listRemark, promptBox, textButton, toggle } from "../ui/controls";
import { type Child, div, element, fill, labelledDiv, span } from "../ui/dom";
import { LatestTask } from "../ui/latest-task";
import { type CacheAction, cacheItem, cacheName } from "./cache-item";
import { deleteCaches } from "./deletion";

/** All caches by pipeline, and their size against the budget. */
export class CacheBrowser extends Component {
  private readonly search: HTMLInputElement;
  private readonly budget = div("hop-Caches-budget");
  private readonly problem = element("div");
  private readonly list = div("hop-Caches-list");
  private readonly bulk = div("hop-Caches-bulk");
  private readonly chosen = new Set<string>();
  /** Those that pass the filter. */
  private listed: ListedCache[] = [];
  private readonly loading = this.own(new LatestTask((message) => this.showFailure(message)));
  private listing: CacheListing | null = null;
  private drawn = "";

  constructor(
    private readonly core: IHopInspector,
    private readonly workspaces: IWorkspaces,
    isVisible: () => boolean,
  ) {
    const { trans, kernels } = core;
    const title = trans.__("Hop Caches");
    super(labelledDiv("hop-Root hop-Caches", "region", title));
    this.search = promptBox(trans.__("Filter by pipeline or transform"), { type: "search" });
    this.search.addEventListener("input", () => this.render());
    const refresh = iconButton(refreshIcon, trans.__("Refresh the caches"), () => this.refresh(true));
    const heading = div("hop-Caches-heading", element("h2", {}, title), refresh);
    this.node.append(heading, this.budget, this.search, this.bulk, this.problem, this.list);
    this.list.addEventListener("keydown", (event) => this.onKeyDown(event));

    kernels.shared.changed.connect(() => {
      fill(this.problem);
      if (isVisible()) this.refresh(false);
    }, this);
  }

  /** Judging caches reads their pipelines and sources, so the kernel does that only while the list is in sight. */
  hide(): void {
    this.loading.cancel();
  }

  refresh(mayStartKernel: boolean): void {
    const { trans, kernels } = this.core;
    if (!mayStartKernel && kernels.shared.kernelId === null) {
      if (this.loading.isRunning && !this.listing) return;
      this.loading.cancel();
      const start = textButton(trans.__("Start a kernel"), () => this.refresh(true));
      return this.say(trans.__("A kernel lists the caches, and none is running."), start);
    }
    if (!this.listing) this.say(trans.__("Listing the caches…"));
    this.node.setAttribute("aria-busy", "true");
    const show = (listing: unknown): void => {
      this.node.setAttribute("aria-busy", "false");
      this.listing = listing as CacheListing;
      this.render();
    };
    this.loading.run(
      async (signal) => askCaches(await kernels.ready(), "watch", {}, signal, show),
      () => undefined,
    );
  }

  private say(...content: Child[]): void {
    this.listing = null;
    this.drawn = "";
    this.budget.hidden = this.search.hidden = this.bulk.hidden = true;
    this.node.setAttribute("aria-busy", "false");
    const remark = listRemark(...content);
    remark.setAttribute("role", "status");
    fill(this.list, remark);
  }

  private showFailure(message: string): void {
    this.say(
      span("hop-mod-error", message),
      textButton(this.core.trans.__("Try again"), () => this.refresh(true)),
    );
  }

  private render(): void {
    const { listing } = this;
    const { trans } = this.core;
    const wanted = this.search.value.trim().toLowerCase();
    const drawn = JSON.stringify([listing, wanted, [...this.chosen]]);
    if (!listing || drawn === this.drawn) return;
    this.drawn = drawn;
    this.renderBudget(listing);
    this.search.hidden = listing.caches.length === 0;

    const groups = new Map<string, HTMLElement[]>();
    this.listed = [];
    for (const cache of listing.caches) {
      const { pipeline = "", id } = cache;
      if (![fileName(pipeline), cacheName(cache), id].join("\n").toLowerCase().includes(wanted)) continue;
      this.listed.push(cache);
      const item = cacheItem(cache, listing.timeZone, this.chosen.has(id), trans, (action) =>
        this.act(action, cache),
      );
      groups.set(pipeline, [...(groups.get(pipeline) ?? []), item]);
    }
    this.renderBulk();
    const sections = [...groups].flatMap(([pipeline, items]) => {
      const name = fileName(pipeline) || trans.__("Unreadable");
      return [element("h3", { title: pipeline }, name), element("ul", { "aria-label": name }, ...items)];
    });
    const remark =
      listing.caches.length > 0
        ? trans.__("No cache matches.")
        : trans.__("There are no caches. Record one from a transform's menu, or with record(…) in a cell.");
    this.keepingFocus(() => fill(this.list, ...sections, groups.size === 0 && listRemark(remark)));
  }

  private renderBulk(): void {
    const { trans } = this.core;
    const { listed, chosen, bulk } = this;
    const chooser = (label: string, some: ListedCache[]): HTMLElement =>
      textButton(label, () => {
        chosen.clear();
        for (const { id, pinned } of some) toggle(chosen, id, !pinned);
        this.render();
      });
    const marked = listed.filter(({ id }) => chosen.has(id));
    const remove = textButton(trans.__("Delete %1…", marked.length), () => this.attempt(this.delete(marked)));
    remove.disabled = marked.length === 0;
    const stale = listed.filter(({ freshness }) => freshness?.state === "stale");
    const focused = [...bulk.children].findIndex((child) => child === document.activeElement);
    bulk.hidden = listed.length < 2;
    fill(
      bulk,
      chooser(trans.__("All"), listed),
      chooser(trans.__("Stale"), stale),
      chooser(trans.__("None"), []),
      remove,
    );
    (bulk.children[focused] as HTMLElement | undefined)?.focus();
  }

  private renderBudget({ caches, budgetBytes }: CacheListing): void {
    const { trans } = this.core;
    const sizeOf = (some: ListedCache[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
    const [used, pinned] = [sizeOf(caches), sizeOf(caches.filter((cache) => cache.pinned))];
    const parts = [trans.__("%1 of %2", bytesLabel(used), bytesLabel(budgetBytes))];
    if (pinned > 0) parts.push(trans.__("%1 pinned", bytesLabel(pinned)));
    const label = trans.__("Share of the budget");
    const meter = element("meter", {
      value: used,
      max: budgetBytes,
      high: budgetBytes * 0.9,
      optimum: 0,
      "aria-label": label,
    });
    this.budget.hidden = false;
    fill(this.budget, meter, span("hop-Note", parts.join(" · ")));
  }

  private get items(): HTMLElement[] {
    return [...this.list.querySelectorAll<HTMLElement>(".hop-Cache")];
  }

  /** The focus stays on its button, or goes to that of the cache which takes a deleted one's place. */
  private keepingFocus(redraw: () => void): void {
    const focused = document.activeElement as HTMLElement | null;
    const index = this.items.findIndex((item) => item.contains(focused));
    const id = this.items[index]?.dataset.id;
    redraw();
    if (index < 0) return;
    const { items } = this;
    const item = items.find(({ dataset }) => dataset.id === id) ?? items[index] ?? items.at(-1);
    (buttonLike(focused, item) ?? this.node.querySelector("button"))?.focus({ preventScroll: true });
  }

  private onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const target = event.target as HTMLElement;
    if (!step) return;
    event.preventDefault();
    const { items } = this;
    buttonLike(target, items[items.findIndex((item) => item.contains(target)) + step])?.focus();
  }

  private act(action: CacheAction, cache: ListedCache): void {
    if (action !== "choose") return this.attempt(this.perform(action, cache));
    toggle(this.chosen, cache.id, !this.chosen.has(cache.id));
    this.render();
  }

  private attempt(work: Promise<unknown>): void {
    fill(this.problem);
    work
      .catch((error: unknown) => fill(this.problem, alertMessage(messageOf(error))))
      .finally(() => this.refresh(false));
  }

  private async perform(action: CacheAction, cache: ListedCache): Promise<unknown> {
    const { kernels, cells } = this.core;
    const { id, pipeline } = cache;
    if (action === "insert") return cells.insert(cacheCall(id));
    const link = await kernels.ready();
    if (action === "pin") return askCaches(link, "setPinned", { id, pinned: !cache.pinned });
    if (action === "delete") {
      await this.requireDeletable(cache, link);
      return this.delete([cache]);
    }
    const result = await askCaches(link, "view", { id });
    const call = cacheCall(id);
    await this.workspaces.show({ key: pipeline ?? id, title: fileName(pipeline ?? id), link, result, call });
  }

  private async delete(caches: ListedCache[]): Promise<void> {
    const link = await this.core.kernels.ready();
    const named = caches.map((cache) => ({ id: cache.id, name: cacheName(cache) }));
    await deleteCaches(named, (id) => askCaches(link, "delete", { id }), this.core.trans);
  }

  private async requireDeletable(cache: ListedCache, link: KernelLink): Promise<void> {
    const { trans } = this.core;
    if (cache.pinned) throw new Error(trans.__("%1 is pinned. Unpin it first.", cacheName(cache)));
    if (cache.open && (await askCaches(link, "isOpen", { id: cache.id })))
      throw new Error(
        trans.__("%1 is open in an inspector, or a variable holds it. Close it first.", cacheName(cache)),
      );
  }
}

function buttonLike(
  model: HTMLElement | null,
  item: HTMLElement | undefined,
): HTMLElement | null | undefined {
  return item?.querySelector<HTMLElement>(`[data-action="${model?.dataset.action}"]`);
}
