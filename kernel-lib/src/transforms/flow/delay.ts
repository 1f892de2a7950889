import { setTimeout as sleep } from "node:timers/promises";
import type { Transform } from "../../engine/transform";
import { Refusal } from "../../errors";
import { textOr } from "../options/settings";

const UNITS = new Map(Object.entries({ milliseconds: 1, seconds: 1000, minutes: 60_000, hours: 3_600_000 }));
const LONGEST_TIMER = 2 ** 31 - 1;

export const delay: Transform = {
  ids: ["Delay"],
  configure(settings, { variables }) {
    if (settings.text("timeout_field") || settings.flag("scaletime_from_field"))
      throw new Refusal("A timeout or time scale from a field is not supported.");
    const timeout = variables.resolve(textOr(settings, "timeout", ""));
    const unit = UNITS.get(textOr(settings, "scaletime", "")) ?? 1000;
    // Hop takes anything but a whole number for 0.
    const milliseconds = /^\+?\d+$/.test(timeout) ? Math.min(Number(timeout) * unit, LONGEST_TIMER) : 0;
    return {
      effects: {},
      open: ({ inputFields }) => ({
        fields: inputFields,
        run: ({ input, output, signal }) =>
          input.forEach(async (row) => {
            if (milliseconds > 0) await sleep(milliseconds, undefined, { signal });
            output.put(row);
            await output.flush();
          }),
      }),
    };
  },
};
