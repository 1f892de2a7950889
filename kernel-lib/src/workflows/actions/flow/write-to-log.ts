import type { Action } from "../../action";

export const writeToLog: Action = {
  ids: ["WRITE_TO_LOG"],
  label: "Write to log",
  family: "flow",
  nature: "pure",
  keepsErrors: true,
  configure: (settings, { variables }) => ({
    effects: { gives: ["log"] },
    run(result, { log }) {
      const [subject, message] = ["logsubject", "logmessage"].map((tag) =>
        variables.resolveKnown(settings.text(tag) ?? ""),
      );
      if (message) log.write(subject, message, settings.text("loglevel"));
      result.isTrue = true;
    },
  }),
};
