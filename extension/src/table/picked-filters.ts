import type { Filter, View } from "../../../kernel-lib/src/protocol/view";
import type { LayerModel } from "../layers/layer-model";

/**
 * The filters that a click on a figure put in force. The figures are counted under all other filters, so that
 * their neighbours stay in sight, and each count is that of the rows which a click on it leaves.
 */
export class PickedFilters {
  private picked: readonly Filter[] = [];

  constructor(private readonly layer: LayerModel) {}

  /** What the figures are counted under. */
  get view(): View {
    const { search, rows, within } = this.layer.tableView;
    return { sort: [], filters: this.others, search, rows, within };
  }

  private get others(): Filter[] {
    return this.layer.view.filters.filter((filter) => !this.picked.includes(filter));
  }

  isApplied(filters: readonly Filter[] | undefined): boolean {
    const inForce = this.layer.view.filters.filter((filter) => this.picked.includes(filter));
    return JSON.stringify(inForce) === JSON.stringify(filters);
  }

  /** Takes the place of the last pick. A second time takes it away. */
  toggle(filters: readonly Filter[]): void {
    const { others } = this;
    this.picked = this.isApplied(filters) ? [] : filters.map((filter) => ({ ...filter }));
    this.layer.updateView({ filters: [...others, ...this.picked] });
  }
}
