import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { RunOptions } from "../engine/engine";
import { InspectorError, unlessFaulty, UsageError } from "../errors";
import { type PipelineSource, readPipeline } from "../pipeline/load";
import { Metadata } from "../pipeline/metadata";
import { replaceFolder, resolvePath } from "../pipeline/paths";
import { loadProject } from "../pipeline/project";
import { secretMask } from "../pipeline/secret-text";
import { findSecrets } from "../pipeline/secrets";
import { Variables } from "../pipeline/variables";
import type { TestOutcome } from "../protocol/unit-tests";
import { checkedMetadata } from "../transforms/options/settings";
import { registry } from "../transforms/registry";
import { UNIT_TEST_KIND, type UnitTest, unitTestShape } from "./definition";
import { runUnitTest } from "./run-test";

/** `source.file` is a project's folder, a pipeline or a unit test's file. */
export async function runProjectTests(
  source: PipelineSource,
  options: RunOptions,
  progress: (text: string) => void,
): Promise<TestOutcome[]> {
  const path = source.file;
  if (!existsSync(path)) throw new UsageError(`${path} does not exist.`);
  const isFolder = statSync(path).isDirectory();
  const project = loadProject({ ...source, file: isFolder ? join(path, "any.hpl") : path });
  const metadata = new Metadata(project.metadataFolders, project.hints.join(" "));
  const variables = new Variables(project.variables);
  const isTestFile = !isFolder && /\.json$/i.test(path);
  const names = isTestFile ? [basename(path).slice(0, -".json".length)] : metadata.names(UNIT_TEST_KIND);

  const outcomes: TestOutcome[] = [];
  for (const name of names) {
    const start = Date.now();
    let [file, pipelineFile] = ["", ""];
    const outcome = await (async () => {
      const test = readUnitTest(name, metadata);
      file = test.pipeline_filename;
      pipelineFile = pipelineFileOf(test, variables, project.home ?? source.workingFolder);
      if (!isChosen(pipelineFile)) return undefined;
      progress(`Testing "${name}"`);
      return runUnitTest(
        test,
        { ...source, file: pipelineFile, project: source.project ?? project.home },
        options,
      );
    })().catch((error: unknown) => {
      if (!(error instanceof InspectorError) || options.signal.aborted) throw error;
      const secrets = unlessFaulty(
        () => findSecrets(readPipeline({ ...source, file: pipelineFile }), registry).values,
      );
      return { status: "error" as const, message: secretMask(secrets ?? [])(error.message), differences: [] };
    });
    if (outcome) outcomes.push({ name, file, ...outcome, seconds: (Date.now() - start) / 1000 });
  }
  if (outcomes.length === 0)
    throw new InspectorError(
      `There is no unit test for ${path}. Hop keeps them in a project's metadata/unit-test.`,
    );
  return outcomes;

  function isChosen(pipeline: string): boolean {
    if (isTestFile || path === project.home) return true;
    // A folder inside the project stands for the tests of its pipelines.
    return isFolder ? replaceFolder(pipeline, path, "") !== pipeline : pipeline === path;
  }
}

export function readUnitTest(name: string, metadata: Metadata): UnitTest {
  return checkedMetadata(unitTestShape, metadata.get(UNIT_TEST_KIND, name), `The unit test "${name}"`);
}

export function pipelineFileOf(test: UnitTest, variables: Variables, folder: string): string {
  const base = variables.resolve(test.basePath || "${HOP_UNIT_TESTS_FOLDER}");
  // Tests are also saved on Windows.
  const setting = variables.resolve(test.pipeline_filename).replaceAll("\\", "/");
  return resolve(resolvePath(base, variables, folder), setting);
}
