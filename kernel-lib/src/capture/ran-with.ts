import type { Topology } from "../engine/topology";
import { dataFormatOf } from "../pipeline/data-file";
import { replaceFolder } from "../pipeline/paths";
import { isSecretName } from "../pipeline/secret-names";
import { secretMask } from "../pipeline/secret-text";
import { findSecrets } from "../pipeline/secrets";
import type { RanWith } from "../protocol/result";
import { registry } from "../transforms/registry";

const known = new WeakMap<Topology, RanWith | undefined>();

/** Undefined if there is neither an environment nor a parameter. */
export function ranWithOf(topology: Topology): RanWith | undefined {
  // Every layer of a run asks, and the search for secrets goes through all transforms.
  if (!known.has(topology)) known.set(topology, describe(topology));
  return known.get(topology);
}

function describe(topology: Topology): RanWith | undefined {
  const { pipeline } = topology;
  const replaced = [...pipeline.inputs.keys()].filter((name) => topology.isReplaced(name));
  const { source, definition, project, variables } = pipeline;
  const environment = project.variables.get("HOP_ENVIRONMENT_NAME");
  const names = new Set([
    ...definition.parameters.map(({ name }) => name).filter((name) => variables.get(name)),
    // A workflow also hands down Hop's own variables, with ids that are new in each run.
    ...Object.keys({ ...source.parameters, ...source.variables }).filter(
      (name) => !name.startsWith("Internal."),
    ),
  ]);
  if ((!environment && names.size + replaced.length === 0) || dataFormatOf(source.file)) return undefined;
  const { secretVariables, values } = findSecrets(pipeline, registry);
  const mask = secretMask(values);
  // What a workflow hands down has its paths spelled out.
  const short = (value: string): string =>
    source.calledAfter && project.home ? replaceFolder(value, project.home, "${PROJECT_HOME}") : value;
  const parameters = [...names].sort().map((name) => {
    const isSecret = secretVariables.has(name) || isSecretName(name);
    return [name, isSecret ? "***" : short(mask(variables.get(name) ?? ""))];
  });
  return {
    ...(environment && { environment }),
    parameters: Object.fromEntries(parameters),
    ...(replaced.length > 0 && { replaced }),
  };
}
