import { type LoadedPipeline, type PipelineSource, readPipeline } from "../../pipeline/load";
import { isSecretName } from "../../pipeline/secret-names";
import { secretMask } from "../../pipeline/secret-text";
import { jsonSettings, type PipelineSecrets, referencedMetadata, xmlSettings } from "../../pipeline/secrets";
import { Variables } from "../../pipeline/variables";
import type { ParameterFacts } from "../../protocol/pipeline-panel";

function secretTest({
  secretVariables,
  values,
}: PipelineSecrets): (name: string, ...texts: string[]) => boolean {
  const mask = secretMask(values);
  return (name, ...texts) =>
    secretVariables.has(name) || isSecretName(name) || texts.some((text) => mask(text) !== text);
}

export function secretNames({ source }: LoadedPipeline, secrets: PipelineSecrets): string[] {
  const isSecret = secretTest(secrets);
  const given = [...Object.entries(source.parameters), ...Object.entries(source.variables)];
  return given.filter(([name, value]) => isSecret(name, value)).map(([name]) => name);
}

/** The declared parameters, those that were given, and the variables that nothing sets. */
export function parametersOf(
  pipeline: LoadedPipeline,
  secrets: PipelineSecrets,
  read: (source: PipelineSource) => LoadedPipeline = readPipeline,
): ParameterFacts[] {
  const { source, root, definition } = pipeline;
  const isSecret = secretTest(secrets);
  const mask = secretMask(secrets.values);
  const given = new Map(Object.entries(source.parameters));
  const { variables: defaults } = given.size > 0 ? read({ ...source, parameters: {} }) : pipeline;
  const descriptions = new Map(
    ["info/parameters/parameter", "parameters/parameter"]
      .flatMap((path) => root.children(path))
      .map((parameter) => [parameter.text("name"), parameter.text("description")]),
  );
  const names = [
    ...definition.parameters.map(({ name }) => name),
    ...[...new Set([...given.keys(), ...unsetVariables(pipeline)])].sort(),
  ];
  return [...new Set(names)].map((name) => {
    const [value, fallback, description] = [given.get(name), defaults.get(name), descriptions.get(name)];
    const facts = { name, description: description && mask(description), isSet: Boolean(value || fallback) };
    if (isSecret(name, value ?? "", fallback ?? "")) return { ...facts, isSecret: true };
    return { ...facts, value, fallback, isSecret: false };
  });
}

function unsetVariables(pipeline: LoadedPipeline): string[] {
  const settings = [
    ...pipeline.root.children("transform").flatMap(xmlSettings),
    ...referencedMetadata(pipeline).flatMap(({ content }) => jsonSettings(content)),
  ];
  // Not the form %%NAME%%, which may be a piece of a password.
  const references = settings.flatMap(
    ([, text]) => pipeline.variables.resolveIfPossible(text).match(/\$\{[\w.]+\}/g) ?? [],
  );
  return references.flatMap(Variables.namesIn).filter((name) => !name.startsWith("Internal."));
}
