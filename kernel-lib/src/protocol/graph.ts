/** A workflow's hops are followed on success, on failure or always. */
export const HOP_KINDS = [
  "main",
  "target",
  "error",
  "info",
  "success",
  "failure",
  "always",
  "disabled",
] as const;
// prettier-ignore
export const FAMILIES = [
  "input", "output", "database", "file", "service", "fields", "rows", "group", "join", "filter", "script",
  "geometry", "pipeline", "flow", "start", "success", "abort",
] as const;
export const TONES = ["neutral", "good", "warning", "bad"] as const;

/** The obstacle of a transform that the built-in engine refuses. */
export const NEEDS_HOP = "needs Hop";

export type HopKind = (typeof HOP_KINDS)[number];
export type Family = (typeof FAMILIES)[number];
export type Tone = (typeof TONES)[number];

/** A few words on a transform or a hop. They must make sense without the tone's colour. */
export interface Annotation {
  label: string;
  tone?: Tone;
  /** A sentence for the tooltip. */
  detail?: string;
}

export interface GraphTransform {
  name: string;
  /** Hop's plugin id. */
  type: string;
  /** Hop's name for that type, and its family, if we know it. */
  label?: string;
  family?: Family;
  /** The top left corner of its icon in Hop. */
  x: number;
  y: number;
  writes?: boolean;
  /** In a workflow: the actions after it start side by side. */
  isParallel?: boolean;
  /** Why it cannot simply run: two or three words, and a sentence. */
  obstacle?: { label: string; reason: string };
  annotations?: Annotation[];
}

export interface GraphHop {
  from: string;
  to: string;
  kind: HopKind;
  annotations?: Annotation[];
}

export interface GraphNote {
  text: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A pipeline as it is laid out in Hop, without its settings. */
export interface PipelineGraph {
  transforms: GraphTransform[];
  hops: GraphHop[];
  notes: GraphNote[];
}

export interface Annotator {
  transform?(transform: GraphTransform): Annotation | Annotation[] | undefined;
  hop?(hop: GraphHop): Annotation | Annotation[] | undefined;
}

/** A copy of the graph with more annotations. */
export function annotated(graph: PipelineGraph, annotator: Annotator): PipelineGraph {
  const add = <Part extends { annotations?: Annotation[] }>(
    part: Part,
    more: Annotation | Annotation[] = [],
  ): Part => {
    const annotations = (part.annotations ?? []).concat(more);
    return annotations.length > 0 ? { ...part, annotations } : part;
  };
  return {
    ...graph,
    transforms: graph.transforms.map((transform) => add(transform, annotator.transform?.(transform))),
    hops: graph.hops.map((hop) => add(hop, annotator.hop?.(hop))),
  };
}

export function hopKey({ from, to }: Pick<GraphHop, "from" | "to">): string {
  return JSON.stringify([from, to]);
}

/** What to know of a transform before running it, such as "writes". */
export function marksOf({ writes, isParallel, obstacle }: GraphTransform): string[] {
  return [
    ...(writes ? ["writes"] : []),
    ...(isParallel ? ["parallel"] : []),
    ...(obstacle ? [obstacle.label] : []),
  ];
}

/** All that the picture says of a transform, in words. */
export function transformSentence(transform: GraphTransform): string {
  const { name, type, label = type, obstacle, annotations } = transform;
  const heading = `${name} (${[label, ...marksOf(transform)].join(", ")})`;
  return [heading, ...(obstacle ? [obstacle.reason] : []), ...annotationTexts(annotations)].join(" · ");
}

export function hopSentence({ from, to, kind, annotations }: GraphHop): string {
  return [
    `${from} → ${to} (${kind === "always" ? "unconditional" : kind} hop)`,
    ...annotationTexts(annotations),
  ].join(" · ");
}

function annotationTexts(annotations: readonly Annotation[] = []): string[] {
  return annotations.map(({ label, detail }) => (detail ? `${label}: ${detail}` : label));
}

/** One line per transform, with the hops that leave it. */
export function graphLines({ transforms, hops }: PipelineGraph): string[] {
  const labels = (annotations: readonly Annotation[] = []): string[] => annotations.map(({ label }) => label);
  const bracketed = (words: string[]): string => (words.length > 0 ? ` [${words.join(", ")}]` : "");
  return transforms.map((transform) => {
    const { name, type, annotations } = transform;
    const next = hops
      .filter(({ from }) => from === name)
      .map(
        (hop) => hop.to + bracketed([...(hop.kind === "main" ? [] : [hop.kind]), ...labels(hop.annotations)]),
      );
    const heading = `${name} (${[type, ...marksOf(transform)].join(", ")})${bracketed(labels(annotations))}`;
    return next.length > 0 ? `${heading} → ${next.join(", ")}` : heading;
  });
}
