// A field's way as a picture: a column of boxes for each file, with the tables and files between them.
import { shorten } from "../values/cell-text";
import type { Point } from "./graph-layout";
import { type Shape, shape, shapeMarkup } from "./markup";
import type { UseGraph, UseKind, UseStop } from "./uses";

const BOX = { width: 172, height: 40, gap: 14 };
const [COLUMN_GAP, GROUP_GAP, HEADING, PADDING, MARGIN] = [40, 14, 20, 14, 8];
const LONGEST_TEXT = 27;
/** More would be no help to the eye. The table has them all. */
export const MOST_STOPS = 80;

const COLOURS: Record<UseKind | "storage", string> = {
  reads: "#1f83d6",
  decides: "#777777",
  renames: "#1f83d6",
  makes: "#14a078",
  writes: "#c77700",
  unknown: "#d9436f",
  storage: "#7a5bc7",
};

/** It is empty if the field goes nowhere. */
export function usesSvg(graph: UseGraph, title: string): string {
  const stops = graph.stops.slice(0, MOST_STOPS);
  const links = graph.links.filter(({ from, to }) => Math.max(from, to) < stops.length);
  if (stops.length === 0) return "";
  const groupOf = (at: number): string => (stops[at].storage ? `${at}` : `/${stops[at].file}`);
  const groups = new Map<string, number[]>();
  const ranks = depths(
    [...stops.keys()],
    links.map(({ from, to }) => [from, to]),
  );
  for (const at of [...stops.keys()].sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0)))
    groups.set(groupOf(at), [...(groups.get(groupOf(at)) ?? []), at]);
  const columns = depths(
    [...groups.keys()],
    links.map(({ from, to }) => [groupOf(from), groupOf(to)]),
  );

  const bottoms: number[] = [];
  const corners: Point[] = [];
  const frames = [...groups].flatMap(([key, members]) => {
    const column = columns.get(key) ?? 0;
    const [x, y] = [MARGIN + column * (BOX.width + 2 * PADDING + COLUMN_GAP), bottoms[column] ?? MARGIN];
    const height = HEADING + members.length * (BOX.height + BOX.gap) - BOX.gap / 2;
    members.forEach(
      (at, row) => (corners[at] = { x: x + PADDING, y: y + HEADING + row * (BOX.height + BOX.gap) }),
    );
    bottoms[column] = y + height + GROUP_GAP;
    const { file, storage } = stops[members[0]];
    if (storage) return [];
    return [
      shape("rect", { x, y, width: BOX.width + 2 * PADDING, height, rx: 6, fill: "#88888814" }),
      shape(
        "text",
        { x: x + PADDING, y: y + 14, "fill-opacity": 0.7 },
        shape("title", {}, file),
        lastPart(file),
      ),
    ];
  });
  const width = 2 * MARGIN + bottoms.length * (BOX.width + 2 * PADDING + COLUMN_GAP) - COLUMN_GAP;
  const height = Math.max(...bottoms.filter(Boolean));
  const attributes = {
    xmlns: "http://www.w3.org/2000/svg",
    role: "img",
    "aria-label": title,
    viewBox: `0 0 ${width} ${height}`,
    width,
    height,
    // As an image it has no page to take its colours from.
    style: "color:#222;background:#fff",
    "font-family": "sans-serif",
    "font-size": 11,
    fill: "currentColor",
  };
  const arrows = links.map(({ from, to, isCertain }) => arrow(corners[from], corners[to], isCertain));
  return shapeMarkup(
    shape("svg", attributes, ...frames, ...arrows, ...stops.map((stop, at) => box(stop, corners[at]))),
  );
}

/** How many links lead up to each. A link that closes a circle does not count. */
function depths<Key>(keys: readonly Key[], links: readonly Key[][]): Map<Key, number> {
  const [seen, order] = [new Set<Key>(), [] as Key[]];
  const visit = (key: Key): void => {
    if (seen.has(key)) return;
    seen.add(key);
    for (const [from, to] of links) if (from === key) visit(to);
    order.unshift(key);
  };
  keys.forEach(visit);
  const found = new Map<Key, number>();
  for (const key of order)
    found.set(
      key,
      Math.max(0, ...links.flatMap(([from, to]) => (to === key ? (found.get(from) ?? -1) + 1 : []))),
    );
  return found;
}

function lastPart(path: string): string {
  return shorten(path.replace(/^.*[\\/](?=.)/, ""), LONGEST_TEXT);
}

function box({ name, storage, fields, use }: UseStop, { x, y }: Point): Shape {
  const colour = COLOURS[use ?? "storage"];
  const caption = `${storage ?? use}: ${fields.join(", ")}`;
  const look = {
    fill: `${colour}22`,
    stroke: colour,
    ...(use === "unknown" && { "stroke-dasharray": "4 2" }),
  };
  const size = { width: BOX.width, height: BOX.height, rx: storage ? 16 : 4 };
  return shape(
    "g",
    { transform: `translate(${x} ${y})` },
    shape("title", {}, `${name} · ${caption}`),
    shape("rect", { ...size, fill: "#fff" }),
    shape("rect", { ...size, ...look }),
    shape(
      "text",
      { x: 9, y: 16, "font-weight": "bold" },
      storage === "file" ? lastPart(name) : shorten(name || "The script", LONGEST_TEXT - 3),
    ),
    shape("text", { x: 9, y: 31 }, shorten(caption, LONGEST_TEXT)),
  );
}

function arrow(from: Point, to: Point, isCertain: boolean): Shape {
  const [y1, y2] = [from.y + BOX.height / 2, to.y + BOX.height / 2];
  const right = from.x + BOX.width;
  let [line, head] = [
    `M${right} ${y1}C${right + 40} ${y1} ${to.x - 40} ${y2} ${to.x} ${y2}`,
    "m-6 -4l6 4l-6 4",
  ];
  if (from.x === to.x && to.y - from.y === BOX.height + BOX.gap)
    [line, head] = [`M${from.x + BOX.width / 2} ${from.y + BOX.height}V${to.y}`, "m-4 -6l4 6l4 -6"];
  else if (from.x === to.x) line = `M${from.x} ${y1}C${from.x - 18} ${y1} ${to.x - 18} ${y2} ${to.x} ${y2}`;
  else if (from.x > to.x) {
    const end = to.x + BOX.width;
    [line, head] = [
      `M${from.x} ${y1 + 8}C${from.x - 40} ${y1 + 8} ${end + 40} ${y2 + 8} ${end} ${y2 + 8}`,
      "m6 -4l-6 4l6 4",
    ];
  }
  return shape("path", {
    d: line + head,
    fill: "none",
    stroke: "#888",
    "stroke-width": 1.5,
    ...(!isCertain && { "stroke-dasharray": "3 3" }),
  });
}
