import type { Reason, Visit } from "../../engine/passing";
import type { ConfigureContext, Neighbours } from "../../engine/transform";
import { listed, quoted } from "../../engine/value-words";
import type { XmlElement } from "../../pipeline/xml";
import { findPeer, textsOf } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";
import { compileCondition, type Condition, fieldsCompared, readCondition } from "./condition";
import { conditionText, judgeOf } from "./condition-words";

export const filterRows = rowByRow({
  ids: ["FilterRows"],
  label: "Filter rows",
  family: "filter",
  shows: { Condition: conditionText, "If true": "send_true_to", "If false": "send_false_to" },
  nature: "pure",
  ports: (settings) => ({
    targets: textsOf([settings.child("send_true_to"), settings.child("send_false_to")]),
  }),
  configure(settings, context) {
    const { environment } = context;
    const options = readFilter(settings, context);
    return (row, neighbours) => {
      const reads = fieldsCompared(options.condition, row.input);
      const holds = compileCondition(
        options.condition,
        reads.map((index) => row.input[index]),
        environment,
      );
      const { onTrue, onFalse } = filterRoutes(options, neighbours);
      row.route(reads, (_, cells) => (holds(cells) ? onTrue : onFalse));
    };
  },
  passes(step, planned) {
    const options = readFilter(step.settings, step.context);
    const { onTrue, onFalse } = filterRoutes(options, step);
    const judge = judgeOf(options.condition, step.inputFields, step.context.environment, step.words);
    function explain({ row, exit }: Visit): Reason | undefined {
      const { holds, causes } = judge(row);
      const route = holds ? onTrue : onFalse;
      if (exit ? route?.[0] !== exit.id.peer || route?.length === 0 : route?.length !== 0) return undefined;
      const target = holds ? options.trueTarget : options.falseTarget;
      const deadEnd = target ? ` No enabled hop leads to its target ${quoted(target)}.` : "";
      const untargeted = holds && !target ? " It has no target for such rows." : "";
      return {
        text: `The condition is ${holds}: ${listed(causes.map(({ text }) => text))}.${exit ? "" : deadEnd + untargeted}`,
        fields: causes.flatMap(({ fields = [] }) => fields),
      };
    }
    return [{ ...planned, explainer: { explain } }];
  },
});

interface Options {
  readonly condition: Condition;
  readonly trueTarget?: string;
  readonly falseTarget?: string;
}

function readFilter(settings: XmlElement, context: ConfigureContext): Options {
  return {
    condition: readCondition(settings.child("compare/condition"), context),
    trueTarget: settings.text("send_true_to"),
    falseTarget: settings.text("send_false_to"),
  };
}

/** Where a row goes: to a target, nowhere, or to MAIN (undefined). */
function filterRoutes(
  { trueTarget, falseTarget }: Options,
  { transforms, successors }: Neighbours,
): { onTrue?: string[]; onFalse: string[] } {
  // A target behind a disabled hop still counts: its rows are dropped, and none go to MAIN.
  const routes = [trueTarget, falseTarget].some((name) => findPeer(transforms, name));
  const [onTrue, onFalse] = [trueTarget, falseTarget].map((name) =>
    [findPeer(successors, name) ?? []].flat(),
  );
  return { onTrue: routes ? onTrue : undefined, onFalse };
}
