const FULL_TURN = 2 * Math.PI;
export const QUARTER_TURN = FULL_TURN / 4;

/** Three points whose angle has a smaller sine than this are on a line. */
const STRAIGHT = 1e-9;
/** A step this close to one of the arc's own vertices would only repeat it. */
const SAME_ANGLE = 1e-9;

interface Circle {
  x: number;
  y: number;
  radius: number;
  /** 1 is anticlockwise. */
  direction: 1 | -1;
}

/**
 * A circular string as flat x,y pairs: its own vertices, and one at each multiple of `step` around an arc's
 * centre. So neighbours that share an arc get the same chords, and a step that divides a quarter turn
 * reaches the arc's extremes.
 */
export function chordsOf(coordinates: readonly number[], stride: number, step: number): number[] {
  const chords = coordinates.slice(0, 2);
  for (let i = 0; i + 2 * stride < coordinates.length; i += 2 * stride) {
    const circle = circleThrough(coordinates, i, i + stride, i + 2 * stride);
    for (let end = i + stride; end <= i + 2 * stride; end += stride) {
      if (circle) addSteps(chords, circle, coordinates[end], coordinates[end + 1], step);
      chords.push(coordinates[end], coordinates[end + 1]);
    }
  }
  return chords;
}

function circleThrough(values: readonly number[], start: number, middle: number, end: number): Circle | null {
  // Relative to the start, because squares of national grid coordinates lose the small differences.
  const [x, y] = [values[start], values[start + 1]];
  const [middleX, middleY] = [values[middle] - x, values[middle + 1] - y];
  const [endX, endY] = [values[end] - x, values[end + 1] - y];
  const middleSquare = middleX ** 2 + middleY ** 2;
  const endSquare = endX ** 2 + endY ** 2;
  const isWholeCircle = endSquare === 0;
  const cross = middleX * endY - middleY * endX;
  if (!isWholeCircle && Math.abs(cross) <= STRAIGHT * Math.sqrt(middleSquare * endSquare)) return null;
  const centreX = isWholeCircle ? middleX / 2 : (endY * middleSquare - middleY * endSquare) / (2 * cross);
  const centreY = isWholeCircle ? middleY / 2 : (middleX * endSquare - endX * middleSquare) / (2 * cross);
  const radius = Math.hypot(centreX, centreY);
  if (radius === 0 || !Number.isFinite(radius)) return null;
  return { x: x + centreX, y: y + centreY, radius, direction: cross < 0 ? -1 : 1 };
}

/** Adds the steps strictly between the last vertex of `chords` and the given one. */
function addSteps(chords: number[], circle: Circle, toX: number, toY: number, step: number): void {
  const { x, y, radius, direction } = circle;
  const from = direction * Math.atan2(chords[chords.length - 1] - y, chords[chords.length - 2] - x);
  let to = direction * Math.atan2(toY - y, toX - x);
  if (to < from - SAME_ANGLE) to += FULL_TURN;
  const stepsPerTurn = Math.round(FULL_TURN / step);
  for (let count = Math.ceil((from + SAME_ANGLE) / step); count * step < to - SAME_ANGLE; count++) {
    const angle = ((direction * count + 2 * stepsPerTurn) % stepsPerTurn) * step;
    chords.push(x + radius * Math.cos(angle), y + radius * Math.sin(angle));
  }
}
