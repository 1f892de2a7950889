import { oneForOne } from "../../engine/passage";
import type { RunContext, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { textFormatter } from "../../values/convert";
import type { Field } from "../../values/field";
import type { Row } from "../../values/value";
import { textOr } from "../options/settings";
import { loggerOf } from "./write-to-log";

/** As Hop's log names them. */
const MANNERS: Readonly<Record<string, string>> = {
  ABORT: "Abort the running pipeline",
  ABORT_WITH_ERROR: "Abort and log as an error",
  SAFE_STOP: "Stop input processing",
};

/** Whichever way it stops Hop, the streams are cut off there. So here the run fails, and no cache counts as complete. */
export const abort: Transform = {
  ids: ["Abort"],
  label: "Abort",
  family: "abort",
  nature: "pure",
  aborts: true,
  stopsWithoutError: (settings) => settings.text("abort_option") !== "ABORT_WITH_ERROR",
  passes: oneForOne,
  configure(settings, context) {
    const { variables, environment } = context;
    const thresholdText = variables.resolve(textOr(settings, "row_threshold", "")).trim();
    const threshold = /^\+?\d+$/.test(thresholdText) ? Number(thresholdText) : 0;
    const message = variables.resolve(settings.text("message"));
    const manner = MANNERS[settings.text("abort_option") ?? ""] ?? MANNERS.ABORT;
    const [log, logsAll] = [loggerOf(context), settings.flag("always_log_rows")];
    function run(fields: readonly Field[], { input, output }: RunContext): Promise<void> {
      const shown = (row: Row): string =>
        fields.map((field, at) => `[${textFormatter(field, environment)(row[at] ?? null)}]`).join(", ");
      let count = 0;
      return input.forEach((row) => {
        output.put(row);
        if (++count <= threshold) {
          if (logsAll) log?.(`Seen row nr ${count} : ${shown(row)}`, "Minimal");
          return;
        }
        log?.(`Row nr ${count} causing abort "${manner}": ${shown(row)}`, "Error");
        log?.(message || `Aborting after having seen ${count} rows.`, "Error");
        throw new InspectorError(`It aborted the run${message ? `: ${message}` : "."}`);
      });
    }
    return {
      open: ({ inputFields }) => ({ fields: inputFields, run: (running) => run(inputFields, running) }),
    };
  },
};
