// Each case is a workflow. What counts is the lines with "=>" that it logs, and the files in its own folder ${D}.
import { showing } from "../support/executors";
import { type ActionSpec, logging, scripting, type WorkflowSpec } from "../support/workflows";

export const say = (text: string) => logging(`=> ${text}`);
export const FAIL = scripting("throw 'no'");
export const FALSE = scripting("false");
export const ABORT = { type: "ABORT", message: "=> aborted", loglevel: "Error" };

/** Logs the result that it gets. */
export const TELL = scripting(`
  var r = previous_result, parts = [r.getResult(), "errors " + errors, "read " + lines_read, "written " + lines_written];
  for (var i = 0; i < rows.length; i++) parts.push("[" + rows[i].getString(0, "-") + "]");
  var names = [];
  for (var i = 0; i < r.getResultFilesList().size(); i++) names.push("" + r.getResultFilesList().get(i).getFile().getName().getBaseName());
  log.logBasic("=> " + parts.concat(names.sort()).join(", ").replace(/\\[(file:)?\\/.*?\\/cases\\//g, "["));
  true`);

/** Tells the result of each action. */
export function each(...actions: ActionSpec[]): WorkflowSpec {
  return {
    actions: Object.fromEntries(
      actions.flatMap((action, at) => [
        [`A${at}`, action],
        [`T${at}`, TELL],
      ]),
    ),
  };
}

export const Log = { type: "WriteToLog", loglevel: "Basic", displayHeader: true, logmessage: "" };
export const logged = (...names: string[]) => {
  const { fields } = showing(...names);
  return {
    Get: {
      type: "GetVariable",
      fields: { field: fields.field.map((field) => ({ ...field, name: `=> ${field.name}` })) },
    },
    Log,
  };
};
