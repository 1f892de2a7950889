import type { TranslationBundle } from "@jupyterlab/translation";
import { Signal } from "@lumino/signaling";
import type { Group, Groups, SavedChart } from "../../../kernel-lib/src/protocol/chart";
import { countText } from "../../../kernel-lib/src/protocol/labels";
import type { Grouping } from "../../../kernel-lib/src/protocol/view";
import type { LayerModel } from "../layers/layer-model";
import { PickedFilters } from "../table/picked-filters";
import { Owner } from "../ui/component";
import { LatestTask } from "../ui/latest-task";
import type { Drawing } from "./plot";

/** The groups of a layer's chart, kept in step with its view. */
export class LayerChart extends Owner {
  private static readonly byLayer = new WeakMap<LayerModel, LayerChart>();

  /** It lasts as long as the layer, also while another layer has the table. */
  static of(layer: LayerModel): LayerChart {
    const chart = LayerChart.byLayer.get(layer) ?? layer.own(new LayerChart(layer));
    LayerChart.byLayer.set(layer, chart);
    return chart;
  }

  readonly changed = new Signal<this, void>(this);
  /** Null while they are on their way. */
  found: Groups | null = null;
  fault: string | null = null;
  /** They are those of a snapshot that lacks rows. */
  isPartial = false;
  private readonly picks: PickedFilters;
  private readonly asking = this.own(new LatestTask((message) => this.receive(null, message)));
  private asked: unknown[] = [];

  private constructor(readonly layer: LayerModel) {
    super();
    this.picks = new PickedFilters(layer);
    layer.changed.connect(
      (_layer, change) => ["view", "tableView", "source"].includes(change) && this.ask(),
      this,
    );
    this.ask();
  }

  get grouping(): Grouping | undefined {
    return this.layer.view.chart;
  }

  get picked(): Group | undefined {
    return this.found?.groups.find(({ filters }) => this.picks.isApplied(filters));
  }

  /** What a notebook should keep now: null for no chart, and undefined while that is not settled. */
  get saved(): SavedChart | null | undefined {
    const { grouping, found } = this;
    if (!grouping) return null;
    if (!found || this.layer.tableMode !== "all") return undefined;
    const { filters, search } = this.picks.view;
    return {
      grouping,
      ...(!this.isPartial && {
        shown: { groups: found.groups, total: found.total, view: { filters, search } },
      }),
    };
  }

  pick({ filters }: Group): void {
    if (filters) this.picks.toggle(filters);
  }

  private ask(): void {
    const { grouping, layer } = this;
    const { view } = this.picks;
    const asked = [layer.source, grouping && JSON.stringify([grouping, view])];
    if (asked.every((part, index) => part === this.asked[index])) return this.changed.emit();
    this.asked = asked;
    this.asking.cancel();
    const { chart } = layer.snapshot;
    const isSaved =
      chart?.shown && JSON.stringify([chart.grouping, { sort: [], ...chart.shown.view }]) === asked[1];
    this.isPartial = !isSaved && layer.isPartial;
    this.receive((isSaved && chart.shown) || null, null);
    if (grouping && !isSaved)
      this.asking.run(
        (signal) => layer.source.groups({ view, grouping }, signal),
        (found) => this.receive(found, null),
      );
  }

  private receive(found: Groups | null, fault: string | null): void {
    [this.found, this.fault] = [found, fault];
    this.changed.emit();
  }
}

export function drawingOf(
  { info, colour }: LayerModel,
  grouping: Grouping,
  groups: readonly Group[],
  trans: TranslationBundle,
): Omit<Drawing, "width" | "height"> {
  const describe = ({ labels, count, sum }: Group): string => {
    const rows = trans._n("%2 row", "%2 rows", count, countText(count));
    return `${labels.map((label) => label ?? "null").join(", ")}: ${rows}${sum === null ? "" : `, ${trans.__("sum %1", sum)}`}`;
  };
  return { grouping, groups, fields: info.fields, colour, describe };
}
