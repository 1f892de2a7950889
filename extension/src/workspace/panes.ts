import type { TranslationBundle } from "@jupyterlab/translation";
import { Owner } from "../ui/component";
import { Splitter, type SplitterOptions } from "../ui/splitter";

/** In percent of the workspace. */
export interface PaneSizes {
  /** The width of the map and the layers, beside the table. */
  map: number;
  /** The width of the layers, beside a table without a map. */
  layers: number;
  details: number;
  /** The height of the table, under the map. */
  table: number;
}

export const FIRST_SIZES: PaneSizes = { map: 37, layers: 30, details: 18, table: 55 };

type Bar = Pick<SplitterOptions, "label" | "isVertical" | "lowest" | "highest">;

/** The splitters of a workspace. The style sheet lays the panes out by their sizes. */
export class Panes extends Owner {
  readonly sizes = { ...FIRST_SIZES };
  private readonly splitters = new Map<keyof PaneSizes, Splitter>();

  constructor(body: HTMLElement, trans: TranslationBundle, onMove: () => void) {
    super();
    const bars: Record<keyof PaneSizes, Bar> = {
      details: { label: trans.__("Width of the details"), isVertical: true, lowest: 10, highest: 42 },
      layers: { label: trans.__("Width of the layers"), isVertical: true, lowest: 10, highest: 60 },
      map: { label: trans.__("Width of the map"), isVertical: true, lowest: 15, highest: 80 },
      table: { label: trans.__("Height of the table"), isVertical: false, lowest: 15, highest: 85 },
    };
    for (const [name, bar] of Object.entries(bars) as [keyof PaneSizes, Bar][]) {
      const splitter = new Splitter({
        ...bar,
        sizesLater: true,
        onMove: (percent) => {
          this.sizes[name] = percent;
          body.style.setProperty(`--hop-${name}-size`, `${percent}%`);
          onMove();
        },
      });
      splitter.node.dataset.pane = name;
      body.append(this.own(splitter).node);
      this.splitters.set(name, splitter);
    }
    this.resize(this.sizes);
  }

  resize(sizes: PaneSizes): void {
    for (const [name, splitter] of this.splitters) splitter.set(sizes[name]);
  }
}
