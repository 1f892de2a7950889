import { mapValues } from "../collections";
import { attempt } from "../errors";
import { type CalledFile, otherCalledFiles } from "./called-files";
import { type Callers, callOf, familyOf, handedDown } from "./children";
import { reach } from "./graph";
import type { LoadedPipeline } from "./load";
import type { MetadataObject } from "./metadata";
import { type SecretPlaces, secretPlaces } from "./secret-places";
import { encoderSeed } from "./secret-text";
import { Variables } from "./variables";
import type { XmlElement } from "./xml";
import { jsonTree } from "./xml-leaves";

/** A tag or key with its text. */
type Setting = [name: string, text: string];

export type PipelineSecrets = SecretPlaces;

/** One job asks many times. */
const known = new WeakMap<LoadedPipeline, PipelineSecrets>();

/** Those of its child pipelines included. A name that is secret in one of them is so in all. */
export function findSecrets(pipeline: LoadedPipeline, callers: Callers): PipelineSecrets {
  const secrets = known.get(pipeline) ?? secretsOf(pipeline, callers);
  known.set(pipeline, secrets);
  return secrets;
}

function secretsOf(pipeline: LoadedPipeline, callers: Callers): PipelineSecrets {
  const { members } = familyOf(pipeline, callers);
  const given = members.map(({ variables }) => variables.entries());
  const others = otherCalledFiles(members, callers);
  const metadata = [...members.flatMap(referencedMetadata), ...metadataOfOthers(others, pipeline)];
  const found = secretPlaces({
    documents: [
      ...members.map(({ root }) => root),
      ...others.map(({ root }) => root),
      ...metadata.map(({ content }) => jsonTree(content)),
    ],
    // A value that another one overrides is as secret as that one.
    variables: [...given.flat(), ...pipeline.project.variables],
    parameters: [
      ...pipeline.definition.parameters.map(({ name, defaultValue }) => [name, defaultValue] as const),
      ...Object.entries({ ...pipeline.source.variables, ...pipeline.source.parameters }),
    ],
    seed: encoderSeed(pipeline.variables),
  });
  // A child gets its variables resolved, so they hold the secrets that their texts only name.
  const handed = members.flatMap(({ definition }) =>
    definition.transforms.flatMap((transform) => handedDown(callOf(transform, callers))),
  );
  const feeders = (fed: string): string[] =>
    [...given.flat(), ...handed].flatMap(([name, text]) => (name === fed ? Variables.namesIn(text) : []));
  const holders = handed
    .map(([name]) => name)
    .filter((name) => [...reach([name], feeders)].some((feeder) => found.secretVariables.has(feeder)));
  return { ...found, secretVariables: new Set([...found.secretVariables, ...holders]) };
}

/** The metadata objects that the pipeline names, and those that they name. It need not be able to run. */
export function referencedMetadata(pipeline: LoadedPipeline): MetadataObject[] {
  return metadataNamedBy(
    ["transform", "actions/action"].flatMap((path) => pipeline.root.children(path)),
    pipeline,
  );
}

export function metadataOfOthers(others: readonly CalledFile[], pipeline: LoadedPipeline): MetadataObject[] {
  return others.flatMap(({ root, variables }) => metadataNamedBy([root], { ...pipeline, variables }));
}

export function metadataNamedBy(
  transforms: readonly XmlElement[],
  { metadata, variables }: LoadedPipeline,
): MetadataObject[] {
  const available = metadata.list();
  const own = metadata.fork();
  const named = (settings: Setting[]): typeof available => {
    const texts = new Set(
      settings.map(([, text]) => (text.length < 300 ? variables.resolveIfPossible(text) : "")),
    );
    return available.filter(({ name }) => texts.has(name));
  };
  // Unit tests are named after pipelines and transforms, and a run never reads them.
  const transformSettings = transforms.flatMap(xmlSettings);
  reach(named(transformSettings), ({ kind, name }) => {
    // A transform that needs it reports a fault.
    return kind === "unit-test" ? [] : (attempt(() => named(jsonSettings(own.get(kind, name)))) ?? []);
  });
  return own.used;
}

export function xmlSettings(element: XmlElement): Setting[] {
  return element.elements.length > 0
    ? element.elements.flatMap(xmlSettings)
    : [[element.tag, element.content]];
}

export function jsonSettings(value: unknown, key = ""): Setting[] {
  if (typeof value === "string") return [[key, value]];
  if (Array.isArray(value)) return value.flatMap((item) => jsonSettings(item, key));
  return Object.entries(value ?? {}).flatMap(([name, member]) => jsonSettings(member, name));
}

/** A copy of a JSON value with each text replaced. */
export function mapJsonSettings(
  value: unknown,
  replace: (name: string, text: string) => string,
  key = "",
): unknown {
  if (typeof value === "string") return replace(key, value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapJsonSettings(item, replace, key));
  return mapValues({ ...value }, (member, name) => mapJsonSettings(member, replace, name));
}
