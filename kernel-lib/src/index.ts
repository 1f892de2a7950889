export * from "./session/api";

export { InspectorError, Refusal, UsageError } from "./errors";
export { Geometry } from "./geometry/geometry";
export { RunError } from "./session/runs/result";
export { BigDecimal } from "./values/big-decimal";
export { Timestamp } from "./values/timestamp";
export { Unconverted } from "./values/value";

export type { SchemaChange } from "./analysis/diff/schema";
export type { SourceField } from "./analysis/explain/explain";
export type { LostCounts, LostStep, TraceStep } from "./analysis/lineage/figures";
export type { StreamSelector } from "./capture/streams";
export type { DataFileOptions } from "./pipeline/data-file";
export type { DataProfile, ProfilingOptions, ValueLimits } from "./protocol/data-profile";
export type { ComparedRuns, ExecutionStatus, TransformMetrics } from "./protocol/executions";
export type {
  AccountLine,
  Ending,
  Freshness,
  LayerInfo,
  RanWith,
  RunStatus,
  StreamId,
} from "./protocol/result";
export type { Plan } from "./replay/plan";
export type { DiffOptions } from "./session/analyses/diff";
export type { DiffSide } from "./session/analyses/diff-files";
export type { Diff, StreamDiff } from "./session/analyses/diff-result";
export type { ExplainOptions, LostOptions, TraceOptions } from "./session/analyses/lineage-options";
export type { Explanation, Lost, Trace } from "./session/analyses/lineage-results";
export type { Profile, ProfileOptions } from "./session/analyses/profile";
export type { TableOptions } from "./session/analyses/table";
export type { Execution, SampleOptions, StoredRowsOptions } from "./session/history/execution";
export type { ExecutionList, ExecutionsOptions } from "./session/history/executions";
export type { LayersLike } from "./session/layers/given-layers";
export type { Layer, RowObject, Rows } from "./session/layers/layer";
export type { ChartOptions, QueryOptions, RowsOptions, ShowOptions } from "./session/layers/query-options";
export type { Where } from "./session/layers/where";
export type { ChildRunOptions } from "./session/pipelines/child-run";
export type { LoadOptions } from "./session/pipelines/inputs";
export type { Pipeline } from "./session/pipelines/pipeline";
export type { ActionOptions, Workflow, WorkflowOptions } from "./session/pipelines/workflow";
export type { ActionOutcome } from "./protocol/workflow";
export type { Rehearsal, TargetChange } from "./session/rehearsals/rehearsal";
export type { RehearseOptions } from "./session/rehearsals/rehearse";
export type { CacheHandle, CacheList } from "./session/runs/cache-list";
export type { InspectOptions, RecordOptions, ReplayOptions, RunOptions } from "./session/runs/options";
export type { Result } from "./session/runs/result";
export type { Field, ValueType } from "./values/field";
export type Value = import("./values/value").ConvertedValue;
export type { CheckedFile, ObstacleKind, ReportedObstacle } from "./protocol/obstacles";
export type { TestDifference, TestOutcome } from "./protocol/unit-tests";
export type { SaveTestOptions, TestReport } from "./session/unit-tests";
export type { CheckReport } from "./session/check/check";
export type { FieldUse, UseKind } from "./protocol/uses";
export type { Uses } from "./session/uses/uses";
