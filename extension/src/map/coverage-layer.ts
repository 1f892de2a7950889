import { toByteArray } from "base64-js";
import { asArray } from "ol/color";
import ImageLayer from "ol/layer/Image";
import ImageCanvasSource from "ol/source/ImageCanvas";
import type { Extent } from "../../../kernel-lib/src/geometry/shape";
import type { Coverage } from "../../../kernel-lib/src/protocol/requests";
import { type Cells, coveragePixels } from "./coverage-pixels";

export interface UnpackedCoverage extends Cells {
  extent: Extent;
  /** Cells to the CSS pixel. */
  ratio: number;
}

export interface CoverageStyle {
  /** By class. The last is also for what has none. */
  colours: string[];
  /** A dot's diameter in CSS pixels. */
  dotSize: number;
  /** The colour of a ring round the dots. */
  casing?: string;
}

export async function unpack(coverage: Coverage, extent: Extent, width: number): Promise<UnpackedCoverage> {
  const inflated = async (base64: string): Promise<Uint8Array> => {
    const packed = new Blob([toByteArray(base64) as Uint8Array<ArrayBuffer>]).stream();
    return new Uint8Array(
      await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer(),
    );
  };
  const { columns, rows, cells, classes } = coverage;
  return {
    extent,
    columns,
    rows,
    ratio: columns / width,
    cells: await inflated(cells),
    classes: classes === undefined ? null : await inflated(classes),
  };
}

/** The kernel's picture of a layer, for views with too many features to send as shapes. */
export class CoverageLayer {
  private picture: { canvas: HTMLCanvasElement; extent: Extent } | null = null;
  private readonly source = new ImageCanvasSource({
    ratio: 1,
    canvasFunction: (...view) => this.paint(view[0], view[3]),
  });
  readonly layer: ImageLayer<ImageCanvasSource>;

  constructor(className: string) {
    this.layer = new ImageLayer({ className, source: this.source, visible: false });
  }

  show(coverage: UnpackedCoverage | null, { colours, dotSize, casing }: CoverageStyle): void {
    this.picture = null;
    if (coverage) {
      const { columns, rows, ratio, extent } = coverage;
      const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
      const pixels = coveragePixels(
        coverage,
        colours.map((colour) => asArray(colour)),
        dotSize * ratio,
      );
      const context = canvas.getContext("2d");
      context?.putImageData(new ImageData(pixels, columns, rows), 0, 0);
      if (context && casing) {
        Object.assign(context, { shadowColor: casing, shadowBlur: 2 * ratio });
        context.drawImage(canvas, 0, 0);
      }
      this.picture = { canvas, extent };
    }
    this.layer.setVisible(coverage !== null);
    this.source.changed();
  }

  private paint([west, south, east, north]: number[], [width, height]: number[]): HTMLCanvasElement {
    const target = Object.assign(document.createElement("canvas"), { width, height });
    const context = target.getContext("2d");
    if (!context || !this.picture) return target;
    const [left, bottom, right, top] = this.picture.extent;
    const [scaleX, scaleY] = [width / (east - west), height / (north - south)];
    const [x, y] = [(left - west) * scaleX, (north - top) * scaleY];
    context.imageSmoothingEnabled = false;
    context.drawImage(this.picture.canvas, x, y, (right - left) * scaleX, (top - bottom) * scaleY);
    return target;
  }
}
