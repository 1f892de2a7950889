import type { OpenContext, Step, Transform } from "../../engine/transform";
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
    const options = {
      ...readTargets(settings),
      condition: readCondition(settings.child("compare/condition"), variables),
    };
    return { effects: {}, open: (context) => open(options, context, environment) };
  },
};

interface Options {
  readonly condition: Condition;
  readonly trueTarget?: string;
  readonly falseTarget?: string;
}

function readTargets(settings: XmlElement): Omit<Options, "condition"> {
  return { trueTarget: settings.text("send_true_to"), falseTarget: settings.text("send_false_to") };
}

function open(options: Options, context: OpenContext, environment: ValueEnvironment): Step {
  const holds = compileCondition(options.condition, context.inputFields, environment);
  const targets = [options.trueTarget, options.falseTarget];
  // A target behind a disabled hop still counts: its rows are dropped, and none go to MAIN.
  const routes = targets.some((name) => findPeer(context.transforms, name));
  const [onTrue, onFalse] = targets.map((name) => findPeer(context.successors, name));
  return {
    fields: context.inputFields,
    run: ({ input, output }) =>
      input.forEach((row) => {
        const passes = holds(row);
        const target = passes ? onTrue : onFalse;
        if (target !== undefined) output.putTo(target, row);
        else if (passes && !routes) output.put(row);
      }),
  };
}
