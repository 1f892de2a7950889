import type { Registry } from "../engine/topology";
import { InspectorError, UsageError } from "../errors";
import { callOf } from "../pipeline/children";
import { startedTransforms } from "../pipeline/definition";
import { type LoadedPipeline, type PipelineSource, readPipeline, type SoughtRun } from "../pipeline/load";
import { countLabel } from "../protocol/labels";

/** One run of a child pipeline, as a pipeline by itself. */
export interface ChildRun {
  readonly source: PipelineSource;
  /** The transforms that get the group's rows. */
  readonly takers: readonly string[];
}

/** Watches an executor for one of its runs. The executor then gives that run's rows as its MAIN stream. */
export class RunSeeker implements SoughtRun {
  readonly transform: string;
  readonly copy: number;
  readonly number: number;
  private count = 0;
  private child?: LoadedPipeline;

  constructor(
    { transform, copy, number }: Omit<SoughtRun, "onRun">,
    { graph }: LoadedPipeline,
    private readonly registry: Registry,
  ) {
    const definition = graph.get(transform);
    if (!callOf(definition, registry)?.runsPerGroup)
      throw new UsageError(`"${definition.name}" is no Pipeline executor.`);
    [this.transform, this.copy, this.number] = [definition.name, copy, number];
  }

  onRun(child: LoadedPipeline | undefined): void {
    this.count++;
    this.child ??= child;
  }

  found(parent: PipelineSource): ChildRun {
    const { child, registry } = this;
    if (!child) {
      throw new InspectorError(
        `"${this.transform}" runs its pipeline ${countLabel(this.count, "time")}, so there is no run ${this.number}.`,
      );
    }
    const { definition, graph } = child;
    return {
      source: standingAlone(child, parent),
      takers: [...startedTransforms(definition)].filter(
        (name) => registry(graph.get(name).type)?.takesResultRows,
      ),
    };
  }
}

/** The source that loads a child by itself, with all that was handed down to it. */
export function standingAlone(child: LoadedPipeline, parent: PipelineSource): PipelineSource {
  const { definition, variables } = child;
  const parameters = Object.fromEntries(
    definition.parameters.map(({ name }) => [name, variables.given(name) ?? ""]),
  );
  let source: PipelineSource = {
    ...parent,
    ...{ file: child.source.file, parameters, variables: {}, inputs: undefined, runConfig: undefined },
  };
  if (readPipeline(source).project.home !== child.project.home)
    source = { ...source, project: child.project.home };
  const alone = readPipeline(source);
  const inherited = variables
    .entries()
    .filter(([name, value]) => !OWN_VARIABLE.test(name) && alone.variables.given(name) !== value);
  return {
    ...source,
    variables: Object.fromEntries(inherited),
    ...(alone.hopVersion !== child.hopVersion && { hopVersion: child.hopVersion }),
  };
}

const OWN_VARIABLE = /^Internal\.(Pipeline|Transform|Entry)\./;
