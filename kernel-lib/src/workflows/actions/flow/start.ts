import { InspectorError, Refusal } from "../../../errors";
import type { ActionDefinition, WorkflowDefinition } from "../../../pipeline/workflow-definition";
import { intOr, textOr } from "../../../transforms/options/settings";
import type { Action } from "../../action";
import type { Scope } from "../../scope";

const [NO_SCHEDULE, INTERVAL] = [0, 1];
const started = new WeakSet<Scope>();

export const start: Action = {
  ids: ["SPECIAL"],
  label: "Start",
  family: "start",
  nature: "pure",
  hasNoVerdict: true,
  waits: true,
  configure(settings, { variables, scope }) {
    const repeats = settings.flag("repeat");
    const schedule = repeats ? settings.integer("schedulerType", NO_SCHEDULE) : NO_SCHEDULE;
    if (schedule > INTERVAL) throw new Refusal("A daily, weekly or monthly schedule is not supported.");
    if (repeats && !scope.workflow.actions.some(({ type }) => /^(ABORT|EVAL)$/i.test(type)))
      throw new Refusal('With "Repeat" and no Abort it never ends, which is not supported.');
    const count = (tag: string, usual: string, invalid: number): number =>
      intOr(variables.resolve(textOr(settings, tag, usual)), invalid);
    const seconds =
      schedule === INTERVAL ? count("intervalSeconds", "0", 0) + 60 * count("intervalMinutes", "60", -1) : 0;
    return {
      async run(result, run) {
        const waits = started.has(scope) || !settings.flag("doNotWaitOnFirstExecution");
        started.add(scope);
        if (waits && seconds > 0) await run.pause(seconds * 1000);
        result.isTrue = true;
      },
    };
  },
};

export function isStart({ type }: ActionDefinition): boolean {
  return start.ids.includes(type);
}

export function startOf({ actions }: WorkflowDefinition): ActionDefinition {
  const found = actions.find(isStart);
  if (found) return found;
  throw new InspectorError("It has no Start action.");
}
