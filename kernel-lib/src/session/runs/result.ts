import { basename } from "node:path";
import type { HopCount } from "../../engine/engine";
import { InspectorError } from "../../errors";
import type { JobReport } from "../../jobs/job";
import type { PipelineSource } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import { portablePath } from "../../pipeline/source-paths";
import { resultBundle } from "../../protocol/bundle";
import { statusLabel, withLayersSources } from "../../protocol/labels";
import {
  type LayerSnapshot,
  type MimeBundle,
  type Origin,
  RESULT_FORMAT_VERSION,
  type RunStatus,
} from "../../protocol/result";
import type { View } from "../../protocol/view";
import type { ActionOutcome } from "../../protocol/workflow";
import type { StoredLayer } from "../../query/query-service";
import type { Plan } from "../../replay/plan";
import { isSameName } from "../../values/text";
import { type Displayable, toMimeBundle } from "../display";
import { Layer } from "../layers/layer";
import { savedPaths } from "../pipelines/load-code";
import type { Session } from "../session";

/** What `inspect`, `record`, `replay` and `run` give. As a cell's value it shows as map and table. */
export class Result implements Displayable {
  /** One per stream, in the order asked. */
  readonly layers: Layer[];
  readonly status: RunStatus;
  /** The rows that each hop carried until the run ended. */
  readonly hops: HopCount[];
  /** For a replay, or an inspection that started from caches: those that it read and the transforms that it executed. */
  readonly plan?: Plan;
  /** For a workflow: what each action that started did. */
  readonly actions?: ActionOutcome[];
  readonly [toMimeBundle]: () => Promise<MimeBundle>;

  /** @internal A result without a pipeline has its heading as `source`. */
  constructor(session: Session, source: PipelineSource | string = "cache", report: JobReport) {
    const { status } = report;
    for (const secret of report.secrets) session.secrets.add(secret);
    const display = async (
      layers: readonly Layer[],
      { graph, account }: Pick<JobReport, "graph" | "account">,
      view?: View,
    ): Promise<MimeBundle> => {
      const stored = layers.map(({ info }) => session.layers.stored(info));
      const params = {
        layers: stored,
        workFolder: (await session.workspace()).folder,
        secrets: [...session.secrets],
        rows: session.settings.snapshotRows,
        view,
      };
      const snapshots = layers.length > 0 ? await session.querier.call("snapshots", params) : [];
      return resultBundle({
        version: RESULT_FORMAT_VERSION,
        pipeline: typeof source === "string" ? source : basename(source.file),
        origin: typeof source === "string" ? undefined : originOf(source),
        status,
        ...(graph && { graph }),
        ...(account && { account }),
        layers: view ? snapshots.map((snapshot) => inView(session, snapshot, view)) : snapshots,
      });
    };
    this.layers = report.layers.map(
      ({ info }) => new Layer(session, info, (layer, view) => display([layer], {}, view)),
    );
    this.status = status;
    this.hops = report.hops;
    this.plan = report.plan;
    if (report.actions) this.actions = report.actions;
    this[toMimeBundle] = () => display(this.layers, report);
  }

  /** The layer of a transform. `peer` chooses among its targets, its error hop and its inputs. */
  layer(transform: string, peer?: string): Layer {
    const own = this.layers.filter(({ stream }) => isSameName(stream.transform, transform));
    const found = own.find(({ stream }) => stream.peer?.toLowerCase() === peer?.toLowerCase());
    if (found) return found;
    if (peer === undefined && own.length === 1) return own[0];
    throw new InspectorError(
      `There is no such layer. The result has:\n${this.layers.map(({ label }) => label).join("\n")}`,
    );
  }

  /** Deletes its samples, and ends the protection of its caches. */
  async close(): Promise<void> {
    await Promise.all(this.layers.map((layer) => layer.close()));
  }
}

/** A run that failed, was cancelled, or timed out before its caches were complete. */
export class RunError extends InspectorError {
  /** The rows captured until then. */
  declare readonly result: Result;

  constructor(result: Result) {
    super(result.status.error ?? `${statusLabel(result.status)}.`);
    Object.defineProperty(this, "result", { value: result });
  }
}

/** @internal For a result whose layers were opened or worked out, with no pipeline running. */
export function reportWithoutRun(layers: StoredLayer[], notes: string[], seconds: number): JobReport {
  const status: RunStatus = { ending: "completed", held: [], written: [], notes, seconds };
  return { status: withLayersSources(status, layers), layers, hops: [], secrets: [] };
}

function originOf(source: PipelineSource): Origin {
  const { file, project, environment, timeZone, locale, hopVersion, workingFolder } = source;
  return {
    file: portablePath(workingFolder, file),
    project: project && portablePath(workingFolder, project),
    environment,
    timeZone,
    locale,
    hopVersion,
    paths: savedPaths(source),
  };
}

/** Also that of a run that failed or was cancelled. */
export function resultAnyway<T extends Result>(call: Promise<T>): Promise<T> {
  return call.catch((error) => (error instanceof RunError ? (error.result as T) : Promise.reject(error)));
}

/** A snapshot whose output opens in a view. Code follows that view from now on, even before a widget shows it. */
export function inView(session: Session, snapshot: LayerSnapshot, view: View): LayerSnapshot {
  const viewId = session.layers.get(snapshot.info.id).states.announce(view, session.hasPage);
  const mask = secretMask([...session.secrets]);
  const filters = view.filters.map((filter) => ({ ...filter, value: filter.value && mask(filter.value) }));
  return { ...snapshot, view: { sort: view.sort, filters, search: mask(view.search) }, viewId };
}
