import { messageOf, Refusal } from "../errors";
import { type Hop, type PipelineDefinition, readDefinition } from "../pipeline/definition";
import { Graph } from "../pipeline/graph";
import { secretMask } from "../pipeline/secret-text";
import { findSecrets } from "../pipeline/secrets";
import { parseXml, type XmlElement } from "../pipeline/xml";
import { type GraphTransform, hopKey, type HopKind, NEEDS_HOP, type PipelineGraph } from "../protocol/graph";
import { configureCopy, isWriter, transformContext } from "./configure";
import type { Presentation } from "./presentation";
import { namedPorts, type Registry, type Topology } from "./topology";

const SPACING = { x: 160, y: 96 };

/** The graph of a loaded pipeline, upstream first, with its writers and what we cannot run. It holds no secret. */
export function describeGraph(topology: Topology): PipelineGraph {
  const { pipeline, registry } = topology;
  const { values, allValues } = findSecrets(pipeline, registry);
  const mask = secretMask(values);
  const transforms = pipeline.graph.order.map((name) => pipeline.graph.get(name));
  const graph = drawnGraph(
    pipeline.root,
    { ...pipeline.definition, transforms },
    registry,
    secretMask(allValues),
  );
  return {
    ...graph,
    transforms: graph.transforms.map((transform) => ({
      ...transform,
      ...marks(topology, transform.name, mask),
    })),
  };
}

/**
 * The graph of a pipeline's XML alone, as an execution record has it. Nothing is marked, since that takes
 * the variables. Without a registry, the settings' tags tell what the hops are for.
 */
export function graphOfXml(xml: string, registry: Registry = () => undefined): PipelineGraph {
  const root = parseXml(xml);
  return drawnGraph(root, readDefinition(root, ""), registry, secretMask([]));
}

/** Nothing for a type that we do not know. */
export function lookOf(declaration: Presentation | undefined): Pick<GraphTransform, "label" | "family"> {
  return declaration ? { label: declaration.label, family: declaration.family } : {};
}

function marks(
  topology: Topology,
  name: string,
  mask: (text: string) => string,
): Pick<GraphTransform, "writes" | "obstacle"> {
  try {
    return isWriter(configureCopy(topology, name, 0)) ? { writes: true } : {};
  } catch (error) {
    return { obstacle: obstacleOf(name, error, mask) };
  }
}

/** For what a transform threw before it ran. */
function obstacleOf(
  name: string,
  error: unknown,
  mask: (text: string) => string,
): GraphTransform["obstacle"] {
  const reason = mask(messageOf(error).replace(`${transformContext(name)}: `, ""));
  return error instanceof Refusal
    ? { label: NEEDS_HOP, reason: `The built-in engine cannot run it: ${reason}` }
    : { label: "cannot run", reason };
}

function drawnGraph(
  root: XmlElement,
  { transforms, hops }: PipelineDefinition,
  registry: Registry,
  mask: (text: string) => string,
): PipelineGraph {
  const graph = new Graph(transforms, hops);
  const names = (owner: string, port: "targets" | "infos", peer: string): boolean => {
    const peers = namedPorts(graph, owner, registry)?.[port];
    return peers?.some((name) => name.toLowerCase() === peer.toLowerCase()) ?? false;
  };
  const kindOf = ({ from, to, enabled }: Hop): HopKind => {
    if (!enabled) return "disabled";
    if (graph.get(from).errorHandling?.target === to) return "error";
    return names(from, "targets", to) ? "target" : names(to, "infos", from) ? "info" : "main";
  };
  // Of a hop that the file has twice, an enabled one counts.
  const distinct = new Map<string, Hop>();
  for (const hop of hops) if (!distinct.get(hopKey(hop))?.enabled) distinct.set(hopKey(hop), hop);

  const placed = transforms.map(({ name, type, settings }) => ({
    name,
    type,
    ...lookOf(registry(type)),
    x: settings.integer("GUI/xloc", 0),
    y: settings.integer("GUI/yloc", 0),
  }));
  const hasLayout = placed.some(({ x, y }) => x !== placed[0].x || y !== placed[0].y);
  return {
    transforms: hasLayout || placed.length < 2 ? placed : inColumns(placed, hops),
    hops: [...distinct.values()].map((hop) => ({ from: hop.from, to: hop.to, kind: kindOf(hop) })),
    notes: notesOf(root, mask),
  };
}

/** For a generated file, which has no positions. */
function inColumns(transforms: GraphTransform[], hops: readonly Hop[]): GraphTransform[] {
  const columns = new Map<string, number>();
  const columnOf = (name: string): number => {
    if (!columns.has(name)) {
      columns.set(name, 0);
      const before = hops.filter(({ to }) => to === name).map(({ from }) => columnOf(from) + 1);
      columns.set(name, Math.max(0, ...before));
    }
    return columns.get(name) ?? 0;
  };
  const heights: number[] = [];
  return transforms.map((transform) => {
    const column = columnOf(transform.name);
    heights[column] = (heights[column] ?? -1) + 1;
    return { ...transform, x: column * SPACING.x, y: heights[column] * SPACING.y };
  });
}

export function notesOf(root: XmlElement, mask: (text: string) => string): PipelineGraph["notes"] {
  return root.children("notepads/notepad").map((note) => ({
    text: mask(note.text("note") ?? ""),
    x: note.integer("xloc", 0),
    y: note.integer("yloc", 0),
    width: note.integer("width", 0),
    // Older files have this spelling.
    height: note.integer("height", note.integer("heigth", 0)),
  }));
}
