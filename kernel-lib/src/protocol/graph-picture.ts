import { shorten } from "../values/cell-text";
import {
  type Annotation,
  type GraphHop,
  type GraphNote,
  type GraphTransform,
  type HopKind,
  hopSentence,
  marksOf,
  type PipelineGraph,
  type Tone,
  transformSentence,
} from "./graph";
import { escapeHtml } from "./markup";

/** An SVG element. Its colours suit any background; the widget's style sheet overrides them by class. */
export interface Shape {
  tag: string;
  attributes: Record<string, string | number>;
  children: (Shape | string)[];
}

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

/** One description for the script-free SVG and for the widget. */
export interface GraphPicture {
  box: Box;
  notes: Shape[];
  hops: { hop: GraphHop; centre: Point; shapes: Shape[] }[];
  transforms: { transform: GraphTransform; centre: Point; shapes: Shape[] }[];
}

/** Half of Hop's icon. */
const HALF = 16;
const LINE = 14;
const BADGE = 17;
const MARGIN = 20;
const ROOM: Point = { x: 128, y: 96 };
const MOST_STRETCH = 1.5;
const LONGEST_NAME = 40;
const LONGEST_TYPE = 22;

const TONE_COLOURS: Record<Tone, string> = {
  neutral: "#1f83d6",
  good: "#14a078",
  warning: "#c77700",
  bad: "#d9436f",
};

/** Each kind has a line or a sign of its own, so that colour is never all that tells them apart. */
const HOP_LOOKS: Record<HopKind, { colour: string; dashes?: string; sign?: string }> = {
  main: { colour: "#888" },
  target: { colour: TONE_COLOURS.good, sign: "M0 0l4 -4l4 4l-4 4z" },
  error: { colour: TONE_COLOURS.bad, dashes: "6 3", sign: "M1 -4l8 8M1 4l8 -8" },
  info: { colour: TONE_COLOURS.neutral, dashes: "1 4", sign: "M0 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0" },
  disabled: { colour: "#8886", dashes: "3 5" },
};

const GLYPHS = {
  source: "M-7 -5a7 3 0 0 0 14 0a7 3 0 0 0 -14 0v10a7 3 0 0 0 14 0v-10M-7 0a7 3 0 0 0 14 0",
  step: "M-7 -5h14M-7 0h14M-7 5h14",
  split: "M-8 0h6l5 -6h5M-2 0l5 6h5",
  merge: "M8 0h-6l-5 -6h-5M2 0l-5 6h-5",
  writer: "M-7 7l1 -4l9 -10l4 4l-10 9zM1 -5l4 4",
  obstacle: "M0 -7v9M0 6v1",
};

export function graphPicture(graph: PipelineGraph): GraphPicture {
  const { transforms, hops, notes } = spread(graph);
  const byName = new Map(transforms.map((transform) => [transform.name, transform]));
  const drawnHops = hops.flatMap((hop) => {
    const [from, to] = [byName.get(hop.from), byName.get(hop.to)];
    return from && to ? [{ hop, ...hopShapes(hop, from, to) }] : [];
  });
  const enabled = hops.filter(({ kind }) => kind !== "disabled");
  return {
    box: around([...transforms.map(transformBox), ...notes.map(noteBox)]),
    notes: notes.map(noteShape),
    hops: drawnHops,
    transforms: transforms.map((transform) => ({
      transform,
      centre: centreOf(transform),
      shapes: transformShapes(transform, glyphOf(transform, enabled)),
    })),
  };
}

/** The graph as a picture without scripts or styles. It is empty for a graph with nothing in it. */
export function graphSvg(graph: PipelineGraph, title: string): string {
  if (graph.transforms.length + graph.notes.length === 0) return "";
  const { box, notes, hops, transforms } = graphPicture(graph);
  const attributes = {
    xmlns: "http://www.w3.org/2000/svg",
    role: "img",
    "aria-label": title,
    viewBox: `${box.x} ${box.y} ${box.width} ${box.height}`,
    width: box.width,
    style: "max-width:100%",
    "font-family": "sans-serif",
    fill: "currentColor",
  };
  const groups = [...hops, ...transforms].map(({ shapes }) => shape("g", {}, ...shapes));
  return markup(shape("svg", attributes, ...notes, ...groups));
}

/** A short hop of one kind, for a legend. It runs from 0 to `length` along the x axis. */
export function hopLine(kind: HopKind, length: number): Shape {
  const { colour, dashes, sign } = HOP_LOOKS[kind];
  return shape(
    "g",
    {
      class: `hop-Graph-line hop-mod-${kind}`,
      stroke: colour,
      fill: "none",
      "stroke-width": 1.5,
      "stroke-linecap": "round",
    },
    shape("path", { d: `M${sign ? 9 : 0} 0H${length}`, ...(dashes && { "stroke-dasharray": dashes }) }),
    shape("path", { d: `M${length - 6} -4l6 4l-6 4${sign ?? ""}` }),
  );
}

/** Hop's layout, stretched evenly where it leaves no room for counts and badges, which Hop does not draw. */
function spread({ transforms, hops, notes }: PipelineGraph): PipelineGraph {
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
  return { transforms: transforms.map(moved), hops, notes: notes.map(moved) };
}

function shape(tag: string, attributes: Shape["attributes"], ...children: Shape["children"]): Shape {
  return { tag, attributes, children };
}

function markup(part: Shape | string): string {
  if (typeof part === "string") return escapeHtml(part);
  // In JupyterLab, classes would catch the widget's style sheet.
  const attributes = Object.entries(part.attributes)
    .filter(([name]) => name !== "class")
    .map(([name, value]) => ` ${name}="${escapeHtml(String(value))}"`);
  return `<${part.tag}${attributes.join("")}>${part.children.map(markup).join("")}</${part.tag}>`;
}

/** An estimate, since the kernel has no fonts. */
function textWidth(text: string, size: number): number {
  const wide = text.match(/[A-Z\u2e80-\uffff]/g) ?? [];
  const extra = wide.reduce((sum, character) => sum + (character > "Z" ? 0.45 : 0.14), 0);
  return Math.ceil((text.length * 0.55 + extra) * size);
}

function centreOf({ x, y }: GraphTransform): Point {
  return { x: x + HALF, y: y + HALF };
}

function captionsOf(transform: GraphTransform): [name: string, type: string, marks: string] {
  const { name, type } = transform;
  return [shorten(name, LONGEST_NAME), shorten(type, LONGEST_TYPE), marksOf(transform).join(", ")];
}

/** How far its captions reach below its centre. */
function depthOf(transform: GraphTransform): number {
  return HALF + 4 + (LINE - 1) * (marksOf(transform).length > 0 ? 3 : 2);
}

/** How far its badges reach above its centre. */
function heightOf({ annotations = [] }: GraphTransform): number {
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

function noteLines({ text }: GraphNote): string[] {
  return text.trimEnd().split(/\r\n?|\n/);
}

/** As in Hop, a note grows to hold its text. */
function noteBox(note: GraphNote): Box {
  const lines = noteLines(note);
  const width = lines.reduce((widest, line) => Math.max(widest, textWidth(line, 11) + 12), note.width);
  return { x: note.x, y: note.y, width, height: Math.max(note.height, lines.length * LINE + 10) };
}

function around(boxes: Box[]): Box {
  if (boxes.length === 0) return { x: 0, y: 0, width: 2 * MARGIN, height: 2 * MARGIN };
  const least = (of: (box: Box) => number): number =>
    boxes.reduce((low, box) => Math.min(low, of(box)), Infinity);
  const [x, y] = [Math.floor(least((box) => box.x)) - MARGIN, least((box) => box.y) - MARGIN];
  const [right, bottom] = [-least((box) => -box.x - box.width), -least((box) => -box.y - box.height)];
  return { x, y, width: Math.ceil(right) + MARGIN - x, height: bottom + MARGIN - y };
}

function noteShape(note: GraphNote): Shape {
  const { x, y, width, height } = noteBox(note);
  const lines = noteLines(note).map((line, index) =>
    shape("text", { x: 6, y: LINE * (index + 1) + 1, "xml:space": "preserve" }, line),
  );
  return shape(
    "g",
    { class: "hop-Graph-note", transform: `translate(${x} ${y})`, "font-size": 11 },
    shape("rect", { width, height, rx: 3, fill: "#8881", stroke: "#8884" }),
    ...lines,
  );
}

function glyphOf({ name, writes, obstacle }: GraphTransform, hops: GraphHop[]): keyof typeof GLYPHS {
  if (writes) return "writer";
  if (obstacle) return "obstacle";
  const inputs = hops.filter(({ to }) => to === name).length;
  if (inputs !== 1) return inputs === 0 ? "source" : "merge";
  return hops.some(({ from, kind }) => from === name && kind === "target") ? "split" : "step";
}

function transformShapes(transform: GraphTransform, glyph: keyof typeof GLYPHS): Shape[] {
  const { x, y } = centreOf(transform);
  const { writes, obstacle, annotations = [] } = transform;
  const tone: Tone = writes ? "warning" : obstacle ? "bad" : "neutral";
  const [name, type, marks] = captionsOf(transform);
  const square = (half: number): Shape["attributes"] => ({
    x: -half,
    y: -half,
    width: 2 * half,
    height: 2 * half,
  });
  const caption = (line: number, kind: string, attributes: Shape["attributes"], text: string): Shape =>
    shape("text", { class: `hop-Graph-${kind}`, y: HALF + 2 + (LINE - 1) * line, ...attributes }, text);
  const colour = TONE_COLOURS[tone];
  return [
    shape("title", {}, transformSentence(transform)),
    shape(
      "g",
      {
        class: `hop-mod-${tone}`,
        transform: `translate(${x} ${y})`,
        "text-anchor": "middle",
        "font-size": 10,
      },
      shape("rect", { class: "hop-Graph-halo", ...square(HALF + 4), rx: 9, fill: "none" }),
      shape("rect", {
        class: "hop-Graph-box",
        ...square(HALF),
        rx: 6,
        fill: `${colour}22`,
        stroke: colour,
        ...(obstacle && { "stroke-dasharray": "4 2" }),
      }),
      shape("path", {
        class: "hop-Graph-glyph",
        d: GLYPHS[glyph],
        fill: "none",
        stroke: colour,
        "stroke-width": 1.5,
        "stroke-linecap": "round",
        "stroke-linejoin": "round",
      }),
      caption(1, "name", { "font-size": 12 }, name),
      caption(2, "type", { "fill-opacity": 0.7 }, type),
      ...(marks ? [caption(3, "marks", { fill: colour }, marks)] : []),
      ...annotations.map((annotation, index) => badge(annotation, -HALF - BADGE * (index + 1))),
    ),
  ];
}

function badge({ label, tone = "neutral" }: Annotation, top: number): Shape {
  const width = textWidth(label, 10) + 10;
  const colour = TONE_COLOURS[tone];
  return shape(
    "g",
    { class: `hop-Graph-badge hop-mod-${tone}` },
    shape("rect", { x: -width / 2, y: top, width, height: 14, rx: 7, fill: `${colour}22`, stroke: colour }),
    shape("text", { y: top + 10.5 }, label),
  );
}

function hopShapes(
  hop: GraphHop,
  from: GraphTransform,
  to: GraphTransform,
): { centre: Point; shapes: Shape[] } {
  const [a, b] = [centreOf(from), centreOf(to)];
  const distance = Math.hypot(b.x - a.x, b.y - a.y) || 1;
  const [dx, dy] = [(b.x - a.x) / distance, (b.y - a.y) / distance];
  const clearOfBox = (HALF + 5) / Math.max(Math.abs(dx), Math.abs(dy), 0.5);
  // A steep hop would strike through the captions below a transform, or the badges above it.
  const clearOfText = (transform: GraphTransform, down: number): number =>
    Math.abs(dx) > 0.72
      ? clearOfBox
      : Math.max(
          clearOfBox,
          (down > 0 ? depthOf(transform) + 2 : heightOf(transform) + 3) / (Math.abs(dy) || 1),
        );
  let [head, tail] = [clearOfText(from, dy), clearOfText(to, -dy)];
  if (distance - head - tail < 16) [head, tail] = [clearOfBox, clearOfBox];
  const length = Math.max(8, Math.round(distance - head - tail));
  const along = (offset: number): Point => ({
    x: Math.round(a.x + dx * offset),
    y: Math.round(a.y + dy * offset),
  });
  const [start, centre] = [along(head), along(head + length / 2)];
  const angle = ((Math.atan2(dy, dx) * 180) / Math.PI).toFixed(1);

  const annotations = hop.annotations ?? [];
  const isLevel = Math.abs(dy) < 0.2;
  const isSteep = Math.abs(dy) > 0.85;
  const side = isLevel ? 0 : isSteep || dx * dy > 0 ? 1 : -1;
  const labels = annotations.map(({ label, tone }, index) =>
    shape(
      "text",
      {
        class: `hop-Graph-label${tone ? ` hop-mod-${tone}` : ""}`,
        x: centre.x + side * (isSteep ? 8 : 3),
        y: centre.y + (isSteep ? 4 + 12 * index : -8 - 12 * index),
        "font-size": 11,
        "text-anchor": ["end", "middle", "start"][side + 1],
        ...(tone && { fill: TONE_COLOURS[tone] }),
      },
      label,
    ),
  );
  const line = shape(
    "g",
    { transform: `translate(${start.x} ${start.y}) rotate(${angle})` },
    shape("rect", {
      class: "hop-Graph-halo",
      x: -2,
      y: -7,
      width: length + 4,
      height: 14,
      rx: 7,
      fill: "none",
    }),
    hopLine(hop.kind, length),
  );
  return { centre, shapes: [shape("title", {}, hopSentence(hop)), line, ...labels] };
}
