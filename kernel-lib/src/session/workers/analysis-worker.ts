import { compare, type ComparisonRequest } from "../../analysis/diff/compare";
import { type FileSideRequest, readFileSide } from "../../analysis/diff/file-side";
import { type ExplainRequest, findExplanation, recordingsForExplain } from "../../analysis/explain/explain";
import { provideWorkflows } from "../../engine/workflow-host";
import { InspectorError } from "../../errors";
import { executorHost } from "../../workflows/executor-host";
import { type Recorded, type Recorder, type Watch, withPipeline } from "../../analysis/lineage/analysis";
import { findLost, type LostRequest, routesOf } from "../../analysis/lineage/lost";
import { recordingsForRoutes, recordingsForTrace } from "../../analysis/lineage/plan";
import { keyOfRow, type RowKeyRequest } from "../../analysis/lineage/row-key";
import { findTrace, type TraceRequest } from "../../analysis/lineage/trace";
import type { PipelineSource } from "../../pipeline/load";
import { type CallContext, serve } from "../../system/worker-port";

provideWorkflows(executorHost);

/** An event by which an analysis has the session record more. The call "answer" brings the outcome. */
export type Question = {
  [M in keyof Recorder]: { id: number; method: M; params: Parameters<Recorder[M]>[0] };
}[keyof Recorder];
export type Answer = { id: number; result: unknown } | { id: number; fault: string };

const waiting = new Map<number, (answer: Answer) => void>();
let questions = 0;

function watch({ signal, emit }: CallContext): Watch {
  const ask =
    <M extends keyof Recorder>(method: M) =>
    (params: unknown): ReturnType<Recorder[M]> =>
      new Promise<unknown>((resolve, reject) => {
        const id = ++questions;
        waiting.set(id, (answer) =>
          "fault" in answer ? reject(new InspectorError(answer.fault)) : resolve(answer.result),
        );
        emit({ id, method, params });
      }) as ReturnType<Recorder[M]>;
  return {
    signal,
    progress: emit,
    recorder: { reach: ask("reach"), record: ask("record"), childRun: ask("childRun") },
  };
}

const service = {
  compare: (request: ComparisonRequest, { signal }: CallContext) => compare(request, signal),
  readFileSide: (request: FileSideRequest, { signal }: CallContext) => readFileSide(request, signal),
  planLost: ({ source, request }: { source: PipelineSource; request: LostRequest }) =>
    withPipeline(source, (topology) => recordingsForRoutes(topology, routesOf(topology, request))),
  planTrace: ({ source, request }: { source: PipelineSource; request: TraceRequest }) =>
    withPipeline(source, (topology) => recordingsForTrace(topology, request)),
  lost: ({ recorded, request }: { recorded: Recorded; request: LostRequest }, context: CallContext) =>
    findLost(request, recorded, watch(context)),
  trace: ({ recorded, request }: { recorded: Recorded; request: TraceRequest }, context: CallContext) =>
    findTrace(request, recorded, watch(context)),
  planExplain: ({ source, request }: { source: PipelineSource; request: ExplainRequest }) =>
    withPipeline(source, (topology) => recordingsForExplain(topology, request)),
  explain: ({ recorded, request }: { recorded: Recorded; request: ExplainRequest }, context: CallContext) =>
    findExplanation(request, recorded, watch(context)),
  answer(answer: Answer) {
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  },
  keyOfRow: (request: RowKeyRequest, { signal }: CallContext) => keyOfRow(request, signal),
};
export type AnalysisService = typeof service;

serve(service);
