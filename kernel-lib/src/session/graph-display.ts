import { basename } from "node:path";
import { configureCopy, isWriter } from "../engine/configure";
import { Topology } from "../engine/topology";
import { Refusal } from "../errors";
import type { Hop } from "../pipeline/definition";
import type { LoadedPipeline } from "../pipeline/load";
import { escapeHtml, inertBlock } from "../protocol/markup";
import { printable } from "../protocol/plain-text";
import type { MimeBundle } from "../protocol/result";
import { registry } from "../transforms/registry";

const BOX = 16;
const MARGIN = { x: 80, y: 50 };
const HOP_STYLES = {
  main: 'stroke="currentColor"',
  target: 'stroke="#14a078"',
  error: 'stroke="#d9436f" stroke-dasharray="6 3"',
  info: 'stroke="#1f83d6" stroke-dasharray="2 3"',
  disabled: 'stroke="currentColor" stroke-dasharray="1 4" opacity=".5"',
};

interface Node {
  name: string;
  /** Its type, and what to know before running it. */
  caption: string;
  x: number;
  y: number;
}

/** The graph as it is laid out in Hop: a script-free picture, and a list. */
export function graphBundle(pipeline: LoadedPipeline): MimeBundle {
  const topology = new Topology(pipeline, registry);
  const nodes = new Map(pipeline.graph.order.map((name) => [name, nodeOf(topology, name)]));
  const hops = pipeline.definition.hops.map((hop) => ({ ...hop, kind: hopKind(topology, hop) }));
  const title = basename(pipeline.source.file);
  const lines = [...nodes.values()].map(({ name, caption }) => {
    const next = hops
      .filter(({ from }) => from === name)
      .map(({ to, kind }) => (kind === "main" ? to : `${to} [${kind}]`));
    return `  ${name} (${caption})${next.length > 0 ? ` → ${next.join(", ")}` : ""}`;
  });
  const text = { "text/plain": [title, ...lines].map(printable).join("\n") };
  if (nodes.size === 0) return text;

  const [xs, ys] = [[...nodes.values()].map(({ x }) => x), [...nodes.values()].map(({ y }) => y)];
  const [left, top] = [Math.min(...xs) - MARGIN.x, Math.min(...ys) - MARGIN.y / 2];
  const [width, height] = [Math.max(...xs) + MARGIN.x - left, Math.max(...ys) + MARGIN.y - top];
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="${escapeHtml(title)}" viewBox="${left} ${top} ${width} ${height}" ` +
    `width="${width}" style="max-width:100%" font-size="12" text-anchor="middle" fill="currentColor">` +
    hops.map(({ from, to, kind }) => arrow(nodes.get(from) as Node, nodes.get(to) as Node, kind)).join("") +
    `${[...nodes.values()].map(box).join("")}</svg>`;
  return { "text/html": inertBlock(`<p><b>${escapeHtml(title)}</b></p>${svg}`), ...text };
}

function nodeOf(topology: Topology, name: string): Node {
  const { type, settings } = topology.pipeline.graph.get(name);
  let remark = "";
  try {
    if (isWriter(configureCopy(topology, name, 0))) remark = ", writes";
  } catch (error) {
    if (error instanceof Refusal) remark = ", not supported";
  }
  return {
    name,
    caption: type + remark,
    x: settings.integer("GUI/xloc", 0),
    y: settings.integer("GUI/yloc", 0),
  };
}

function hopKind(topology: Topology, { from, to, enabled }: Hop): keyof typeof HOP_STYLES {
  if (!enabled) return "disabled";
  const kind = topology.hopKind(from, to);
  return kind === "ERROR"
    ? "error"
    : kind === "TARGET"
      ? "target"
      : topology.isInfoHop(from, to)
        ? "info"
        : "main";
}

function arrow(from: Node, to: Node, kind: keyof typeof HOP_STYLES): string {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.round(Math.hypot(dx, dy));
  const angle = ((Math.atan2(dy, dx) * 180) / Math.PI).toFixed(1);
  const [start, middle, end] = [BOX + 4, length / 2, length - BOX - 4];
  return (
    `<g transform="translate(${from.x} ${from.y}) rotate(${angle})" ${HOP_STYLES[kind]} fill="none"><title>${kind} hop</title>` +
    `<path d="M${start} 0H${end}"/><path stroke-dasharray="none" d="M${middle - 4} -4l6 4l-6 4"/></g>`
  );
}

function box({ name, caption, x, y }: Node): string {
  return (
    `<g transform="translate(${x} ${y})"><rect x="${-BOX}" y="${-BOX}" width="${2 * BOX}" height="${2 * BOX}" rx="6" ` +
    `fill="#1f83d6" fill-opacity=".15" stroke="#1f83d6"/><text y="${BOX + 14}">${escapeHtml(name)}</text>` +
    `<text y="${BOX + 26}" font-size="10" opacity=".7">${escapeHtml(caption)}</text></g>`
  );
}
