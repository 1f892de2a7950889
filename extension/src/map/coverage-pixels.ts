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
  { columns, rows, cells, classes }: Cells,
  colours: number[][],
  dotSize: number,
): Uint8ClampedArray<ArrayBuffer> {
  const last = colours.length - 1;
  const alphas = new Uint8Array(cells.length);
  const shown = classes?.slice() ?? null;
  let densest = 1;
  for (let cell = 0; cell < cells.length; cell++) {
    alphas[cell] = 17 * (cells[cell] >> 4);
    densest = Math.max(densest, cells[cell] & 15);
  }

  const disc = discOf(dotSize);
  // Dots that nearly cover each other are drawn once, so that a crowd costs no more than the screen.
  const spacing = Math.max(1, Math.floor(dotSize / 3));
  const drawn = new Uint8Array(columns);
  for (let y = 0; y < rows; y++) {
    if (y % spacing === 0) drawn.fill(0);
    for (let x = 0; x < columns; x++) {
      const level = cells[y * columns + x] & 15;
      const slot = x - (x % spacing);
      if (level <= drawn[slot]) continue;
      drawn[slot] = level;
      const alpha = densest === 1 ? 230 : LONE_ALPHA + ((255 - LONE_ALPHA) * (level - 1)) / (densest - 1);
      for (let i = 0; i < disc.length; i += 3) {
        const column = x + disc[i];
        const row = y + disc[i + 1];
        if (column < 0 || column >= columns || row < 0 || row >= rows) continue;
        const cell = row * columns + column;
        const own = (alpha * disc[i + 2]) >> 8;
        if (own <= alphas[cell]) continue;
        alphas[cell] = own;
        if (shown && classes && (cells[cell] & 15) === 0) shown[cell] = classes[y * columns + x];
      }
    }
  }

  const pixels = new Uint8ClampedArray(4 * cells.length);
  for (let cell = 0; cell < cells.length; cell++) {
    if (alphas[cell] === 0) continue;
    const colour = colours[shown ? Math.min(last, shown[cell]) : last];
    pixels[4 * cell] = colour[0];
    pixels[4 * cell + 1] = colour[1];
    pixels[4 * cell + 2] = colour[2];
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
