import { lookOf, notesOf } from "../engine/graph-description";
import { readActions } from "../pipeline/workflow-definition";
import type { XmlElement } from "../pipeline/xml";
import { NEEDS_HOP } from "../protocol/graph";
import { OBSTACLE_KINDS } from "../protocol/obstacles";
import type { WorkflowGraph } from "../protocol/workflow";
import { actionOf } from "./registry";
import type { WorkflowSurvey } from "./survey";

/** A workflow as it is laid out in Hop. With a survey, its writers and what cannot run are marked. */
export function workflowGraph(
  root: XmlElement,
  mask: (text: string) => string = String,
  survey?: WorkflowSurvey,
): WorkflowGraph {
  const { actions, hops } = readActions(root);
  return {
    transforms: actions.map(({ name, type, settings, isParallel }) => {
      const surveyed = survey?.actions.filter(({ path }) => path[0] === name) ?? [];
      const obstacle = surveyed.flatMap(({ obstacles }) => obstacles).at(0);
      const runs = actionOf(type)?.child?.(settings);
      return {
        name,
        type,
        ...lookOf(actionOf(type)),
        x: settings.integer("xloc", 0),
        y: settings.integer("yloc", 0),
        ...(isParallel && { isParallel }),
        ...(runs && { runs: { ...runs, file: mask(runs.file) } }),
        ...(surveyed.some(({ isWriter }) => isWriter) && { writes: true }),
        ...(obstacle && {
          obstacle: {
            label: obstacle.isForHop ? NEEDS_HOP : OBSTACLE_KINDS[obstacle.kind].label,
            reason: mask(obstacle.cause),
          },
        }),
      };
    }),
    hops: hops.map(({ from, to, enabled, condition }) => ({
      from: from.name,
      to: to.name,
      kind: enabled ? condition : "disabled",
    })),
    notes: notesOf(root, mask),
  };
}
