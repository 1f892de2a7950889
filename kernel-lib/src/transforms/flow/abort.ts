import { oneForOne } from "../../engine/passage";
import type { RunContext, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { textOr } from "../options/settings";

/** Whichever way it stops Hop, the streams are cut off there. So here the run fails, and no cache counts as complete. */
export const abort: Transform = {
  ids: ["Abort"],
  label: "Abort",
  family: "abort",
  nature: "pure",
  aborts: true,
  stopsWithoutError: (settings) => settings.text("abort_option") !== "ABORT_WITH_ERROR",
  passes: oneForOne,
  configure(settings, { variables }) {
    const thresholdText = variables.resolve(textOr(settings, "row_threshold", "")).trim();
    const threshold = /^\+?\d+$/.test(thresholdText) ? Number(thresholdText) : 0;
    const message = variables.resolve(settings.text("message"));
    const run = ({ input, output }: RunContext): Promise<void> => {
      let count = 0;
      return input.forEach((row) => {
        output.put(row);
        if (++count > threshold)
          throw new InspectorError(`It aborted the run${message ? `: ${message}` : "."}`);
      });
    };
    return { open: ({ inputFields }) => ({ fields: inputFields, run }) };
  },
};
