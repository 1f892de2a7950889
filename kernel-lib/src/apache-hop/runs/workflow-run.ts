// A whole workflow on the installed Hop, in a JVM of its own.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../errors";
import { PROJECT_CONFIG } from "../../pipeline/hop-config";
import { INSTALLATION_VARIABLE } from "../../pipeline/java-properties";
import type { LoadedWorkflow } from "../../pipeline/workflow";
import { Guard } from "../../system/guard";
import { areOtherReleases } from "../../values/releases";
import { findInstallation, installedVersion, type ProcessEnvironment } from "../server/installation";
import { launchOf, NOT_FROM_PROJECT } from "../server/launch";
import { ownOptions, quoted, save } from "../server/private-server";

const [LINES_BEFORE, SHOWN_LINES] = [4, 12];

/** The files in `folder` hold secrets. Without a `failure`, it ended in success. */
export async function runWorkflowOnHop(
  workflow: LoadedWorkflow,
  environment: ProcessEnvironment,
  folder: string,
  signal: AbortSignal,
): Promise<{ output: string; failure?: string }> {
  const { source, project } = workflow;
  const installed = installedVersion(environment.HOP_HOME ?? "");
  if (installed && source.hopVersion && areOtherReleases(installed, source.hopVersion))
    throw new Refusal(`Hop ${source.hopVersion} is asked for, and HOP_HOME has Hop ${installed}.`);
  if (source.paths) throw new Refusal("A real Hop cannot run a workflow with the option paths.");
  const launch = launchOf(findInstallation(environment), workflow, [], { isObserved: true, isLocal: true });
  const [ownMetadata, runConfig] = [join(folder, "metadata"), source.runConfig ?? randomUUID()];
  const local = { name: runConfig, engineRunConfiguration: { Local: {} } };
  await save(
    join(ownMetadata, "workflow-run-configuration", `${source.runConfig ? "unused" : runConfig}.json`),
    JSON.stringify(local),
  );

  // The project comes as variables, since Hop's own configuration need not know it.
  const variables = new Map([...project.variables, ...Object.entries(source.variables)]);
  const isHanded = (name: string): boolean =>
    /^HOP_(DATASETS|UNIT_TESTS)_FOLDER$/.test(name) ||
    !(
      NOT_FROM_PROJECT.test(name) ||
      INSTALLATION_VARIABLE.test(name) ||
      /^(java|user|os|file|line|path)\./.test(name)
    );
  const metadataFolders = [ownMetadata, ...project.metadataFolders].join(",");
  const described = [...variables]
    .filter(([name]) => isHanded(name))
    .concat([["HOP_METADATA_FOLDER", metadataFolders]]);
  const configuration = {
    ...launch.configuration,
    // Hop looks the project up by its name, but does not open it.
    projectsConfig: {
      ...{ enabled: true, projectMandatory: false, defaultProject: null, standardParentProject: null },
      projectConfigurations: [
        {
          projectName: variables.get("HOP_PROJECT_NAME"),
          projectHome: project.home,
          configFilename: PROJECT_CONFIG,
        },
      ],
    },
    variables: [...new Map(described)].map(([name, value]) => ({ name, value })),
  };
  await save(join(folder, "config", "hop-config.json"), JSON.stringify(configuration));
  await save(join(folder, "tmp", ".keep"), "");

  const parameters = Object.entries(source.parameters).map(
    ([name, value]) => `--parameters=${name}=${value.includes(",") ? `"${value}"` : value}`,
  );
  const [javaOptions, runOptions] = ["java-options", "run-options"].map((name) => join(folder, name));
  const options = [...launch.options, ...ownOptions(folder), `-DHOP_METADATA_FOLDER=${metadataFolders}`];
  await save(javaOptions, options.map(quoted).join("\n"));
  await save(
    runOptions,
    [`--file=${source.file}`, `--runconfig=${runConfig}`, ...parameters].map(quoted).join("\n"),
  );

  const guard = new Guard();
  try {
    guard.bequeath({ folders: [folder] });
    guard.run({
      command: launch.java,
      words: [`@${javaOptions}`, "-cp", launch.classPath, "org.apache.hop.run.HopRun", `@${runOptions}`],
      cwd: launch.workingFolder,
      env: launch.environment,
    });
    while (!guard.programEnding) await sleep(100, undefined, { signal });
  } finally {
    await guard.dismiss();
  }
  const { output, programEnding } = guard;
  if (programEnding.endsWith("exit code 0")) return { output };
  const lines = output.split("\n").filter((line) => !/\sat [\w.$/]+\(|\.\.\. \d+ more| - $/.test(line));
  const error = lines.findLastIndex((line) => line.includes(" - ERROR"));
  const fromError = lines.slice(error < 0 ? -SHOWN_LINES : Math.max(0, error - LINES_BEFORE));
  return { output, failure: `Hop ${programEnding}.\n${fromError.slice(0, SHOWN_LINES).join("\n")}`.trim() };
}
