import type { Finding, Recorded } from "../../analysis/lineage/analysis";
import type { LostRequest } from "../../analysis/lineage/lost";
import type { Recordings } from "../../analysis/lineage/plan";
import { inheritedFrom } from "../../capture/inheritance";
import { Refusal, UsageError } from "../../errors";
import type { PipelineSource } from "../../pipeline/load";
import { secretMask } from "../../pipeline/secret-text";
import { literal } from "../../protocol/cell-code";
import { extentLabel, freshnessLabel } from "../../protocol/labels";
import { isWhole } from "../../protocol/result";
import type { StoredLayer } from "../../query/query-service";
import type { CallOptions } from "../../system/worker-process";
import { type CallContext, readNow } from "../calls";
import { GivenLayers } from "../layers/given-layers";
import { conditionsOf, type Where, whereOfConditions } from "../layers/where";
import { type PipelineLike, sourceIn } from "../pipelines/pipeline";
import { orderOf, performJob, reachedSource } from "../runs/jobs";
import type { Result } from "../runs/result";
import type { Session } from "../session";
import {
  checkLostOptions,
  checkTraceOptions,
  type FollowOptions,
  type LostOptions,
  type TraceOptions,
} from "./lineage-options";
import { type Followed, Lost, Trace } from "./lineage-results";

/** @internal */
export function lostIn(session: Session, pipeline: PipelineLike, options: LostOptions): Promise<Lost> {
  const checked = readNow(() => ({ ...checkLostOptions(options) }));
  const loaded = readNow(() => sourceIn(session, pipeline));
  const given = typeof options?.to === "object" ? new GivenLayers(session, options.to) : undefined;
  return session.calls.add(async (context) => {
    await using target = given;
    const { from, to, key, via, toKey, ...rest } = await checked;
    const request: LostRequest = {
      from,
      to: typeof to === "string" ? to : via,
      key: [key].flat(),
      target: target && {
        layer: wholeTarget(await target.open(context.signal)),
        key: toKey ? [toKey].flat() : undefined,
      },
    };
    const followed = await follow(session, await loaded, rest, context, {
      plan: (source) => session.analyser.call("planLost", { source, request }, context),
      analyse: (recorded) => session.analyser.call("lost", { recorded, request }, watching(context)),
    });
    if (typeof to === "string") rememberCode(session, followed.finding, "lost", [], { from, to, key });
    return new Lost(session, followed);
  }, options?.signal);
}

/** @internal */
export function traceIn(
  session: Session,
  pipeline: PipelineLike,
  row: Where,
  options?: TraceOptions,
): Promise<Trace> {
  const checked = readNow(() => {
    const { at, to, ...rest } = checkTraceOptions(options);
    const where = typeof row === "object" && row !== null ? conditionsOf(row) : [];
    if (where.length === 0) throw new UsageError("Say which row, as in trace(pipeline, { id: 293 }).");
    return { request: { where, at, to }, rest };
  });
  const loaded = readNow(() => sourceIn(session, pipeline));
  return session.calls.add(async (context) => {
    const { request, rest } = await checked;
    const followed = await follow(session, await loaded, rest, context, {
      plan: (source) => session.analyser.call("planTrace", { source, request }, context),
      analyse: (recorded) => session.analyser.call("trace", { recorded, request }, watching(context)),
    });
    const { where, at, to } = request;
    rememberCode(session, followed.finding, "trace", [whereOfConditions(where)], { at, to });
    return new Trace(session, followed);
  }, options?.signal);
}

interface Work<T> {
  plan(source: PipelineSource): Promise<Recordings>;
  analyse(recorded: Recorded): Promise<T>;
}

async function follow<T extends Finding>(
  session: Session,
  loaded: PipelineSource,
  options: FollowOptions,
  context: CallContext,
  work: Work<T>,
): Promise<Followed<T>> {
  const started = performance.now();
  const given = { ...loaded, runConfig: options.runConfig };
  session.runner.start();
  const source = await reachedSource(session, given, options, context);
  const [all, fewer] = await work.plan(source);
  const record = (streams: Recordings[number]): Promise<Result> =>
    performJob(
      session,
      given,
      orderOf(
        {
          request: { kind: "record", selectors: streams, reuses: true },
          write: [],
          timeoutSeconds: options.timeout,
        },
        options,
      ),
      context,
    );
  const recording = await record(all).catch((error: unknown) =>
    fewer && error instanceof Refusal ? record(fewer) : Promise.reject(error),
  );
  const layers = recording.layers.map(({ info }) => session.layers.stored(info));
  // The caches are held for this call alone, and not until their objects are collected.
  for (const layer of layers) session.layers.hold(layer, "code");
  for (const layer of recording.layers) layer.handOver();
  try {
    const { held, rehearsed, notes } = recording.status;
    const finding = await work.analyse({
      source,
      layers,
      held,
      rehearsed,
      workFolder: (await session.workspace()).folder,
    });
    const { file, call } = session.layers.get(layers[0].info.id).provenance ?? {};
    const sources = layers.map(({ info }) => info);
    const basis = sources.find((info) => info.basis)?.basis;
    for (const layer of finding.layers) {
      Object.assign(layer.info, inheritedFrom(sources), basis && { basis, streamEnded: false });
      session.layers.hold(layer, "code");
      session.layers.get(layer.info.id).provenance = { file, call };
    }
    const seconds = (performance.now() - started) / 1000;
    return { source, finding, status: { ...recording.status, notes: [...finding.notes, ...notes], seconds } };
  } finally {
    for (const { info } of layers) await session.layers.letGo(info.id, "code");
  }
}

/** For "Insert as cell". */
function rememberCode(
  session: Session,
  { layers }: Finding,
  name: string,
  args: unknown[],
  options: object,
): void {
  const mask = secretMask([...session.secrets]);
  for (const [index, { info }] of layers.entries()) {
    const { provenance } = session.layers.get(info.id);
    if (!provenance?.call) continue;
    const rest = [...args, { ...options, ...provenance.call.options }].map(literal).join(", ");
    if (mask(rest) === rest)
      provenance.code = [`(await ${name}(`, provenance.call.pipeline, `, ${rest})).layers[${index}]`].flat();
  }
}

function watching({ signal, progress }: CallContext): CallOptions {
  return { signal, killIfStuck: true, onEvent: (text) => progress(String(text)) };
}

/** A row that is missing from a sample need not be missing from the table. */
function wholeTarget(layers: readonly StoredLayer[]): StoredLayer {
  if (layers.length > 1)
    throw new UsageError('The target has several layers. Choose one, as in result.layer("Source").');
  const { info } = layers[0];
  if (!isWhole(info))
    throw new UsageError(
      `The target must have all its rows, and this is a ${extentLabel(info)}. Use record for it.`,
    );
  if (info.freshness?.state === "stale")
    throw new UsageError(`The target's cache is ${freshnessLabel(info.freshness)}. Record it again.`);
  return layers[0];
}
