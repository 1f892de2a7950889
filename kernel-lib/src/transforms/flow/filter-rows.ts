import type { OpenContext, Step, Transform } from "../../engine/transform";
import type { Variables } from "../../pipeline/variables";
import type { XmlElement } from "../../pipeline/xml";
import type { ValueEnvironment } from "../../values/field";
import { findPeer, textsOf } from "../options/settings";
import { compileCondition, type Condition, readCondition } from "./condition";

export const filterRows: Transform = {
  ids: ["FilterRows"],
  ports: (settings) => ({
    targets: textsOf([settings.child("send_true_to"), settings.child("send_false_to")]),
  }),
  configure(settings, { variables, environment }) {
    const options = readFilter(settings, variables);
    return { effects: {}, open: (context) => open(options, context, environment) };
  },
};

interface Options {
  readonly condition: Condition;
  readonly trueTarget?: string;
  readonly falseTarget?: string;
}

export function readFilter(settings: XmlElement, variables: Variables): Options {
  return {
    condition: readCondition(settings.child("compare/condition"), variables),
    trueTarget: settings.text("send_true_to"),
    falseTarget: settings.text("send_false_to"),
  };
}

/** Where a row goes: to a target, to MAIN (undefined), or nowhere (null). */
export function filterRoutes(
  { trueTarget, falseTarget }: Options,
  { transforms, successors }: Pick<OpenContext, "transforms" | "successors">,
): { onTrue: string | undefined | null; onFalse: string | null } {
  // A target behind a disabled hop still counts: its rows are dropped, and none go to MAIN.
  const routes = [trueTarget, falseTarget].some((name) => findPeer(transforms, name));
  return {
    onTrue: findPeer(successors, trueTarget) ?? (routes ? null : undefined),
    onFalse: findPeer(successors, falseTarget) ?? null,
  };
}

function open(options: Options, context: OpenContext, environment: ValueEnvironment): Step {
  const holds = compileCondition(options.condition, context.inputFields, environment);
  const { onTrue, onFalse } = filterRoutes(options, context);
  return {
    fields: context.inputFields,
    run: ({ input, output }) =>
      input.forEach((row) => {
        const target = holds(row) ? onTrue : onFalse;
        if (target === undefined) output.put(row);
        else if (target !== null) output.putTo(target, row);
      }),
  };
}
