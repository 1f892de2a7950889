import { Signal } from "@lumino/signaling";
import type Feature from "ol/Feature";
import LayerGroup from "ol/layer/Group";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import type { Extent } from "../../../kernel-lib/src/geometry/shape";
import type { RowNumber, Scene } from "../../../kernel-lib/src/protocol/requests";
import type { LayerModel } from "../layers/layer-model";
import { LatestTask } from "../ui/latest-task";
import { Owner } from "../ui/owner";
import { CoverageLayer, type CoveragePiece } from "./coverage-layer";
import { featureOf } from "./features";
import { type Frame, type Piece, piecesOf } from "./frame";
import { layerStyle, type MapTheme } from "./styles";

/** What the map has in sight. */
export interface Sight {
  frame: Frame;
  extent: Extent;
  /** Map units per CSS pixel. */
  resolution: number;
}

/** Draws what one layer has in sight. */
export class SceneLayer extends Owner {
  readonly changed = new Signal<this, void>(this);
  readonly group: LayerGroup;
  error: string | null = null;
  /** The fraction of the rows that the picture covers, while it is provisional. */
  progress: number | null = null;
  private isEmphasised = false;

  private readonly shapes = new VectorSource<Feature>();
  private readonly shapeLayer = new VectorLayer({ className: "hop-Map-features", source: this.shapes });
  private readonly coverageLayer = new CoverageLayer();
  private readonly loading = this.own(new LatestTask((message) => this.fail(message)));
  private features = new Map<RowNumber, Feature | null>();
  private coverage: CoveragePiece[] = [];
  private asked = "";

  constructor(
    readonly model: LayerModel,
    private theme: MapTheme,
  ) {
    super();
    this.group = this.own(new LayerGroup({ layers: [this.coverageLayer.layer, this.shapeLayer] }));
    this.own(this.shapeLayer);
    this.own(this.coverageLayer.layer);
    model.changed.connect((_model, change) => {
      if (change === "style") this.restyle(this.theme);
      if (change === "geometryField") this.clear();
      if (change === "source" || change === "summary") this.asked = "";
    }, this);
  }

  get isBusy(): boolean {
    return this.loading.isRunning;
  }

  get hasCoverage(): boolean {
    return this.coverage.length > 0;
  }

  /** Null takes the layer off the map. Asking for the same twice costs nothing. */
  show(sight: Sight | null): void {
    const { source, geometryField: field, unsortedView: view } = this.model;
    if (!sight || field === null) return this.clear();
    const request = JSON.stringify([sight, view]);
    if (request === this.asked) return;
    this.asked = request;
    const pixels = (span: number): number => Math.max(1, Math.round(span / sight.resolution));
    const load = async (piece: Piece, signal: AbortSignal): Promise<Piece & Scene> => {
      const { extent } = piece;
      const [width, height] = [pixels(extent[2] - extent[0]), pixels(extent[3] - extent[1])];
      return { ...piece, ...(await source.scene({ view, field, extent, width, height }, signal)) };
    };
    this.loading.run(
      (signal) => Promise.all(piecesOf(sight.extent, sight.frame).map((piece) => load(piece, signal))),
      (scenes) => {
        this.error = null;
        this.draw(scenes);
        this.changed.emit();
      },
    );
  }

  setEmphasis(isEmphasised: boolean): void {
    if (isEmphasised === this.isEmphasised) return;
    this.isEmphasised = isEmphasised;
    this.restyle(this.theme);
  }

  restyle(theme: MapTheme): void {
    this.theme = theme;
    const { colour } = this.model;
    this.shapeLayer.setStyle(layerStyle(colour, theme, this.hasCoverage ? Infinity : this.features.size));
    this.coverageLayer.show(this.coverage, colour);
  }

  private draw(scenes: (Piece & Scene)[]): void {
    const before = this.features;
    this.features = new Map();
    for (const { row, geometry } of scenes.flatMap(({ shapes }) => shapes)) {
      this.features.set(row, before.get(row) ?? featureOf(geometry, this.model));
    }
    this.coverage = scenes.flatMap(({ extent, shift, coverage }) =>
      coverage ? { extent, shift, ...coverage } : [],
    );
    this.shapes.clear(true);
    this.shapes.addFeatures([...this.features.values()].filter((feature) => feature !== null));
    this.restyle(this.theme);
  }

  private fail(message: string): void {
    // The old picture would pass for the answer to the new filter.
    this.draw([]);
    this.error = message;
    this.changed.emit();
  }

  private clear(): void {
    this.loading.cancel();
    this.asked = "";
    this.error = null;
    if (this.features.size > 0 || this.hasCoverage) this.draw([]);
  }
}
