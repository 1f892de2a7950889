import { randomUUID } from "node:crypto";
import { each } from "../../../engine/presentation";
import { givenValues } from "../../../pipeline/children";
import { fileVariables, withParameters } from "../../../pipeline/initial-variables";
import type { LoadedPipeline } from "../../../pipeline/load";
import { type PipelineFile, readPipelineFile } from "../../../pipeline/pipeline-file";
import { runConfigurationVariables } from "../../../pipeline/run-configuration";
import { calledBy } from "../../../pipeline/workflow";
import type { Action } from "../../action";
import { withFigures } from "../../pipeline-run";
import type { ResultRow } from "../../result";
import { requireLocalRun } from "../../run-configuration";
import { ChildCall, childOf } from "./child-call";

export const pipeline: Action = {
  ids: ["PIPELINE"],
  label: "Pipeline",
  family: "pipeline",
  shows: {
    Pipeline: "filename",
    Parameters: each("parameters/parameter", "{name} = {value}[{stream_name}]"),
  },
  nature: "pure",
  logsItsFailure: true,
  child: childOf("pipeline"),
  configure(settings, context) {
    const { scope, metadata, variables } = context;
    const call = new ChildCall(settings, context);
    const path = context.childPath(settings.text("filename"));
    let file: PipelineFile | undefined;

    function load(row: ResultRow | undefined): LoadedPipeline {
      const { definition } = (file ??= readPipelineFile(path));
      const runConfig = requireLocalRun(
        metadata,
        "pipeline",
        variables.resolve(settings.text("run_configuration")),
      );
      // A line with both a value and a field takes the value.
      const fromRow = call.parameters.flatMap(({ name, value, field }) =>
        field && !value.trim() ? [[name, call.fieldText(row, field)]] : [],
      );
      const outer = variables.fork(Object.fromEntries(fromRow));
      const values = new Map([
        ...scope.jvm,
        ...outer.entries(),
        // Hop reads its own switches from Java's properties.
        ...[...scope.jvm].filter(([name]) => name.startsWith("HOP_")),
        ...runConfigurationVariables(metadata, runConfig),
        ...fileVariables(path, definition),
        ["Internal.Pipeline.ID", randomUUID()],
        ["Internal.Pipeline.ParentID", variables.get("Internal.Action.ID") ?? ""],
      ]);
      const handed = call.parameters.map(({ name, value }) => [name, value] as const);
      const inherited = call.passesAllParameters ? definition.parameters : [];
      const loaded = calledBy(scope.workflow, path, file);
      return {
        ...loaded,
        source: { ...loaded.source, runConfig },
        ...withParameters(values, definition.parameters, givenValues(handed, outer, inherited), loaded),
      };
    }

    return {
      effects: call.effects,
      calls: () => [{ pipeline: load(undefined), fromRows: call.fromRows }],
      run(result, run) {
        file = readPipelineFile(path);
        return call.run(result, run, (row, log) => {
          if (settings.flag("clear_rows") && !row) result.rows = [];
          if (settings.flag("clear_files")) result.clearFiles();
          return run.runPipeline(withFigures(load(row), result), result.clone(), log);
        });
      },
    };
  },
};
