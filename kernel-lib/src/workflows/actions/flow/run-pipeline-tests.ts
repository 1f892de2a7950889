import { messageOf } from "../../../errors";
import type { LoadedPipeline, PipelineSource } from "../../../pipeline/load";
import { readPipelineFile } from "../../../pipeline/pipeline-file";
import { listedNames } from "../../../transforms/options/settings";
import type { UnitTest } from "../../../unit-tests/definition";
import { pipelineFileOf, readUnitTest } from "../../../unit-tests/project-tests";
import { pipelineUnderTest, runUnitTest } from "../../../unit-tests/run-test";
import type { Action } from "../../action";
import { givenBy, isHopsFailure } from "../../pipeline-run";

export const runPipelineTests: Action = {
  ids: ["RunPipelineTests"],
  label: "Run pipeline unit tests",
  family: "pipeline",
  nature: "pure",
  configure(settings, { metadata, variables, scope }) {
    const names = listedNames(settings, "test_names/test_name");
    const { source, project, hopVersion } = scope.workflow;

    /** Its parameters take the workflow's variables. */
    function load(name: string): { test: UnitTest; source: PipelineSource } {
      const test = readUnitTest(name, metadata);
      const file = pipelineFileOf(test, variables, project.home ?? source.workingFolder);
      const declared = readPipelineFile(file).definition.parameters;
      const parameters = declared.map(({ name }) => [name, variables.get(name) ?? ""]);
      const own = {
        variables: Object.fromEntries(variables.entries()),
        parameters: Object.fromEntries(parameters),
      };
      return {
        test,
        source: { ...source, ...own, file, hopVersion, project: project.home, runConfig: undefined },
      };
    }

    return {
      effects: { gives: ["log"] },
      calls: () => names.map(load).map(({ test, source }) => ({ pipeline: pipelineUnderTest(test, source) })),
      async run(result, run) {
        const failures: string[] = [];
        for (const name of names) {
          const failure = await (async () => {
            const { test, source } = load(name);
            const inWorkflow = {
              writes: run.mayWrite,
              adopt: (pipeline: LoadedPipeline) => run.adopt(pipeline),
              inputsOf: givenBy.bind(undefined, result),
            };
            const { status, message } = await runUnitTest(test, source, {
              signal: run.signal,
              scratchFolder: run.scratchFolder,
              inWorkflow,
            });
            return status === "failed" ? message : undefined;
          })().catch((error: unknown) => (isHopsFailure(error) ? messageOf(error) : Promise.reject(error)));
          if (failure !== undefined) failures.push(`The unit test "${name}" fails. ${failure}`);
        }
        result.end(failures.length === 0, failures.length > 0 ? [failures.join(" ")] : []);
      },
    };
  },
};
