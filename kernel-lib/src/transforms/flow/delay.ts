import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../errors";
import { textOr } from "../options/settings";
import type { Compute } from "../steps/program";
import { rowByRow } from "../steps/row-by-row";

const UNITS = new Map(Object.entries({ milliseconds: 1, seconds: 1000, minutes: 60_000, hours: 3_600_000 }));
const LONGEST_TIMER = 2 ** 31 - 1;

export const delay = rowByRow({
  ids: ["Delay"],
  label: "Delay row",
  family: "flow",
  nature: "pure",
  configure(settings, { variables }) {
    if (settings.text("timeout_field") || settings.flag("scaletime_from_field"))
      throw new Refusal("A timeout or time scale from a field is not supported.");
    const timeout = variables.resolve(textOr(settings, "timeout", ""));
    const unit = UNITS.get(textOr(settings, "scaletime", "")) ?? 1000;
    // Hop takes anything but a whole number for 0.
    const milliseconds = /^\+?\d+$/.test(timeout) ? Math.min(Number(timeout) * unit, LONGEST_TIMER) : 0;
    const wait: Compute<void> = async (_, __, { output, signal }) => {
      await output.flush();
      await sleep(milliseconds, undefined, { signal });
    };
    return (row) => {
      if (milliseconds > 0) row.compute([], wait);
    };
  },
});
