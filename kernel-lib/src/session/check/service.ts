import { readdir, stat } from "node:fs/promises";
import { join, resolve, sep } from "node:path";
import { howToAddHop } from "../../apache-hop/server/chosen-hop";
import { blockedBy, type Obstacle } from "../../engine/obstacle";
import { findObstacles, furthestTransforms } from "../../engine/survey";
import { Topology } from "../../engine/topology";
import type { GivenRows } from "../../engine/transform";
import { InspectorError, messageOf, UsageError } from "../../errors";
import { givenRows } from "../../jobs/stored-rows";
import { startedTransforms } from "../../pipeline/definition";
import { homeOf, type LoadedPipeline, type PipelineSource, readPipeline } from "../../pipeline/load";
import { readPipelineFile } from "../../pipeline/pipeline-file";
import { type Listings, withListings } from "../../pipeline/project-files";
import { secretMask } from "../../pipeline/secret-text";
import { findSecrets } from "../../pipeline/secrets";
import { type LoadedWorkflow, readWorkflow } from "../../pipeline/workflow";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import { option } from "../../protocol/next-step";
import type { CheckedFile, ReportedObstacle } from "../../protocol/obstacles";
import { fileFailure } from "../../system/file-errors";
import type { CallContext } from "../../system/worker-port";
import { registry } from "../../transforms/registry";
import { escapeRegExp } from "../../values/text";
import { isPipelineAction } from "../../workflows/sought-action";
import { WorkflowSurvey } from "../../workflows/survey";
import type { SourceOptions } from "../pipelines/load-options";
import { sourceFor, type Surroundings } from "../pipelines/pipeline-source";
import { Providers } from "./providers";

export interface CheckRequest {
  /** A file or a folder as the user wrote it, or a loaded pipeline. */
  readonly target: { path: string; options: SourceOptions; surroundings: Surroundings } | PipelineSource;
  readonly hasHop: boolean;
}

const HOP_FILE = /\.(hpl|hwf)$/i;

export async function check(
  { target, hasHop }: CheckRequest,
  { signal, emit }: CallContext,
): Promise<CheckedFile[]> {
  const isLoaded = "file" in target;
  const folder = isLoaded ? target.workingFolder : target.surroundings.workingFolder;
  const files = isLoaded ? [target.file] : await filesAt(target.path, folder);
  const sourceOf = (file: string): PipelineSource => {
    if (isLoaded) return target;
    const source = sourceFor(file, target.options, target.surroundings);
    return files.length > 1 ? withOwnInputs(source) : source;
  };
  const providers = new Providers(files.map((file) => resolve(folder, file)));
  const checked: CheckedFile[] = [];
  const listings: Listings = new Map();
  for (const file of files) {
    signal.throwIfAborted();
    if (checked.length % 50 === 49) emit(`Checked ${checked.length} of ${files.length} files`);
    try {
      const verdict = isWorkflowFile(file)
        ? await checkWorkflow(readWorkflow(sourceOf(file)), hasHop)
        : await checkPipeline(withListings(readPipeline(sourceOf(file)), listings), providers, hasHop);
      checked.push({ file, ...verdict });
    } catch (error) {
      if (error instanceof UsageError) throw error;
      const cause = messageOf(error).replace(`${resolve(folder, file)}: `, "");
      checked.push({
        file,
        obstacles: [reported({ step: "", kind: "invalid", cause, remedy: "Open it in Hop to mend it." })],
        opens: [],
      });
    }
    // Lets a cancel be heard.
    await new Promise(setImmediate);
  }
  return checked;
}

export async function filesAt(path: string, workingFolder: string, wanted = HOP_FILE): Promise<string[]> {
  const stats = await stat(resolve(workingFolder, path)).catch(fileFailure(path));
  if (!stats.isDirectory()) return [path];
  const below = async (folder: string): Promise<string[]> => {
    const entries = await readdir(resolve(workingFolder, folder), { withFileTypes: true }).catch(() => []);
    const found: string[] = [];
    // Hidden folders hold copies, such as Jupyter's checkpoints.
    for (const entry of entries.filter(({ name }) => !name.startsWith(".") && name !== "node_modules")) {
      if (entry.isDirectory()) found.push(...(await below(join(folder, entry.name))));
      else if (wanted.test(entry.name)) found.push(join(folder, entry.name));
    }
    return found;
  };
  const files = (await below(path)).sort();
  if (files.length > 0) return files;
  throw new InspectorError(`There is no pipeline (.hpl) and no workflow (.hwf) in ${path}.`);
}

/** In a folder, an input is for the pipelines that have such a transform. */
function withOwnInputs(source: PipelineSource): PipelineSource {
  const given = Object.entries(source.inputs ?? {});
  if (given.length === 0 || isWorkflowFile(source.file)) return source;
  const names = readPipelineFile(source.file).definition.transforms.map(({ name }) => name.toLowerCase());
  return {
    ...source,
    inputs: Object.fromEntries(given.filter(([name]) => names.includes(name.toLowerCase()))),
  };
}

async function checkPipeline(
  pipeline: LoadedPipeline,
  providers: Providers,
  hasHop: boolean,
): Promise<Omit<CheckedFile, "file">> {
  const topology = new Topology(pipeline, registry);
  const started = startedTransforms(pipeline.definition);
  if (started.size === 0)
    throw new InspectorError(
      pipeline.graph.order.length > 0
        ? "All of its hops are disabled, so no transform starts."
        : "It has no transforms.",
    );
  const inputs = new Map<string, GivenRows>();
  for (const name of pipeline.inputs.keys()) {
    // The survey reports a file that is absent.
    const given = await givenRows(pipeline, new Set([name]), "").catch(() => []);
    for (const [key, rows] of given) inputs.set(key, rows);
  }
  const obstacles = await findObstacles(topology, { inputs });
  const mask = secretMask(obstacles.length > 0 ? findSecrets(pipeline, registry).values : []);
  return {
    obstacles: obstacles.map((obstacle) =>
      reported({
        ...obstacle,
        cause: mask(
          [fromHome(obstacle.cause, pipeline), ...providers.sentencesOn(obstacle, pipeline)].join(" "),
        ),
        remedy: remedyOf(obstacle, topology, hasHop),
      }),
    ),
    opens: furthestTransforms(topology, started, [
      ...blockedBy(obstacles),
      ...[...started].filter((name) => topology.declarationOf(name)?.aborts),
    ]),
  };
}

function remedyOf({ step, remedy, isForHop }: Obstacle, topology: Topology, hasHop: boolean): string {
  if (!isForHop) return remedy;
  const needsTrust = step !== "" && topology.natureOf(step).kind === "unknown";
  const onHop = !hasHop
    ? `A real Apache Hop may run it. ${howToAddHop(process.env)}`
    : `Your Hop may run it${needsTrust ? `, with ${option("trust", [step])} if it writes nothing` : ""}.`;
  return `${remedy} ${onHop}`.trim();
}

async function checkWorkflow(workflow: LoadedWorkflow, hasHop: boolean): Promise<Omit<CheckedFile, "file">> {
  const { obstacles, actions, secrets } = await WorkflowSurvey.of(workflow);
  const mask = secretMask([...secrets]);
  const onHop = hasHop
    ? "Your Hop may run the workflow."
    : `A real Apache Hop may run it. ${howToAddHop(process.env)}`;
  return {
    obstacles: obstacles.map((obstacle) =>
      reported({
        ...obstacle,
        cause: mask(fromHome(obstacle.cause, workflow)),
        // A pipeline's way around is for a look at that pipeline.
        remedy: obstacle.isForHop ? onHop : obstacle.variables ? obstacle.remedy : "",
      }),
    ),
    opens: actions.flatMap(({ path, action, obstacles }) =>
      path.length === 1 && isPipelineAction(action) && obstacles.length === 0 ? path : [],
    ),
  };
}

/** Paths in the project are shown from its folder. */
function fromHome(text: string, file: LoadedPipeline): string {
  return text.replaceAll(new RegExp(`(?<=^|\\s)${escapeRegExp(join(homeOf(file), sep))}`, "g"), "");
}

function reported({ step, kind, cause, remedy }: Obstacle): ReportedObstacle {
  return { step, kind, message: `${cause} ${remedy}`.trim(), remedy };
}
