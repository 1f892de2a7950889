import type { ConfigureContext, Effects, RunContext, Variation } from "../../../engine/transform";
import type { Field } from "../../../values/field";
import type { Value } from "../../../values/value";
import type { Planner } from "../../steps/row-by-row";

export interface AddedValue {
  readonly field: Field;
  readonly varies?: Variation;
  value(running: RunContext): Value;
}

/** A transform that adds values to each incoming row, or gives them as one row if no hop leads to it. */
export function addingValues(
  added: readonly AddedValue[],
  { hasInput }: ConfigureContext,
): { effects: Effects; plan: Planner } {
  return {
    effects: { varies: () => added.find(({ varies }) => varies)?.varies },
    plan(row) {
      if (!hasInput) row.around = (_, handleRows) => handleRows([[]]);
      for (const { field, value } of added)
        row.add(
          field,
          row.compute([], (_, __, running) => value(running)),
        );
    },
  };
}
