import type { TranslationBundle } from "@jupyterlab/translation";
import { addBelowIcon, type LabIcon } from "@jupyterlab/ui-components";
import { Widget } from "@lumino/widgets";
import { messageOf } from "../../kernel-lib/src/errors";
import { type Code, showCode } from "../../kernel-lib/src/protocol/cell-code";
import type { SavedResult } from "../../kernel-lib/src/protocol/result";
import { DetailsPane } from "./details/details-pane";
import type { KernelLink } from "./kernel/kernel-link";
import { fromRoot } from "./kernel/panel-requests";
import { LayerList } from "./layers/layer-list";
import type { LayerModel } from "./layers/layer-model";
import type { LayerSet } from "./layers/layer-set";
import { MapSlot } from "./map/map-slot";
import { LayerProfile } from "./profile/layer-profile";
import { RunSummary } from "./run-summary";
import { TablePane } from "./table/table-pane";
import type { IHopInspector } from "./tokens";
import type { Component } from "./ui/component";
import { alertMessage, textButton } from "./ui/controls";
import { div, element, fill, keepFromNotebook } from "./ui/dom";
import type { MenuItem } from "./ui/menu";

/** What an inspector asks of the cell or the workspace that it stands in. */
export interface InspectorPlace {
  readonly isDocked: boolean;
  resultOf(layer: LayerModel | null): SavedResult | null;
  linkOf(layer: LayerModel): KernelLink | null;
  /** The code that gives the layer again, if it is known. */
  codeOf(layer: LayerModel): Promise<Code | undefined>;
  /** Shows further layers on top, such as the answer to the table's SQL. */
  add(result: SavedResult, link: KernelLink | null): Promise<void>;
}

/** A set of layers as a list and a map, with the table and details of the active one. */
export class Inspector extends Widget {
  readonly body = div("hop-Inspector-body");
  /** Under the heading, for what the place has to say. */
  readonly banner = element("div", { role: "status" });
  /** A pipeline's widget takes these two into its own status line. */
  readonly summary: RunSummary;
  readonly actions = div("hop-Inspector-actions");
  private readonly heading = div("hop-Inspector-heading");
  private readonly failure = element("div");
  private readonly problem = element("div");
  private readonly list: LayerList;
  private readonly map: MapSlot;
  private panes: Component[] = [];

  /** Takes over `layers`, and disposes them with itself. */
  constructor(
    readonly layers: LayerSet,
    private readonly core: IHopInspector,
    private readonly place: InspectorPlace,
  ) {
    super();
    const { trans } = core;
    this.addClass("hop-Root");
    this.addClass("hop-Inspector");
    this.toggleClass("hop-mod-docked", place.isDocked);
    this.list = new LayerList(layers, trans, {
      removesLast: place.isDocked,
      actions: (layer) => this.layerActions(layer),
    });
    this.map = new MapSlot(layers, core);
    this.body.append(this.list.node, this.map.node);
    this.summary = new RunSummary(trans, place.isDocked);
    this.restoreHeading();
    this.node.append(this.heading, this.failure, this.problem, this.banner, this.body);
    this.addAction(trans.__("Insert as cell"), addBelowIcon, () => this.insertCell());
    if (!place.isDocked) keepFromNotebook(this.node);
    layers.activeChanged.connect(this.showActive, this);
    layers.listChanged.connect(this.arrange, this);
    layers.layerChanged.connect(this.arrange, this);
    layers.layerChanged.connect((_layers, { change }) => change === "currency" && this.showRun(), this);
    this.showActive();
  }

  override dispose(): void {
    if (this.isDisposed) return;
    for (const part of [...this.panes, this.summary, this.map, this.list, this.layers]) part.dispose();
    super.dispose();
  }

  restoreHeading(): void {
    this.heading.append(this.summary.node, this.actions);
  }

  profileOf(layer: LayerModel): LayerProfile {
    return LayerProfile.of(layer, () => this.place.linkOf(layer));
  }

  showRun(): void {
    const { active } = this.layers;
    const result = this.place.resultOf(active);
    this.summary.show(result, active);
    // A pane has no room to spare, so there the error leads the notes.
    const error = this.place.isDocked ? undefined : result?.status.error;
    if (this.failure.textContent !== (error ?? ""))
      fill(this.failure, error !== undefined && alertMessage(error));
  }

  addAction(label: string, icon: LabIcon, action: () => Promise<void>): void {
    const button = textButton(label, () => this.attempt(action), icon);
    button.title = label;
    this.actions.append(button);
  }

  /** Runs an action, and shows its failure. */
  attempt(action: () => Promise<unknown>): void {
    fill(this.problem);
    action().catch((error: unknown) => fill(this.problem, alertMessage(messageOf(error))));
  }

  /** Inserts the cell that shows the active layer with its filters, search and sort. */
  async insertCell(): Promise<void> {
    const { trans, cells } = this.core;
    const layer = this.layers.active;
    if (!layer) return;
    const code = await this.place.codeOf(layer);
    if (!code) throw new Error(whyNoCode(layer, trans));
    const remark =
      layer.tableMode === "all"
        ? ""
        : `// ${trans.__("The selection and the map's extent are not repeated.")}\n`;
    await cells.insert([remark, showCode(code, layer.info, layer.view)].flat(), this.node);
  }

  /** The cell is inserted and not run, since it writes into the project. */
  private layerActions(layer: LayerModel): MenuItem[] {
    const { id, kind, stream } = layer.info;
    const link = this.place.linkOf(layer);
    const isOfPipeline = kind !== "derived" && /\.hpl$/i.test(this.place.resultOf(layer)?.pipeline ?? "");
    if (!link || !layer.isLive || !isOfPipeline || stream.kind !== "MAIN") return [];
    const insert = async (): Promise<void> => {
      const code = await link.request({ panel: "rows", method: "saveTestCode", params: { layer: id } });
      await this.core.cells.insert(fromRoot(code as Code, link), this.node);
    };
    return [{ label: this.core.trans.__("Save as a unit test…"), execute: () => this.attempt(insert) }];
  }

  private rowActions(layer: LayerModel, row: number, field?: number): MenuItem[] {
    const result = this.place.resultOf(layer);
    if (!result) return [];
    const place = { layer, row, field, result, link: this.place.linkOf(layer), node: this.node };
    return this.core.rowActions
      .filter((action) => action.isOffered(place))
      .map((action) => ({ label: action.label, execute: () => this.attempt(() => action.execute(place)) }));
  }

  private showActive(): void {
    for (const pane of this.panes) pane.dispose();
    const layer = this.layers.active;
    const { trans } = this.core;
    const actions = (row: number, field?: number): MenuItem[] =>
      layer ? this.rowActions(layer, row, field) : [];
    this.panes = layer
      ? [
          new TablePane(layer, this.profileOf(layer), trans, {
            isDocked: this.place.isDocked,
            rowActions: actions,
            link: () => this.place.linkOf(layer),
            add: (result) => this.place.add(result, this.place.linkOf(layer)),
          }),
          new DetailsPane(layer, trans, actions),
        ]
      : [];
    this.body.append(...this.panes.map((pane) => pane.node));
    fill(this.problem);
    this.arrange();
  }

  private arrange(): void {
    const { all } = this.layers;
    const hasMap = all.some((layer) => layer.geometryField !== null && layer.info.rowCount > 0);
    this.toggleClass("hop-mod-empty", all.length === 0);
    this.body.classList.toggle("hop-mod-map", hasMap);
    this.body.classList.toggle("hop-mod-several", all.length > 1);
    this.showRun();
    if (hasMap) this.map.load();
  }
}

function whyNoCode({ isLive }: LayerModel, trans: TranslationBundle): string {
  return isLive
    ? trans.__(
        "No call is known that gives these rows. Make the layer or its result the last expression of a cell.",
      )
    : trans.__("The kernel no longer knows how these rows were made. Run their cell again first.");
}
