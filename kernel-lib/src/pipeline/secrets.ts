import { familyOf, handedDown } from "./children";
import { reach } from "./graph";
import type { LoadedPipeline } from "./load";
import type { MetadataObject } from "./metadata";
import { decryptPassword, embeddedSecrets, encoderSeed, isSecretName, isSecretSetting } from "./secret-text";
import { Variables } from "./variables";
import type { XmlElement } from "./xml";

const SWITCH_OR_BLANK = /^\s*(y|n|yes|no|true|false|)\s*$/i;

/** A tag or key with its text. */
type Setting = [name: string, text: string];

export interface PipelineSecrets {
  /** Variables that feed a password, token or key setting. They cannot change rows. */
  readonly credentialVariables: ReadonlySet<string>;
  /** Those, and the variables that are named like secrets or feed one that is. */
  readonly secretVariables: ReadonlySet<string>;
  /** The clear and the encrypted texts. */
  readonly values: readonly string[];
}

/** Those of its child pipelines included. A name that is secret in one of them is so in all. */
export function findSecrets(pipeline: LoadedPipeline): PipelineSecrets {
  const { members } = familyOf(pipeline);
  const handed = members.flatMap(({ root }) => root.children("transform").flatMap(handedDown));
  const variables = [...members.flatMap((member) => member.variables.entries()), ...handed];
  const settings = members.flatMap((member) => [
    ...xmlSettings(member.root),
    ...referencedMetadata(member).flatMap(({ content }) => jsonSettings(content)),
  ]);
  const credentials = [
    ...settings.flatMap(([name, text]) => (isSecretSetting(name) ? [text] : embeddedSecrets(text))),
    ...variables.flatMap(([, text]) => embeddedSecrets(text)),
  ];
  const withFeeders = (names: string[]): Set<string> =>
    reach(names, (fed) => variables.flatMap(([name, text]) => (name === fed ? Variables.namesIn(text) : [])));
  const credentialVariables = withFeeders(credentials.flatMap(Variables.namesIn));
  const secretVariables = withFeeders([
    ...credentialVariables,
    ...variables.map(([name]) => name).filter(isSecretName),
  ]);

  // A value that another one overrides is as secret as that one.
  const everyValue = [
    ...variables,
    ...pipeline.project.variables,
    ...members.flatMap(({ definition }) =>
      definition.parameters.map(({ name, defaultValue }) => [name, defaultValue]),
    ),
  ];
  const texts = [
    ...credentials,
    ...everyValue.flatMap(([name, value]) => (secretVariables.has(name) ? [value] : [])),
  ];
  const literals = texts.filter(
    (text) => !SWITCH_OR_BLANK.test(text) && Variables.namesIn(text).length === 0,
  );
  const seed = encoderSeed(pipeline.variables);
  const values = new Set(literals.flatMap((text) => [text, decryptPassword(text, seed)]));
  // A child gets its variables resolved, so they hold the secrets that their texts only name.
  const holdsSecret = (name: string): boolean =>
    [...withFeeders([name])].some((feeder) => secretVariables.has(feeder));
  for (const [name] of handed) if (holdsSecret(name)) secretVariables.add(name);
  return { credentialVariables, secretVariables, values: [...values] };
}

/** Whether a mapping spells out the value of a secret variable that it hands down. */
export function handsDownSecret(mapping: XmlElement, secretVariables: ReadonlySet<string>): boolean {
  const isLiteral = Variables.namesIn(mapping.text("input") ?? "").length === 0;
  return isLiteral && secretVariables.has(mapping.text("variable") ?? "");
}

/** The metadata objects that the pipeline names, and those that they name. It need not be able to run. */
export function referencedMetadata({ root, metadata, variables }: LoadedPipeline): MetadataObject[] {
  const available = metadata.list();
  const own = metadata.fork();
  const named = (settings: Setting[]): typeof available => {
    const texts = new Set(
      settings.map(([, text]) => (text.length < 300 ? variables.resolveIfPossible(text) : "")),
    );
    return available.filter(({ name }) => texts.has(name));
  };
  // Unit tests are named after pipelines and transforms, and a run never reads them.
  const transformSettings = root.children("transform").flatMap(xmlSettings);
  reach(named(transformSettings), ({ kind, name }) => {
    try {
      return kind === "unit-test" ? [] : named(jsonSettings(own.get(kind, name)));
    } catch {
      // A transform that needs it reports the fault.
      return [];
    }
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
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [name, mapJsonSettings(member, replace, name)]),
  );
}
