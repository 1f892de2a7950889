import { intOr } from "../../../transforms/options/settings";
import type { Action } from "../../action";

const SECONDS = [1, 60, 3600];

export const wait: Action = {
  ids: ["DELAY"],
  label: "Wait for",
  family: "flow",
  nature: "pure",
  keepsErrors: true,
  waits: true,
  configure(settings, { variables, scope }) {
    const count = Math.max(0, intOr(variables.resolve(settings.text("maximumTimeout"))?.trim(), 0));
    const seconds = count * (SECONDS[settings.integer("scaletime", 0)] ?? 3600);
    return {
      async run(result, run) {
        await run.pause(seconds * 1000);
        result.isTrue = !scope.isStopped;
      },
    };
  },
};
