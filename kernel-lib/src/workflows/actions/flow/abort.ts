import type { Action } from "../../action";

/** It stops its own workflow and those below it. The one above sees a failure, and goes on. */
export const abort: Action = {
  ids: ["ABORT"],
  label: "Abort workflow",
  family: "abort",
  nature: "pure",
  keepsErrors: true,
  logsItsFailure: true,
  configure: (settings, { name, variables, scope }) => ({
    run(result, { log }) {
      const message = variables.resolve(settings.text("message")) ?? "Aborting workflow.";
      log.write(
        name,
        message,
        settings.text("loglevel") ?? (settings.flag("always_log_rows") ? "Minimal" : "Error"),
      );
      result.end(false, [
        result.isTrue || !result.cause ? message : `${message} (Before that: ${result.cause})`,
      ]);
      scope.stop();
    },
  }),
};
