import { Signal } from "@lumino/signaling";
import { messageOf } from "../../../kernel-lib/src/errors";
import type { Page } from "../../../kernel-lib/src/protocol/requests";
import type { LayerChange, LayerModel } from "../layers/layer-model";
import { clamp } from "../ui/dom";
import { Owner } from "../ui/owner";

export type PageRow = Page["rows"][number];

const CELLS_PER_PAGE = 20_000;
const KEPT_PAGES = 12;

/** The rows of a layer's view around the visible ones. It holds a few pages, however many rows there are. */
export class RowPager extends Owner {
  readonly changed = new Signal<this, void>(this);
  /** The rows in the view; null before the first answer. */
  total: number | null = null;
  error: string | null = null;
  /** The view has changed, and the rows held are still those of the one before. */
  isStale = false;

  private readonly pageSize: number;
  private readonly pages = new Map<number, PageRow[]>();
  private readonly loading = new Map<number, AbortController>();
  private wanted: [first: number, last: number] = [0, 0];

  constructor(private readonly layer: LayerModel) {
    super();
    this.pageSize = clamp(Math.floor(CELLS_PER_PAGE / layer.info.fields.length), 20, 200);
    this.own({ dispose: () => this.abortAllBut([]) });
    layer.changed.connect(this.onLayerChanged, this);
    this.load();
  }

  get isBusy(): boolean {
    return this.loading.size > 0;
  }

  rowAt(position: number): PageRow | undefined {
    return this.pages.get(Math.floor(position / this.pageSize))?.[position % this.pageSize];
  }

  /** Fetches these positions, and gives up on any others. */
  want(first: number, last: number): void {
    this.wanted = [first, last];
    this.load();
  }

  retry(): void {
    this.error = null;
    this.load();
    this.changed.emit();
  }

  private onLayerChanged(_layer: LayerModel, change: LayerChange): void {
    if (change !== "view" && change !== "source") return;
    if (change === "view") this.wanted = [0, this.wanted[1] - this.wanted[0]];
    this.abortAllBut([]);
    this.isStale = true;
    this.retry();
  }

  private load(): void {
    if (this.error !== null) return;
    const [first, last] = this.wanted.map((position) => Math.floor(position / this.pageSize));
    const indexes = Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
    this.abortAllBut(indexes);
    for (const index of indexes) {
      const isHeld = this.pages.has(index) && !this.isStale;
      if (!isHeld && !this.loading.has(index)) void this.fetch(index);
    }
  }

  private async fetch(index: number): Promise<void> {
    const controller = new AbortController();
    this.loading.set(index, controller);
    const { source, view } = this.layer;
    try {
      const page = await source.page(
        { view, offset: index * this.pageSize, limit: this.pageSize },
        controller.signal,
      );
      if (controller.signal.aborted) return;
      this.keep(index, page);
    } catch (error) {
      if (controller.signal.aborted) return;
      this.error = messageOf(error);
      this.dropStaleRows();
    }
    this.loading.delete(index);
    this.changed.emit();
  }

  private keep(index: number, page: Page): void {
    this.dropStaleRows();
    this.total = page.total;
    this.pages.set(index, page.rows);
    const farthestFirst = [...this.pages.keys()].sort((a, b) => Math.abs(b - index) - Math.abs(a - index));
    for (const far of farthestFirst.slice(0, -KEPT_PAGES)) this.pages.delete(far);
  }

  private dropStaleRows(): void {
    if (!this.isStale) return;
    this.isStale = false;
    this.total = null;
    this.pages.clear();
  }

  private abortAllBut(indexes: number[]): void {
    for (const [index, controller] of this.loading) {
      if (indexes.includes(index)) continue;
      controller.abort();
      this.loading.delete(index);
    }
  }
}
