import { toByteArray } from "base64-js";
import { asArray } from "ol/color";
import ImageLayer from "ol/layer/Image";
import ImageCanvasSource from "ol/source/ImageCanvas";
import type { Scene } from "../../../kernel-lib/src/protocol/requests";
import type { Piece } from "./frame";

export type CoveragePiece = Piece & NonNullable<Scene["coverage"]>;

/** RGBA for each cell. One feature is plain to see, and more of them deepen the colour. */
export function coveragePixels(counts: Uint8Array, colour: string): Uint8ClampedArray<ArrayBuffer> {
  const [red, green, blue] = asArray(colour);
  const pixels = new Uint8ClampedArray(counts.length * 4);
  counts.forEach((count, cell) => {
    if (count > 0) pixels.set([red, green, blue, 150 + (105 * Math.log(count)) / Math.log(255)], cell * 4);
  });
  return pixels;
}

/** Where a layer has features, for views with too many to send as shapes. */
export class CoverageLayer {
  private pictures: (Piece & { canvas: HTMLCanvasElement })[] = [];
  private readonly source = new ImageCanvasSource({
    ratio: 1,
    canvasFunction: (...view) => this.paint(view[0], view[3]),
  });
  readonly layer = new ImageLayer({ className: "hop-Map-features", source: this.source, visible: false });

  show(pieces: CoveragePiece[], colour: string): void {
    this.pictures = pieces.map(({ extent, shift, columns, rows, counts }) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
      const image = new ImageData(coveragePixels(toByteArray(counts), colour), columns, rows);
      canvas.getContext("2d")?.putImageData(image, 0, 0);
      return { extent, shift, canvas };
    });
    this.layer.setVisible(pieces.length > 0);
    this.source.changed();
  }

  private paint([west, south, east, north]: number[], [width, height]: number[]): HTMLCanvasElement {
    const target = Object.assign(document.createElement("canvas"), { width, height });
    const context = target.getContext("2d");
    if (!context) return target;
    context.imageSmoothingEnabled = false;
    const [scaleX, scaleY] = [width / (east - west), height / (north - south)];
    for (const { extent, shift, canvas } of this.pictures) {
      const [left, bottom, right, top] = extent;
      const [x, y] = [(left + shift - west) * scaleX, (north - top) * scaleY];
      context.drawImage(canvas, x, y, (right - left) * scaleX, (top - bottom) * scaleY);
    }
    return target;
  }
}
