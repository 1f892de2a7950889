import type { Finding, Recorded, Recorder } from "../../analysis/lineage/analysis";
import type { LostRequest } from "../../analysis/lineage/lost";
import type { Recordings } from "../../analysis/lineage/plan";
import { inheritedFrom } from "../../capture/inheritance";
import { messageOf, UsageError } from "../../errors";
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
import type { Session } from "../session";
import {
  checkExplainOptions,
  checkLostOptions,
  checkTraceOptions,
  type ExplainOptions,
  type FollowOptions,
  type LostOptions,
  type TraceOptions,
} from "./lineage-options";
import { Explanation, type Followed, Lost, Trace } from "./lineage-results";
import { SessionRecorder } from "./recorder";
import type { Question } from "../workers/analysis-worker";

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
      analyse: (recorded, watch) => session.analyser.call("lost", { recorded, request }, watch),
    });
    if (typeof to === "string") rememberCode(session, followed, "lost", [], { from, to, key });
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
      analyse: (recorded, watch) => session.analyser.call("trace", { recorded, request }, watch),
    });
    const { where, at, to } = request;
    rememberCode(session, followed, "trace", [whereOfConditions(where)], { at, to });
    return new Trace(session, followed);
  }, options?.signal);
}

/** @internal */
export function explainIn(
  session: Session,
  pipeline: PipelineLike,
  transform: string,
  options: ExplainOptions,
): Promise<Explanation> {
  const checked = readNow(() => {
    const { field, where, ...rest } = checkExplainOptions(transform, options);
    return { request: { transform, field, where: conditionsOf(where) }, rest };
  });
  const loaded = readNow(() => sourceIn(session, pipeline));
  return session.calls.add(async (context) => {
    const { request, rest } = await checked;
    const followed = await follow(session, await loaded, rest, context, {
      plan: (source) => session.analyser.call("planExplain", { source, request }, context),
      analyse: (recorded, watch) => session.analyser.call("explain", { recorded, request }, watch),
    });
    const where = request.where.length > 0 ? whereOfConditions(request.where) : undefined;
    rememberCode(session, followed, "explain", [transform], { where, field: request.field });
    return new Explanation(session, followed);
  }, options?.signal);
}

interface Work<T> {
  plan(source: PipelineSource): Promise<Recordings>;
  analyse(recorded: Recorded, watch: CallOptions): Promise<T>;
}

async function follow<T extends Finding>(
  session: Session,
  loaded: PipelineSource,
  options: FollowOptions,
  context: CallContext,
  work: Work<T>,
): Promise<Followed<T>> {
  const started = performance.now();
  const asked = { ...loaded, runConfig: options.runConfig };
  session.runner.start();
  await using recorder = new SessionRecorder(session, options, context);
  const source = await recorder.reach(asked);
  const recorded = await recorder.record({ asked, source, choices: await work.plan(source) });
  let answering = Promise.resolve();
  const onEvent = (event: unknown): void => {
    if (typeof event === "string") context.progress(event);
    else answering = answer(session, recorder, event as Question);
  };
  const finding = await work
    .analyse(recorded, { signal: context.signal, killIfStuck: true, onEvent })
    .finally(() => answering);

  const provenanceOf = (id = recorded.layers[0].info.id): Followed<T>["provenance"] => {
    const { file, call } = session.layers.get(id).provenance ?? {};
    return { file, call };
  };
  const sources = recorder.layers;
  const basis = sources.find((info) => info.basis)?.basis;
  const inherited = { ...inheritedFrom(sources), ranWith: recorded.layers[0].info.ranWith };
  for (const [index, layer] of finding.layers.entries()) {
    Object.assign(layer.info, inherited, basis && { basis, streamEnded: false });
    session.layers.hold(layer, "code");
    session.layers.get(layer.info.id).provenance = provenanceOf(finding.recordings?.[index]);
  }
  const [status] = recorder.statuses;
  const seconds = (performance.now() - started) / 1000;
  return {
    ...{ source, finding, provenance: provenanceOf(), basis, freshness: inherited.freshness },
    status: { ...status, notes: [...finding.notes, ...status.notes], seconds },
  };
}

/** A failure goes to the analysis, which says where it stops. */
async function answer(session: Session, recorder: Recorder, { id, method, params }: Question): Promise<void> {
  const outcome = await recorder[method](params as never).then(
    (result) => ({ result }),
    (error: unknown) => ({ fault: messageOf(error) }),
  );
  await session.analyser.call("answer", { id, ...outcome }).catch(() => {});
}

/** For "Insert as cell". */
function rememberCode(
  session: Session,
  { finding: { layers }, provenance: { call } }: Followed<Finding>,
  name: string,
  args: unknown[],
  options: object,
): void {
  const mask = secretMask([...session.secrets]);
  for (const [index, { info }] of layers.entries()) {
    const { provenance } = session.layers.get(info.id);
    if (!provenance || !call) continue;
    const rest = [...args, { ...options, ...call.options }].map(literal).join(", ");
    if (mask(rest) === rest)
      provenance.code = [`(await ${name}(`, call.pipeline, `, ${rest})).layers[${index}]`].flat();
  }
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
