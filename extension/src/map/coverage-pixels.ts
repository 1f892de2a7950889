/** The planes of a `Coverage`. */
export interface Cells {
  columns: number;
  rows: number;
  cells: Uint8Array;
  classes: Uint8Array | null;
}

/** One feature is plain to see, and more of them deepen the colour. */
const LONE_ALPHA = 150;

/** RGBA for each cell. `colours` are RGB by class, the last also for no class; `dotSize` is in cells. */
export function coveragePixels(
  coverage: Cells,
  colours: number[][],
  dotSize: number,
): Uint8ClampedArray<ArrayBuffer> {
  const { cells, classes } = coverage;
  const painted = { alphas: new Uint8Array(cells.length), classes: classes?.slice() ?? null };
  const densest = paintInk(cells, painted.alphas);
  const disc = discOf(dotSize);
  const stamps = Array.from({ length: 16 }, (_, level) => {
    const alpha = densest === 1 ? 230 : LONE_ALPHA + ((255 - LONE_ALPHA) * (level - 1)) / (densest - 1);
    return disc.map((value, i) => (i % 3 === 2 ? (alpha * value) >> 8 : value));
  });
  // Dots that nearly cover each other are drawn once, so that a crowd costs no more than the screen.
  const spacing = Math.max(1, Math.floor(dotSize / 3));
  const drawn = new Uint8Array(coverage.columns);
  for (let y = 0; y < coverage.rows; y++) {
    if (y % spacing === 0) drawn.fill(0);
    paintDots(coverage, y, stamps, spacing, drawn, painted);
  }
  return coloured(painted, colours);
}

interface Painted {
  readonly alphas: Uint8Array;
  readonly classes: Uint8Array | null;
}

/** Gives the highest level of dots. */
function paintInk(cells: Uint8Array, alphas: Uint8Array): number {
  let densest = 1;
  for (let cell = 0; cell < cells.length; cell++) {
    const value = cells[cell];
    if (value > 15) alphas[cell] = 17 * (value >> 4);
    if ((value & 15) > densest) densest = value & 15;
  }
  return densest;
}

/** Of one row. `drawn` has the highest level so far at each multiple of `spacing`. */
function paintDots(
  { columns, rows, cells, classes }: Cells,
  y: number,
  stamps: Int32Array[],
  spacing: number,
  drawn: Uint8Array,
  { alphas, classes: shown }: Painted,
): void {
  for (let x = 0; x < columns; x++) {
    const level = cells[y * columns + x] & 15;
    if (level === 0 || level <= drawn[x - (x % spacing)]) continue;
    drawn[x - (x % spacing)] = level;
    const stamp = stamps[level];
    for (let i = 0; i < stamp.length; i += 3) {
      const column = x + stamp[i];
      const row = y + stamp[i + 1];
      const cell = row * columns + column;
      if (column < 0 || column >= columns || row < 0 || row >= rows || stamp[i + 2] <= alphas[cell]) continue;
      alphas[cell] = stamp[i + 2];
      if (shown && classes && (cells[cell] & 15) === 0) shown[cell] = classes[y * columns + x];
    }
  }
}

function coloured({ alphas, classes }: Painted, colours: number[][]): Uint8ClampedArray<ArrayBuffer> {
  const last = colours.length - 1;
  const palette = new Uint32Array(Uint8Array.from(colours.flatMap((rgb) => [...rgb.slice(0, 3), 0])).buffer);
  const pixels = new Uint8ClampedArray(4 * alphas.length);
  const words = new Uint32Array(pixels.buffer);
  for (let cell = 0; cell < alphas.length; cell++) {
    if (alphas[cell] === 0) continue;
    words[cell] = palette[classes ? Math.min(last, classes[cell]) : last];
    pixels[4 * cell + 3] = alphas[cell];
  }
  return pixels;
}

/** For each cell of a disc: x, y, and how much of it is covered, of 256. */
function discOf(diameter: number): Int32Array {
  const reach = Math.ceil(diameter / 2);
  const disc: number[] = [];
  for (let y = -reach; y <= reach; y++) {
    for (let x = -reach; x <= reach; x++) {
      const cover = Math.min(1, diameter / 2 + 0.5 - Math.hypot(x, y));
      if (cover > 0.1) disc.push(x, y, 256 * cover);
    }
  }
  return Int32Array.from(disc);
}
