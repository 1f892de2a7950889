import type { TranslationBundle } from "@jupyterlab/translation";
import { Signal } from "@lumino/signaling";
import type Feature from "ol/Feature";
import LayerGroup from "ol/layer/Group";
import TileLayer from "ol/layer/Tile";
import VectorLayer from "ol/layer/Vector";
import VectorSource from "ol/source/Vector";
import XYZ from "ol/source/XYZ";
import Fill from "ol/style/Fill";
import Stroke from "ol/style/Stroke";
import Style from "ol/style/Style";
import type { Extent } from "../../../kernel-lib/src/geometry/shape";
import type { BackgroundSetting } from "../preferences";
import { Owner } from "../ui/owner";
import type { MapTheme } from "./styles";
import { isTileAddress, type TileService, tileServices } from "./tile-services";

/** Metres per pixel. Closer than this the outline, which is off by kilometres, would mislead. */
const OUTLINE_MIN_RESOLUTION = 100;

let countrySource: Promise<VectorSource<Feature>> | undefined;

interface Tiles {
  service: TileService;
  layer: TileLayer<XYZ>;
  isFailing: boolean;
}

/** Tiles from a service, over a bundled outline of countries that shows when they do not. */
export class Background extends Owner {
  readonly changed = new Signal<this, void>(this);
  private readonly outline = this.own(
    new VectorLayer({ className: "hop-Map-outline", minResolution: OUTLINE_MIN_RESOLUTION, visible: false }),
  );
  readonly group = this.own(new LayerGroup({ layers: [this.outline] }));
  private tiles: Tiles[] = [];
  private hasBadAddress = false;

  constructor(private readonly trans: TranslationBundle) {
    super();
    this.own({ dispose: () => this.useServices([]) });
  }

  /** Those whose tiles are on the map. */
  get services(): TileService[] {
    return this.tiles.filter(({ isFailing }) => !isFailing).map(({ service }) => service);
  }

  get problem(): string | null {
    const { trans } = this;
    if (this.hasBadAddress) return trans.__("The XYZ address in the settings needs {z}, {x} and {y}.");
    return this.tiles.some(({ isFailing }) => isFailing)
      ? trans.__("The background map is unavailable.")
      : null;
  }

  /** A null extent takes the background off. */
  show(setting: BackgroundSetting, extent: Extent | null): void {
    this.outline.setVisible(extent !== null);
    if (extent && !this.outline.getSource()) this.loadOutline();
    this.hasBadAddress = extent !== null && setting.kind === "xyz" && !isTileAddress(setting.url);
    this.useServices(extent && !this.hasBadAddress ? tileServices(setting, extent) : []);
  }

  restyle({ water, land, border }: MapTheme): void {
    this.outline.setBackground(water);
    this.outline.setStyle(
      new Style({ fill: new Fill({ color: land }), stroke: new Stroke({ color: border, width: 0.75 }) }),
    );
  }

  private loadOutline(): void {
    countrySource ??= import("./outline").then(({ countries }) => new VectorSource({ features: countries }));
    countrySource.then(
      (source) => this.isDisposed || this.outline.setSource(source),
      () => (countrySource = undefined),
    );
  }

  private useServices(services: TileService[]): void {
    const before = this.tiles;
    this.tiles = services.map((service) =>
      Object.assign(before.find((old) => old.service.url === service.url) ?? this.openTiles(service), {
        service,
      }),
    );
    if (before.length === this.tiles.length && before.every((old, index) => old === this.tiles[index]))
      return;
    const layers = this.group.getLayers();
    for (const old of before) {
      layers.remove(old.layer);
      if (!this.tiles.includes(old)) old.layer.dispose();
    }
    layers.extend(this.tiles.map(({ layer }) => layer));
  }

  private openTiles(service: TileService): Tiles {
    const { url, maxZoom, extent } = service;
    // OpenStreetMap asks for a referrer. The origin is enough, and keeps the notebook's path private.
    const source = new XYZ({ url, maxZoom, referrerPolicy: "origin" });
    const tiles = {
      service,
      layer: new TileLayer({ className: "hop-Map-tiles", source, extent }),
      isFailing: false,
    };
    source.on(["tileloaderror", "tileloadend"], ({ type }) => {
      const isFailing = type === "tileloaderror";
      if (isFailing === tiles.isFailing) return;
      tiles.isFailing = isFailing;
      this.changed.emit();
    });
    return tiles;
  }
}
