import { basename } from "node:path";
import { each } from "../../../engine/presentation";
import { InspectorError } from "../../../errors";
import { type LoadedWorkflow, readChildWorkflow } from "../../../pipeline/workflow";
import type { Action } from "../../action";
import type { ResultRow } from "../../result";
import { requireLocalRun } from "../../run-configuration";
import { ChildCall, childOf } from "./child-call";

export const workflow: Action = {
  ids: ["WORKFLOW"],
  label: "Workflow",
  family: "pipeline",
  shows: {
    Workflow: "filename",
    Parameters: each("parameters/parameter", "{name} = {value}[{stream_name}]"),
  },
  nature: "pure",
  waits: true,
  logsItsFailure: true,
  child: childOf("workflow"),
  configure(settings, context) {
    const { scope, metadata } = context;
    const call = new ChildCall(settings, context);
    const path = context.childPath(settings.text("filename"));

    function load(row: ResultRow | undefined): LoadedWorkflow {
      const { variables } = context;
      if (scope.files.includes(path)) throw new InspectorError(`${basename(path)} cannot run itself.`);
      const runConfig = requireLocalRun(
        metadata,
        "workflow",
        variables.resolve(settings.text("run_configuration")),
      );
      // Hop passes on the values that the parameters were given, not what their variables hold now.
      const passed = scope.workflow.parameters;
      const given = new Map(call.passesAllParameters || settings.flag("params_from_previous") ? passed : []);
      for (const { name, value, field } of call.parameters) {
        const text = field ? call.fieldText(row, field) : variables.resolveKnown(value);
        given.set(name, text || (call.passesAllParameters && passed.get(name)) || "");
      }
      const loaded = readChildWorkflow(
        scope.workflow,
        path,
        variables,
        given,
        variables.get("Internal.Action.ID") ?? "",
      );
      return { ...loaded, source: { ...loaded.source, runConfig } };
    }

    return {
      effects: call.effects,
      calls: () => [{ workflow: load(undefined), fromRows: call.fromRows }],
      run: (result, run) =>
        call.run(result, run, async (row, log) => {
          const own = await run.runWorkflow(load(row), result.clone(), log);
          if (!own.isTrue) own.errors++;
          return own;
        }),
    };
  },
};
