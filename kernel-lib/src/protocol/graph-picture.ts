import {
  type Annotation,
  type Family,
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
  success: { colour: TONE_COLOURS.good, sign: "M0 0l3 3l5 -7" },
  failure: { colour: TONE_COLOURS.bad, dashes: "6 3", sign: "M1 -4l8 8M1 4l8 -8" },
  always: { colour: "#888" },
  disabled: { colour: "#8886", dashes: "3 5" },
};

const GLYPHS: Record<Family | "unknown", string> = {
  input: "M2 -3v-5h-9v16h9v-5M-2 0h11M6 -3l3 3l-3 3",
  output: "M-2 -3v-5h9v16h-9v-5M-9 0h11M-1 -3l3 3l-3 3",
  database: "M-7 -5a7 3 0 0 0 14 0a7 3 0 0 0 -14 0v10a7 3 0 0 0 14 0v-10M-7 0a7 3 0 0 0 14 0",
  file: "M-8 -6h6l2 3h8v9h-16z",
  service: "M-4 5a4 4 0 0 1 -1 -8a5 5 0 0 1 10 1a3.5 3.5 0 0 1 0 7z",
  fields: "M-8 -6h16v12h-16zM-3 -6v12M3 -6v12",
  rows: "M-7 -5h14M-7 0h10M-7 5h6",
  group: "M6 -5v-2h-12l7 7l-7 7h12v-2",
  join: "M2 0a5.5 5.5 0 1 0 -11 0a5.5 5.5 0 1 0 11 0M9 0a5.5 5.5 0 1 0 -11 0a5.5 5.5 0 1 0 11 0",
  filter: "M-8 -7h16l-6 7v7l-4 -2v-5z",
  script: "M-4 -5l-5 5l5 5M4 -5l5 5l-5 5M1 -7l-2 14",
  geometry: "M-7 -3l7 -5l8 4l-3 11l-10 -1z",
  pipeline: "M-9 -3h6v6h-6zM3 -8h6v6h-6zM3 2h6v6h-6zM-3 0l6 -5M-3 0l6 5",
  flow: "M-7 0h14M2 -5l5 5l-5 5",
  start: "M-5 -7l12 7l-12 7z",
  success: "M-7 0l5 5l9 -10",
  abort: "M-6 -6l12 12M-6 6l12 -12",
  unknown: "M-6 -6h12v12h-12z",
};

export function graphPicture(graph: PipelineGraph): GraphPicture {
  const { transforms, hops, notes } = spread(graph);
  const byName = new Map(transforms.map((transform) => [transform.name, transform]));
  const drawnHops = hops.flatMap((hop) => {
    const [from, to] = [byName.get(hop.from), byName.get(hop.to)];
    return from && to ? [{ hop, ...hopShapes(hop, from, to) }] : [];
  });
  return {
    box: boxAround({ transforms, hops, notes }),
    notes: notes.map(noteShape),
    hops: drawnHops,
    transforms: transforms.map((transform) => ({
      transform,
      centre: centreOf(transform),
      shapes: transformShapes(transform),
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

function transformShapes(transform: GraphTransform): Shape[] {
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
        d: GLYPHS[transform.family ?? "unknown"],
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
    // Two bars across each hop that starts side by side with others.
    ...(from.isParallel && hop.kind !== "disabled"
      ? [
          shape("path", {
            d: `M${length / 2 - 2} -5v10m4 0v-10`,
            stroke: "currentColor",
            "stroke-width": 1.5,
          }),
        ]
      : []),
  );
  return { centre, shapes: [shape("title", {}, hopSentence(hop)), line, ...labels] };
}
