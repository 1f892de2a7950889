import { UsageError } from "../../errors";
import { dataFormatOf } from "../../pipeline/data-file";
import { readNow } from "../calls";
import { checker, signalShape } from "../checker";
import type { Layer } from "../layers/layer";
import { SOURCE_OPTIONS, type SourceOptions } from "../pipelines/load-options";
import { currentSurroundings, sourceFor } from "../pipelines/pipeline-source";
import { sridOfOption } from "../runs/options";
import { reportWithoutRun, Result } from "../runs/result";
import type { Session } from "../session";

export interface TableOptions extends Pick<
  SourceOptions,
  "project" | "environment" | "variables" | "paths" | "timeZone" | "crs"
> {
  /** Cancels the call, as the kernel's interrupt does. */
  signal?: AbortSignal;
}

const { project, environment, variables, paths, timeZone, crs } = SOURCE_OPTIONS;
const checkOptions = checker<TableOptions>({
  project,
  environment,
  variables,
  paths,
  timeZone,
  crs,
  signal: signalShape,
});

/** @internal */
export function tableIn(
  session: Session,
  connection: string,
  name: string,
  options?: TableOptions,
): Promise<Layer> {
  const read = readNow(() => {
    if (typeof connection !== "string" || typeof name !== "string")
      throw new UsageError('Give a connection and a table, as in table("gis", "res.canton").');
    const { crs: system, ...loading } = checkOptions(options);
    const isTold = Object.keys(loading).some((option) => option !== "signal");
    const here = sourceFor("table.hpl", loading, currentSurroundings());
    // A notebook often lies beside its project, and not in it.
    const loaded = isTold ? [] : [...session.loaded.values()].filter(({ file }) => !dataFormatOf(file));
    return { sources: [here, ...loaded.reverse()], assumedSrid: sridOfOption(system) };
  });
  return session.calls.add(async ({ signal, onEvent }) => {
    const started = performance.now();
    const request = { ...(await read), connection, name, workFolder: (await session.workspace()).folder };
    const watch = { signal, onEvent, killIfStuck: true };
    const { layer, secrets } = await session.runner.call("readTable", request, watch);
    session.layers.hold(layer, "code");
    const report = reportWithoutRun([layer], [], (performance.now() - started) / 1000);
    return new Result(session, connection, { ...report, secrets }).layers[0];
  }, options?.signal);
}
