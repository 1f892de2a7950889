import { existsSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { unlessFaulty } from "../errors";
import { otherCalledFiles } from "../pipeline/called-files";
import { familyOf } from "../pipeline/children";
import { dataFormatOf } from "../pipeline/data-file";
import { reach } from "../pipeline/graph";
import { PROJECT_CONFIG } from "../pipeline/hop-config";
import { INSTALLATION_VARIABLE, startingVariables } from "../pipeline/java-properties";
import { readJsonFile } from "../pipeline/json-file";
import { homeOf, type LoadedPipeline } from "../pipeline/load";
import { loadProject } from "../pipeline/project";
import { secretPlaces } from "../pipeline/secret-places";
import {
  findSecrets,
  jsonSettings,
  metadataOfOthers,
  type PipelineSecrets,
  referencedMetadata,
  xmlSettings,
} from "../pipeline/secrets";
import { Variables } from "../pipeline/variables";
import { isWorkflowFile } from "../pipeline/workflow-definition";
import { jsonTree } from "../pipeline/xml-leaves";
import { registry } from "../transforms/registry";
import { type ArchiveIndex, isInside, METADATA_PATH } from "./archive-folder";
import { SecretStripper } from "./strip-secrets";

/** One way in which the notebook loads a pipeline or data file, with the sender's own time zone, locale and Hop. */
export interface UsedPipeline {
  readonly pipeline: LoadedPipeline;
  readonly timeZone: string;
  readonly locale: string;
  readonly hopVersion?: string;
}

/** The pipelines of an archive with what they need to load elsewhere, all without secrets. */
export class PackedPipelines {
  readonly index: ArchiveIndex["pipelines"] = [];
  /** By their paths in the archive. */
  readonly files = new Map<string, { content: Buffer; kind: string }>();
  readonly secrets: string[];
  readonly secretFields: ReadonlySet<string>;
  readonly stripper: SecretStripper;

  constructor(
    pipelines: readonly UsedPipeline[],
    private readonly root: string,
  ) {
    const found = pipelines.map(({ pipeline }) => findSecrets(pipeline, registry));
    this.secrets = found.flatMap(({ values }) => values);
    this.secretFields = new Set(found.flatMap(({ secretFields }) => [...secretFields]));
    this.stripper = new SecretStripper([
      ...found,
      ...pipelines.map(({ pipeline }) => projectSecrets(pipeline)),
    ]);
    for (const pipeline of pipelines) this.add(pipeline);
  }

  pathOf(file: string): string {
    return relative(this.root, file).replaceAll(sep, "/");
  }

  private add({ pipeline, timeZone, locale, hopVersion }: UsedPipeline): void {
    const { source } = pipeline;
    const [file, home, { environment }] = [this.pathOf(source.file), this.pathOf(homeOf(pipeline)), source];
    let entry = this.index.find((other) => other.file === file && other.environment === environment);
    if (!entry)
      this.index.push((entry = { file, home, environment, timeZone, locale, hopVersion, variables: {} }));
    // A data file stays out, like the files that pipelines read.
    if (dataFormatOf(file)) return;
    this.addFiles(pipeline);
    Object.assign(entry.variables, this.inheritedVariables(pipeline));
  }

  private addFiles(pipeline: LoadedPipeline): void {
    const home = homeOf(pipeline);
    const { members } = familyOf(pipeline, registry);
    const others = otherCalledFiles(members, registry);
    for (const { file } of [...members.map(({ source }) => source), ...others]) {
      const original = readFileSync(file);
      const content = this.stripper.pipeline(original, this.pathOf(file));
      const kind = isWorkflowFile(file) ? "workflow" : "pipeline";
      this.files.set(this.pathOf(file), {
        content,
        kind: content === original ? kind : `${kind}, secrets taken out`,
      });
    }

    const config = join(home, PROJECT_CONFIG);
    if (pipeline.project.home === home) {
      const { configFile = config } = pipeline.project;
      const settings = existsSync(configFile) ? readJsonFile(configFile) : {};
      this.files.set(this.pathOf(config), {
        content: this.stripper.json(settings, this.pathOf(config)),
        kind: "project settings, without secrets",
      });
    }
    for (const { kind, name, file: metadataFile, content: object } of [
      ...members.flatMap(referencedMetadata),
      ...metadataOfOthers(others, pipeline),
      ...pipeline.metadata.used,
    ]) {
      const path = isInside(home, metadataFile)
        ? this.pathOf(metadataFile)
        : `${METADATA_PATH}/${kind}/${name}.json`;
      this.files.set(path, { content: this.stripper.json(object, path), kind: "metadata, without secrets" });
    }
  }

  /** Those that it may use, and that come from the environment, from Hop or from a parent project. */
  private inheritedVariables(pipeline: LoadedPipeline): Record<string, string> {
    const { variables } = pipeline.project;
    const alone = loadProject({
      ...pipeline.source,
      inherited: { variables: {}, metadataFolder: "" },
    }).variables;
    for (const name of startingVariables(pipeline.source, []).keys()) alone.delete(name);
    const { members } = familyOf(pipeline, registry);
    const others = otherCalledFiles(members, registry);
    const objects = [...members.flatMap(referencedMetadata), ...metadataOfOthers(others, pipeline)];
    const settings = [
      ...[...members, ...others].flatMap(({ root }) => xmlSettings(root)),
      ...objects.flatMap(({ content }) => jsonSettings(content)),
    ];
    const used = reach(
      [
        ...settings.flatMap(([, text]) => Variables.namesIn(text)),
        ...Object.values({ ...pipeline.source.variables, ...pipeline.source.parameters }).flatMap(
          Variables.namesIn,
        ),
        ...members.flatMap(({ definition }) => definition.parameters.map(({ name }) => name)),
        // Hop's own switches are read without being mentioned.
        ...[...variables.keys()].filter(
          (name) => name.startsWith("HOP_") && !INSTALLATION_VARIABLE.test(name),
        ),
      ],
      (name) => Variables.namesIn(variables.get(name) ?? ""),
    );
    // The project's name otherwise follows its folder's, which the recipient chooses.
    const inherited = [...variables].filter(
      ([name, value]) => used.has(name) && (alone.get(name) !== value || name === "HOP_PROJECT_NAME"),
    );
    return this.stripper.variables(Object.fromEntries(inherited));
  }
}

/** The project's settings are packed whole, also a variable that is the password of a connection that is not. */
function projectSecrets({ metadata, project }: LoadedPipeline): PipelineSecrets {
  const objects = metadata
    .list()
    .map(({ kind, name }) => unlessFaulty(() => metadata.fork().get(kind, name)));
  const found = secretPlaces({
    documents: objects.map((object) => jsonTree(object)),
    variables: [...project.variables],
  });
  return { ...found, values: [], allValues: [] };
}
