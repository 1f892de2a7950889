import { mapValues, pickBy } from "../collections";
import { fileInput, inputFiles } from "../pipeline/inputs";
import type { PipelineSource } from "../pipeline/load";
import type { Fingerprinter } from "./fingerprint";
import type { Fingerprint, Manifest } from "./manifest";

/** What a manifest keeps of how its pipeline was loaded, so that a later process can judge the cache by itself. */
export function loadOptionsOf(recorder: Fingerprinter, { transforms }: Fingerprint): Manifest["loadedWith"] {
  const { project, environment, runConfig, workingFolder, timeZone, locale, parameters, variables, paths } =
    recorder.topology.pipeline.source;
  const isUsed = (name: string): boolean =>
    transforms.some((print) => print.variables.some((one) => one.name === name));
  // What a parent hands down is used under another name.
  const hasChildren = transforms.some(({ children }) => children);
  const secrets = Object.entries({ ...variables, ...parameters }).flatMap(([name, value]) =>
    recorder.exactVariable(name).mayBeSecret || recorder.mask(value) !== value ? name : [],
  );
  const kept = (values: Readonly<Record<string, string>>): Record<string, string> =>
    pickBy(values, (_, name) => (hasChildren || isUsed(name)) && !secrets.includes(name));
  const unlessSecret = (path?: string): string | undefined =>
    path && recorder.mask(path) === path ? path : undefined;
  const files = Object.entries(inputFiles(recorder.topology.pipeline.source.inputs)).filter(([, file]) =>
    unlessSecret(file),
  );
  return {
    ...{ project: unlessSecret(project), workingFolder: unlessSecret(workingFolder) },
    ...{ environment, runConfig, timeZone, locale, hopVersion: recorder.topology.pipeline.source.hopVersion },
    paths: Object.entries(paths ?? {})
      .flat()
      .every(unlessSecret)
      ? paths
      : undefined,
    ...{ parameters: kept(parameters), variables: kept(variables), secrets },
    ...(files.length > 0 && { inputs: Object.fromEntries(files) }),
  };
}

/** `source` gives the file, and the secrets that the manifest lacks. */
export function asRecorded(source: PipelineSource, options: Manifest["loadedWith"]): PipelineSource {
  if (!options) return source;
  const { project, environment, runConfig, timeZone, locale, workingFolder = source.workingFolder } = options;
  const secretsOf = (values: Readonly<Record<string, string>>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).filter(([name]) => options.secrets.includes(name)));
  return {
    ...source,
    ...{ project, environment, runConfig, timeZone, locale, workingFolder },
    inputs: {
      ...source.inputs,
      ...mapValues(options.inputs ?? {}, (file) => fileInput(file)),
    },
    paths: options.paths,
    hopVersion: options.hopVersion ?? source.hopVersion,
    parameters: { ...secretsOf(source.parameters), ...options.parameters },
    variables: { ...secretsOf(source.variables), ...options.variables },
  };
}
