import type { FlatShape } from "../../geometry/flatten";
import { addPath, POINTS, SHELL } from "../../geometry/paths";
import type { Extent } from "../../geometry/shape";
import { extentsMeet } from "../../protocol/placement";
import type { IndexFile } from "./index-file";

/**
 * A feature's record is 8 words: min x and min y as doubles, width and height as floats, its row, and where its
 * shape's words end. A shape is paths, each a head as in `Paths` and then x,y as fractions of the box. A ring
 * has no closing vertex, and a single point no shape.
 */
export const RECORD_WORDS = 8;
export const FRACTIONS = 2 ** 32 - 1;

/** Where the index's file has some features that lie near each other: their records, then their shapes. */
export interface BlockEntry {
  readonly extent: Extent;
  readonly georeferenced: boolean;
  readonly offset: number;
  readonly count: number;
  readonly shapeWords: number;
}

/** The three ways to read records. */
export class Records {
  readonly doubles: Float64Array;
  readonly floats: Float32Array;
  readonly words: Uint32Array;

  constructor(readonly capacity: number) {
    this.words = new Uint32Array(capacity * RECORD_WORDS);
    this.doubles = new Float64Array(this.words.buffer);
    this.floats = new Float32Array(this.words.buffer);
  }
}

export const BLOCK_FEATURES = 1024;

/** Reads one block after another into the same memory. */
export class Block extends Records {
  count = 0;
  private entry?: BlockEntry;
  private shapes = new Uint32Array(0);
  private hasShapes = false;

  constructor(private readonly file: IndexFile) {
    super(BLOCK_FEATURES);
  }

  load(entry: BlockEntry): void {
    this.file.read(this.words, 4 * entry.count * RECORD_WORDS, entry.offset);
    [this.entry, this.count, this.hasShapes] = [entry, entry.count, false];
  }

  minX(feature: number): number {
    return this.doubles[4 * feature];
  }

  minY(feature: number): number {
    return this.doubles[4 * feature + 1];
  }

  width(feature: number): number {
    return this.floats[RECORD_WORDS * feature + 4];
  }

  height(feature: number): number {
    return this.floats[RECORD_WORDS * feature + 5];
  }

  row(feature: number): number {
    return this.words[RECORD_WORDS * feature + 6];
  }

  reaches(extent: Extent): boolean {
    return extentsMeet(extent, (this.entry as BlockEntry).extent);
  }

  liesIn(feature: number, extent: Extent): boolean {
    const x = this.minX(feature);
    const y = this.minY(feature);
    return (
      x >= extent[0] &&
      y >= extent[1] &&
      x + this.width(feature) <= extent[2] &&
      y + this.height(feature) <= extent[3]
    );
  }

  meets(feature: number, extent: Extent): boolean {
    const x = this.minX(feature);
    const y = this.minY(feature);
    return (
      x <= extent[2] &&
      y <= extent[3] &&
      x + this.width(feature) >= extent[0] &&
      y + this.height(feature) >= extent[1]
    );
  }

  shape(feature: number): FlatShape {
    const [x, y] = [this.minX(feature), this.minY(feature)];
    const end = this.words[RECORD_WORDS * feature + 7];
    let at = feature > 0 ? this.words[RECORD_WORDS * feature - 1] : 0;
    if (at === end) return { points: [x, y], lines: [], polygons: [] };
    const shapes = this.loadedShapes();
    const [stepX, stepY] = [this.width(feature) / FRACTIONS, this.height(feature) / FRACTIONS];
    const flat: FlatShape = { points: [], lines: [], polygons: [] };
    while (at < end) {
      const head = shapes[at++];
      const path: number[] = [];
      for (let left = head >>> 2; left > 0; left--)
        path.push(x + shapes[at++] * stepX, y + shapes[at++] * stepY);
      if ((head & 3) >= SHELL) path.push(path[0], path[1]);
      addPath(flat, path, head & 3);
    }
    return flat;
  }

  private loadedShapes(): Uint32Array {
    const { offset, count, shapeWords } = this.entry as BlockEntry;
    if (this.shapes.length < shapeWords) this.shapes = new Uint32Array(2 * shapeWords);
    if (!this.hasShapes) this.file.read(this.shapes, 4 * shapeWords, offset + 4 * RECORD_WORDS * count);
    this.hasShapes = true;
    return this.shapes;
  }
}

/** Whether paths with these heads need no words beside the record. */
export function isSinglePoint(pathCount: number, firstHead: number): boolean {
  return pathCount === 1 && firstHead === 4 + POINTS;
}
