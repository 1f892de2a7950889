import { relative, sep } from "node:path";
import { isSecretName, secretMask } from "../pipeline/secret-text";
import { type Code, layerCode, literal } from "../protocol/cell-code";
import type { Job, JobReport } from "../replay/job";
import { currentSurroundings } from "./pipeline-source";
import type { Session } from "./session";
import { whereOfConditions } from "./where";

/** Notes how each layer of a job is had again, for "Insert as cell". The code never lets a writer write. */
export function rememberCall(session: Session, job: Job, { layers, secrets }: JobReport): void {
  const mask = secretMask(secrets);
  const call = callCode(job, (text) => mask(text) !== text);
  const infos = layers.map(({ info }) => info);
  infos.forEach(({ id }, index) => {
    session.layers.get(id).provenance = {
      file: job.source.file,
      code: call && layerCode(call, infos, index),
    };
  });
}

function callCode(job: Job, holdsSecret: (text: string) => boolean): Code | undefined {
  const { source, request, write, assumedSrid: crs } = job;
  // Rows from a cell's variables, and rows that depend on writing, are not to be had from a call alone.
  if (source.inputs && Object.keys(source.inputs).length > 0) return undefined;
  if (write.length > 0 || request.kind === "run") return undefined;

  let parts: unknown[];
  if (request.kind === "inspect") {
    const { sampling, where = [], bbox, geometryField } = request.sample;
    const { mode, size, seed } = sampling;
    const options = {
      mode: mode === "first" ? undefined : mode,
      size,
      seed,
      where: where.length > 0 ? whereOfConditions(where) : undefined,
      bbox,
      geometryField,
      timeout: job.timeoutSeconds === 60 ? undefined : job.timeoutSeconds,
      crs,
    };
    parts = [request.selectors.length === 1 ? request.selectors[0] : request.selectors, options];
  } else if (request.kind === "record") {
    const options = { timeout: job.timeoutSeconds, crs };
    parts = [request.selectors, literal(options) === "{}" ? undefined : options];
  } else {
    if (request.also?.length) return undefined;
    const { from, to, caches } = request;
    parts = [{ from, to, caches: caches?.length ? caches : undefined, timeout: job.timeoutSeconds, crs }];
  }
  const rest = parts.slice(0, parts.findLastIndex((part) => part !== undefined) + 1).map(literal);
  if (rest.some(holdsSecret)) return undefined;
  return [`${request.kind}(`, loadCode(job, holdsSecret), ...rest.map((part) => `, ${part}`), ")"].flat();
}

function loadCode({ source }: Job, holdsSecret: (text: string) => boolean): Code {
  const usual = currentSurroundings();
  const path = (file: string): { path: string } => ({
    path: relative(usual.workingFolder, file).replaceAll(sep, "/") || ".",
  });
  const texts = (values: Readonly<Record<string, string>>): string | undefined => {
    const members = Object.entries(values).map(([name, value]) => {
      const isSecret = isSecretName(name) || holdsSecret(value);
      return `${literal(name)}: ${isSecret ? `process.env[${literal(name)}]!` : literal(value)}`;
    });
    return members.length > 0 ? `{ ${members.join(", ")} }` : undefined;
  };
  const { environment, timeZone, locale, data } = source;
  const options = Object.entries<Code | undefined>({
    ...Object.fromEntries(Object.entries(data ?? {}).map(([name, value]) => [name, literal(value)])),
    project: source.project && [path(source.project)],
    environment: environment && (/\.json$/i.test(environment) ? [path(environment)] : literal(environment)),
    parameters: texts(source.parameters),
    variables: texts(source.variables),
    timeZone: timeZone === (data ? "UTC" : usual.timeZone) ? undefined : literal(timeZone),
    locale: locale === usual.locale ? undefined : literal(locale),
  }).flatMap(([name, code]) => (code ? [[`${name}: `, code].flat()] : []));
  if (options.length === 0) return [path(source.file)];
  const members = options.flatMap((option, index) => (index === 0 ? option : [", ", ...option]));
  return ["await loadPipeline(", path(source.file), ", { ", ...members, " })"];
}
