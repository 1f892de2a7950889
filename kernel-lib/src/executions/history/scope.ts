import { basename, dirname } from "node:path";
import { environmentOf, homeOf, type PipelineSource } from "../../pipeline/load";
import { Metadata } from "../../pipeline/metadata";
import { loadProject, type Project } from "../../pipeline/project";
import { runConfigurationVariables } from "../../pipeline/run-configuration";
import { Variables } from "../../pipeline/variables";
import { readPipelineOrWorkflow } from "../../pipeline/workflow";
import { isWorkflowFile } from "../../pipeline/workflow-definition";
import type { LocationChoice } from "../../protocol/executions";
import { configuredHistory, defaultRunConfiguration, EMBEDDED, openChosenLocation } from "../choice";
import type { Location } from "../location";
import { locationNames } from "../open-location";
import type { LocationContext } from "../settings";

/** Whose history is meant, in a form that can go to another process. */
export interface HistoryScope {
  /** Without `isOfPipeline`, its file only says where to look for the project. */
  readonly source: PipelineSource;
  readonly isOfPipeline: boolean;
  readonly cacheRoot: string;
  /** By default where `run` records. */
  readonly location?: string;
}

/** A project as it is now. */
export class OpenScope {
  readonly context: LocationContext;
  readonly project: Project;
  /** Only the runs of this name are meant. */
  readonly pipelineName?: string;
  readonly type: "Pipeline" | "Workflow";
  /** What locations advise, such as the statement that extends an older table. */
  readonly advice = new Set<string>();
  private readonly runConfig?: string;

  constructor(private readonly scope: HistoryScope) {
    const { source } = scope;

    this.project = loadProject(source);
    const metadata = new Metadata(this.project.metadataFolders, this.project.hints.join(" "));
    const runConfig = (this.runConfig = source.runConfig ?? defaultRunConfiguration(metadata));
    const pipeline = scope.isOfPipeline ? readPipelineOrWorkflow({ ...source, runConfig }) : undefined;
    const variables =
      pipeline?.variables ??
      new Variables(
        new Map([
          ...this.project.variables,
          ...(runConfig ? runConfigurationVariables(metadata, runConfig) : []),
          ...Object.entries({ ...source.variables, ...source.parameters }),
        ]),
      );
    this.type = isWorkflowFile(source.file) ? "Workflow" : "Pipeline";
    this.pipelineName = pipeline?.definition.name;
    this.context = {
      metadata,
      variables,
      workingFolder: dirname(source.file),
      home: pipeline ? homeOf(pipeline) : this.project.home,
      environment: environmentOf({ variables, source }),
      log: (message) => this.advice.add(message),
    };
  }

  get choice(): LocationChoice {
    const { context, project, scope } = this;
    return {
      location: scope.location ?? configuredHistory(context, this.runConfig).location ?? EMBEDDED,
      locations: [...new Set([EMBEDDED, ...locationNames(context)])],
      project: project.home && basename(project.home),
      timeZone: context.environment.timeZone,
    };
  }

  async use<T>(work: (location: Location) => Promise<T>): Promise<T> {
    const location = openChosenLocation(this.choice.location, this.scope.cacheRoot, this.context);
    try {
      return await work(location);
    } finally {
      await location.close().catch(() => {});
    }
  }
}
