import { annotated, type Annotation, type GraphTransform, type PipelineGraph } from "./graph";
import { countLabel } from "./labels";

/** When a hop of a workflow is followed. */
export type HopCondition = "success" | "failure" | "always";

export interface GraphAction extends GraphTransform {
  /** What it runs. `file` is as the action spells it. */
  runs?: { kind: "pipeline" | "workflow"; file: string; forEveryRow?: boolean };
}

/** A workflow in the shape of a pipeline's graph. Its hops may form loops. */
export interface WorkflowGraph extends PipelineGraph {
  transforms: GraphAction[];
}

/** Stands for the pipeline of an action. */
export interface SoughtAction {
  /** The Workflow actions that lead to it, and then its own name. */
  readonly path: readonly string[];
  /** Which of its runs, from 1. Each result row and each turn of a loop is one. */
  readonly round: number;
}

/** What one action did in a run, over all of its rounds. */
export interface ActionOutcome {
  /** The Workflow actions that lead to it, and then its own name. */
  path: string[];
  rounds: number;
  /** Of its last round. A check that merely does not hold is "false". */
  result: "true" | "false" | "failed";
  /** The cause of its last failure. */
  error?: string;
  seconds: number;
}

const RESULTS = {
  true: { label: "finished", tone: "good" },
  false: { label: "false", tone: "warning" },
  failed: { label: "failed", tone: "bad" },
} as const satisfies Record<string, Annotation>;

export function actionPathLabel(path: readonly string[]): string {
  return path.join(" › ");
}

export function outcomeLine({ path, rounds, result, error, seconds }: ActionOutcome): string {
  const facts = [
    RESULTS[result].label,
    rounds > 1 && countLabel(rounds, "round"),
    `${seconds.toFixed(1)} s`,
    error,
  ];
  return `${actionPathLabel(path)}: ${facts.filter(Boolean).join(" · ")}`;
}

/** `above` has the Workflow actions that lead to the graph's workflow. */
export function withOutcomes(
  graph: PipelineGraph,
  outcomes: readonly ActionOutcome[],
  above: readonly string[] = [],
): PipelineGraph {
  return annotated(graph, {
    transform({ name }) {
      const own = outcomes.find(({ path }) => actionPathLabel(path) === actionPathLabel([...above, name]));
      if (!own) return undefined;
      const rounds = own.rounds > 1 ? [{ label: countLabel(own.rounds, "round") }] : [];
      return [{ ...RESULTS[own.result], ...(own.error && { detail: own.error }) }, ...rounds];
    },
  });
}
