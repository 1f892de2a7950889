import type { Job, JobReport } from "../../jobs/job";
import { isSecretName } from "../../pipeline/secret-names";
import { assignedSecrets, secretMask } from "../../pipeline/secret-text";
import { layerCode, literal } from "../../protocol/cell-code";
import { hasInputs, loadCode } from "../pipelines/load-code";
import { DEFAULT_INSPECT_SECONDS } from "../runs/options";
import type { Session } from "../session";
import { Layer } from "./layer";
import { whereOfConditions } from "./where";

/** Notes how each layer of a job is had again, for "Insert as cell". The code never lets a writer write. */
export function rememberCall(session: Session, job: Job, { layers, secrets }: JobReport): void {
  const { source, engine, trust, assumedSrid: crs } = job;
  const mask = secretMask(secrets);
  const holdsSecret = (text: string): boolean => mask(text) !== text;
  // Rows from a cell's variables are not to be had from a call alone.
  const call = hasInputs(source)
    ? undefined
    : {
        pipeline: loadCode(source, (name, value) => isSecretName(name) || holdsSecret(value)),
        options: {
          engine: engine === "auto" ? undefined : engine,
          trust: trust?.length ? trust : undefined,
          runConfig: source.runConfig,
          crs,
        },
      };
  const rest = call && argumentsOf(job, call.options);
  const code =
    rest && !rest.some(holdsSecret)
      ? [`${job.request.kind}(`, call.pipeline, ...rest.map((part) => `, ${part}`), ")"].flat()
      : undefined;
  const infos = layers.map(({ info }) => info);
  infos.forEach(({ id }, index) => {
    session.layers.get(id).provenance = {
      file: source.file,
      call,
      code: code && layerCode(code, infos, index),
    };
  });
}

/** The layers of a cell's value that no call is known to give, such as a diff's, are had by the cell's own expression. */
export async function rememberExpression(
  value: unknown,
  expression: () => Promise<string | undefined>,
): Promise<void> {
  const { layer, layers } = Object(value) as { layer?: unknown; layers?: unknown };
  const candidates: [unknown, string][] = Array.isArray(layers)
    ? layers.map((each, index) => [each, `.layers[${index}]`])
    : [
        [value, ""],
        [layer, ".layer"],
      ];
  const unknown = candidates.filter(
    (pair): pair is [Layer, string] => pair[0] instanceof Layer && !pair[0].hasCode,
  );
  const code = unknown.length > 0 ? await expression() : undefined;
  if (code === undefined || assignedSecrets(code).length > 0) return;
  for (const [each, path] of unknown) each.noteCode(`(await ${code})${path}`);
}

/** The call's arguments after the pipeline, as code. */
function argumentsOf({ request, write, timeoutSeconds: timeout }: Job, shared: object): string[] | undefined {
  if (write.length > 0 || request.kind === "run") return undefined;
  let parts: unknown[];
  if (request.kind === "inspect") {
    const { sampling, where = [], bbox, geometryField } = request.sample;
    const { mode, size, seed } = sampling;
    const options = {
      mode: mode === "first" ? undefined : mode,
      size,
      seed,
      sources: request.sources === "recorded" ? request.sources : undefined,
      where: where.length > 0 ? whereOfConditions(where) : undefined,
      bbox,
      geometryField,
      timeout: timeout === DEFAULT_INSPECT_SECONDS ? undefined : timeout,
      ...shared,
    };
    parts = [request.selectors.length === 1 ? request.selectors[0] : request.selectors, options];
  } else if (request.kind === "record") {
    const options = { timeout, ...shared };
    parts = [request.selectors, literal(options) === "{}" ? undefined : options];
  } else {
    if (request.also?.length) return undefined;
    const { from, to, caches } = request;
    parts = [{ from, to, caches: caches?.length ? caches : undefined, timeout, ...shared }];
  }
  return parts.slice(0, parts.findLastIndex((part) => part !== undefined) + 1).map(literal);
}
