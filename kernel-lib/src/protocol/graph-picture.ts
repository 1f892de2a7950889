import {
  type Annotation,
  type GraphHop,
  type GraphNote,
  type GraphTransform,
  type HopKind,
  hopSentence,
  type PipelineGraph,
  type Tone,
  transformSentence,
} from "./graph";
import {
  BADGE,
  type Box,
  boxAround,
  captionsOf,
  centreOf,
  depthOf,
  HALF,
  heightOf,
  LINE,
  noteBox,
  noteLines,
  type Point,
  spread,
  textWidth,
} from "./graph-layout";
import { type Shape, shape, shapeMarkup } from "./markup";

/** One description for the script-free SVG and for the widget. */
export interface GraphPicture {
  box: Box;
  notes: Shape[];
  hops: { hop: GraphHop; centre: Point; shapes: Shape[] }[];
  transforms: { transform: GraphTransform; centre: Point; shapes: Shape[] }[];
}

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
    box: boxAround({ transforms, hops, notes }),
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
    height: box.height,
    // As an image it has no page to take its colours from.
    style: "color:#222;background:#fff",
    "font-family": "sans-serif",
    fill: "currentColor",
  };
  const groups = [...hops, ...transforms].map(({ shapes }) => shape("g", {}, ...shapes));
  return shapeMarkup(shape("svg", attributes, ...notes, ...groups));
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
