import { findExplanation, recordingsForExplain } from "../../../src/analysis/explain/explain";
import { InspectorError } from "../../../src/errors";
import type { Recorded, Recorder } from "../../../src/analysis/lineage/analysis";
import { findLost, type LostRequest, routesOf } from "../../../src/analysis/lineage/lost";
import { recordingsForRoutes, recordingsForTrace } from "../../../src/analysis/lineage/plan";
import { findTrace } from "../../../src/analysis/lineage/trace";
import type { StreamSelector } from "../../../src/capture/streams";
import { Topology } from "../../../src/engine/topology";
import { readPipeline } from "../../../src/pipeline/load";
import type { StoredLayer } from "../../../src/query/query-service";
import { conditionsOf, type Where } from "../../../src/session/layers/where";
import { registry } from "../../../src/transforms/registry";
import { jobRunner, rowsOf } from "../../support/jobs";
import { type PipelineSpec, savePipeline, sourceOf } from "../../support/pipelines";

let runner: ReturnType<typeof jobRunner> | undefined;

/** It knows no workflows and no runs of an executor, which need a session. */
const recorder: Recorder = {
  reach: async (source) => source,
  async record({ source, choices }) {
    const { record, workspace } = await (runner ??= jobRunner());
    const { layers, status } = await record(source.file, choices[0], source);
    if (status.error) throw new InspectorError(status.error);
    return { source, layers, held: status.held, workFolder: workspace.folder };
  },
  childRun: () => Promise.reject(new InspectorError("No session.")),
};
const watch = { signal: new AbortController().signal, progress: () => {}, recorder };

function recordFor(
  pipeline: PipelineSpec | string,
  plan: (topology: Topology) => StreamSelector[][],
): Promise<Recorded> {
  const source = sourceOf(typeof pipeline === "string" ? pipeline : savePipeline(pipeline));
  return recorder.record({
    asked: source,
    source,
    choices: plan(new Topology(readPipeline(source), registry)),
  });
}

export async function explanationOf(
  pipeline: PipelineSpec | string,
  transform: string,
  field: string,
  where?: Where,
) {
  const request = { transform, field, where: conditionsOf(where) };
  const recorded = await recordFor(pipeline, (topology) => recordingsForExplain(topology, request));
  const finding = await findExplanation(request, recorded, watch);
  const rows = await Promise.all(finding.layers.map(objectsOf));
  const texts = (kind: string) => finding.account.flatMap((line) => (line.kind === kind ? line.text : []));
  return {
    ...finding,
    aggregates: rows.slice(0, rows.length - finding.sourceCount),
    sources: rows.slice(rows.length - finding.sourceCount).flat(),
    ...{ findings: texts("finding"), steps: texts("step"), stops: texts("stop") },
  };
}

export async function recordLayer(pipeline: PipelineSpec, transform: string) {
  return (await recordFor(pipeline, () => [[transform]])).layers[0];
}

export async function objectsOf(layer: StoredLayer | undefined) {
  const rows = layer ? await rowsOf(layer) : [];
  return rows.map((row) => Object.fromEntries(layer!.info.fields.map(({ name }, at) => [name, row[at]])));
}

/** In this process: by default from "Source" to "Result" by "id". `engine` relabels the caches. */
export async function lostOf(
  pipeline: PipelineSpec | string,
  given: Partial<LostRequest> = {},
  engine?: string,
) {
  const request = { from: "Source", to: "Result", key: ["id"], ...given };
  const recorded = await recordFor(pipeline, (topology) =>
    recordingsForRoutes(topology, routesOf(topology, request)),
  );
  const layers = recorded.layers.map(({ store, info }) => ({
    store,
    info: { ...info, engine: engine ?? info.engine },
  }));
  const finding = await findLost(request, { ...recorded, layers }, watch);
  const lost = await objectsOf(finding.layers[0]);
  return {
    ...finding,
    lost,
    multiplied: await objectsOf(finding.layers[1]),
    reasons: lost.map((row) => [row[request.key[0]], row.lost_at, row.lost_reason]),
  };
}

export async function traceOf(
  pipeline: PipelineSpec | string,
  row: Where,
  options: { at?: string; to?: string } = {},
) {
  const request = { where: conditionsOf(row), ...options };
  return findTrace(
    request,
    await recordFor(pipeline, (topology) => recordingsForTrace(topology, request)),
    watch,
  );
}

export function comparison(field: string, operator: string, value?: string | number, more = {}) {
  const constant = {
    name: "constant",
    type: typeof value === "number" ? "Integer" : "String",
    text: value,
    isnull: false,
  };
  return {
    negated: false,
    leftvalue: field,
    function: operator,
    value: value === undefined ? undefined : constant,
    ...more,
  };
}

export const filterOn = (condition: object, more = {}) => ({
  type: "FilterRows",
  compare: { condition },
  ...more,
});

export const sortOn = (name: string, more = {}) => ({
  type: "SortRows",
  fields: { field: { name, ascending: true, case_sensitive: true } },
  ...more,
});

export const joinOf = (
  left: string,
  right: string,
  leftKey: string,
  rightKey: string,
  join_type = "INNER",
) => ({
  type: "MergeJoin",
  join_type,
  transform1: left,
  transform2: right,
  keys_1: { key: leftKey },
  keys_2: { key: rightKey },
});

export const lookupIn = (from: string, name: string, field: string, value: string) => ({
  type: "StreamLookup",
  from,
  lookup: { key: { name, field }, value: { name: value, rename: value, type: "String" } },
});

export const errorHop = (source_transform: string, target_transform: string) => ({
  source_transform,
  target_transform,
  descriptions_valuename: "why",
});
