import type { Passage } from "../../engine/passing";
import type {
  ConfigureContext,
  Effects,
  Neighbours,
  Step,
  StepFacts,
  Transform,
} from "../../engine/transform";
import { unlessFaulty } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, withoutListeners } from "../../values/field";
import { RowPlan } from "./row-plan";

/** Says what happens to each row. It touches nothing outside, since lineage calls it too. */
export type Planner = (row: RowPlan, neighbours: Neighbours) => void;

export interface RowByRow extends Omit<Transform, "configure" | "passes"> {
  configure(settings: XmlElement, context: ConfigureContext): Planner | { effects: Effects; plan: Planner };
  /** Adds to what the plan says of the main input: words for a row's way, and other inputs. */
  passes?(step: StepFacts, planned: Passage): Passage[];
}

/** A transform that adds, changes, selects or routes, one row at a time. Its lineage comes from its plan. */
export function rowByRow(transform: RowByRow): Transform {
  const configure = (
    settings: XmlElement,
    context: ConfigureContext,
  ): { effects?: Effects; plan: Planner } => {
    const configured = transform.configure(settings, context);
    return typeof configured === "function" ? { plan: configured } : configured;
  };
  return {
    ...transform,
    opensOffline: true,
    configure(settings, context) {
      const { effects, plan } = configure(settings, context);
      function open(opening: Neighbours): Step {
        const { inputFields, handlesErrors } = opening;
        return planned(plan, opening).step(handlesErrors, () => ({
          ...{ type: transform.ids[0], settings, inputFields, handlesErrors },
          variables: context.variables.entries(),
          environment: withoutListeners(context.environment),
        }));
      }
      return { effects, open };
    },
    passes(step) {
      const { settings, context, mainSources: sources } = step;
      // A real Hop runs options that we refuse.
      const plan = unlessFaulty(() => planned(configure(settings, context).plan, step));
      const passage = plan?.passage(sources) ?? { sources, match: "order", makes: "anything" };
      return transform.passes?.(step, passage) ?? [passage];
    },
  };
}

function planned(plan: Planner, neighbours: Neighbours): RowPlan {
  const row = new RowPlan(neighbours.inputFields);
  plan(row, neighbours);
  return row;
}

/** A writer that passes its rows on unchanged while it is held. */
export function writingStep(fields: readonly Field[], write?: Step["run"]): Step {
  const held = new RowPlan(fields).step();
  return { ...held, run: (run) => (write && !run.held ? write(run) : held.run(run)) };
}
