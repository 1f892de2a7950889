import { reach } from "./graph";
import type { LoadedPipeline } from "./load";
import type { MetadataObject } from "./metadata";
import { decryptPassword, embeddedSecrets, isSecretName, isSecretSetting } from "./secret-text";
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

export function findSecrets(pipeline: LoadedPipeline): PipelineSecrets {
  const variables = new Map(pipeline.variables.entries());
  const settings = [
    ...xmlSettings(pipeline.root),
    ...referencedMetadata(pipeline).flatMap(({ content }) => jsonSettings(content)),
  ];
  const credentials = [
    ...settings.flatMap(([name, text]) => (isSecretSetting(name) ? [text] : embeddedSecrets(text))),
    ...[...variables.values()].flatMap(embeddedSecrets),
  ];
  const withFeeders = (names: string[]): Set<string> =>
    reach(names, (name) => Variables.namesIn(variables.get(name) ?? ""));
  const credentialVariables = withFeeders(credentials.flatMap(Variables.namesIn));
  const secretVariables = withFeeders([
    ...credentialVariables,
    ...[...variables.keys()].filter(isSecretName),
  ]);

  // A value that another one overrides is as secret as that one.
  const everyValue = [
    ...variables,
    ...pipeline.project.variables,
    ...pipeline.definition.parameters.map(({ name, defaultValue }) => [name, defaultValue]),
  ];
  const texts = [
    ...credentials,
    ...everyValue.flatMap(([name, value]) => (secretVariables.has(name) ? [value] : [])),
  ];
  const literals = texts.filter(
    (text) => !SWITCH_OR_BLANK.test(text) && Variables.namesIn(text).length === 0,
  );
  const seed = variables.get("HOP_TWO_WAY_PASSWORD_ENCODER_SEED")?.match(/^\d+$/)?.[0];
  const values = new Set(literals.flatMap((text) => [text, decryptPassword(text, seed)]));
  return { credentialVariables, secretVariables, values: [...values] };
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
