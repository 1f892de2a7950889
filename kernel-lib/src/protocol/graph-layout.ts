/** Where the parts of a graph lie in its picture, and how much room they take. */
import { shorten } from "../values/cell-text";
import { type GraphNote, type GraphTransform, marksOf, type PipelineGraph } from "./graph";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** Half of Hop's icon. */
export const HALF = 16;
export const LINE = 14;
export const BADGE = 17;
const MARGIN = 10;
const ROOM: Point = { x: 128, y: 96 };
/** Under a transform's captions, for a hop that leads down. */
const HOP_ROOM = 17;
const MOST_STRETCH = 1.5;
const LONGEST_NAME = 40;
const LONGEST_TYPE = 24;

/** Hop's layout, stretched evenly where it leaves no room for counts and badges, which Hop does not draw. */
export function spread({ transforms, hops, notes }: PipelineGraph): PipelineGraph {
  const stretch = (along: keyof Point, across: keyof Point): number => {
    let least = ROOM[along];
    for (const a of transforms) {
      for (const b of transforms) {
        const gap = b[along] - a[along];
        if (gap > 2 * HALF && Math.abs(b[across] - a[across]) < 2 * HALF) least = Math.min(least, gap);
      }
    }
    return Math.min(MOST_STRETCH, ROOM[along] / least);
  };
  const [wider, taller] = [stretch("x", "y"), stretch("y", "x")];
  const moved = <Part extends Point>(part: Part): Part => ({
    ...part,
    x: Math.round(part.x * wider),
    y: Math.round(part.y * taller),
  });
  return squeezed({ transforms: transforms.map(moved), hops, notes: notes.map(moved) });
}

/** Without the empty bands that run across all of it, since height is what a screen lacks. */
function squeezed({ transforms, hops, notes }: PipelineGraph): PipelineGraph {
  const bands = [
    // Room for one badge, so that nothing moves when a badge appears.
    ...transforms.map((transform) => ({
      y: transform.y - BADGE,
      end: transform.y + HALF + depthOf(transform) + HOP_ROOM,
    })),
    ...notes.map(noteBox).map(({ y, height }) => ({ y, end: y + height + 4 })),
  ].sort((a, b) => a.y - b.y);
  const gaps: { y: number; height: number }[] = [];
  let reached = bands[0]?.end ?? 0;
  for (const { y, end } of bands) {
    if (y > reached) gaps.push({ y, height: y - reached });
    reached = Math.max(reached, end);
  }
  const raised = <Part extends Point>(part: Part): Part => ({
    ...part,
    y: gaps.reduce((y, gap) => (gap.y <= part.y ? y - gap.height : y), part.y),
  });
  return { transforms: transforms.map(raised), hops, notes: notes.map(raised) };
}

/** An estimate, since the kernel has no fonts. */
export function textWidth(text: string, size: number): number {
  const wide = text.match(/[A-Z\u2e80-\uffff]/g) ?? [];
  const extra = wide.reduce((sum, character) => sum + (character > "Z" ? 0.45 : 0.14), 0);
  return Math.ceil((text.length * 0.55 + extra) * size);
}

export function centreOf({ x, y }: GraphTransform): Point {
  return { x: x + HALF, y: y + HALF };
}

export function captionsOf(transform: GraphTransform): [name: string, type: string, marks: string] {
  const { name, type, label = type } = transform;
  return [shorten(name, LONGEST_NAME), shorten(label, LONGEST_TYPE), marksOf(transform).join(", ")];
}

/** How far its captions reach below its centre. */
export function depthOf(transform: GraphTransform): number {
  return HALF + 4 + (LINE - 1) * (marksOf(transform).length > 0 ? 3 : 2);
}

/** How far its badges reach above its centre. */
export function heightOf({ annotations = [] }: GraphTransform): number {
  return HALF + BADGE * annotations.length;
}

function transformBox(transform: GraphTransform): Box {
  const { x, y } = centreOf(transform);
  const texts = [...captionsOf(transform), ...(transform.annotations ?? []).map(({ label }) => label)];
  // Room for one badge, so that the picture does not jump when one appears.
  const width = Math.max(6 * HALF, ...texts.map((text) => textWidth(text, 12)));
  const above = Math.max(HALF + BADGE, heightOf(transform));
  return { x: x - width / 2, y: y - above, width, height: above + depthOf(transform) };
}

export function noteLines({ text }: GraphNote): string[] {
  return text.trimEnd().split(/\r\n?|\n/);
}

/** As in Hop, a note grows to hold its text. */
export function noteBox(note: GraphNote): Box {
  const lines = noteLines(note);
  const width = lines.reduce((widest, line) => Math.max(widest, textWidth(line, 11) + 12), note.width);
  return { x: note.x, y: note.y, width, height: Math.max(note.height, lines.length * LINE + 10) };
}

export function boxAround({ transforms, notes }: PipelineGraph): Box {
  const boxes = [...transforms.map(transformBox), ...notes.map(noteBox)];
  if (boxes.length === 0) return { x: 0, y: 0, width: 2 * MARGIN, height: 2 * MARGIN };
  const least = (of: (box: Box) => number): number =>
    boxes.reduce((low, box) => Math.min(low, of(box)), Infinity);
  const [x, y] = [Math.floor(least((box) => box.x)) - MARGIN, least((box) => box.y) - MARGIN];
  const [right, bottom] = [-least((box) => -box.x - box.width), -least((box) => -box.y - box.height)];
  return { x, y, width: Math.ceil(right) + MARGIN - x, height: bottom + MARGIN - y };
}
