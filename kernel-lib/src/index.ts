export * from "./session/api/diff";
export * from "./session/api/executions";
export * from "./session/api/lineage";
export * from "./session/api/profile";
export * from "./session/api/runs";

export { InspectorError, Refusal, UsageError } from "./errors";
export { Geometry } from "./geometry/geometry";
export { RunError } from "./session/result";
export { BigDecimal } from "./values/big-decimal";
export { Timestamp } from "./values/timestamp";
export { Unconverted } from "./values/value";

export type { StreamSelector } from "./capture/streams";
export type { DataFileOptions } from "./pipeline/data-file";
export type { Ending, Freshness, LayerInfo, RunStatus, StreamId } from "./protocol/result";
export type { Plan } from "./replay/plan";
export type { CacheHandle, CacheList } from "./session/cache-list";
export type { Layer, RowObject, Rows } from "./session/layer";
export type {
  InspectOptions,
  QueryOptions,
  RecordOptions,
  ReplayOptions,
  RowsOptions,
  RunOptions,
} from "./session/options";
export type { Pipeline } from "./session/pipeline";
export type { LoadOptions } from "./session/pipeline-source";
export type { Result } from "./session/result";
export type { Where } from "./session/where";
export type { Field, ValueType } from "./values/field";
export type { Value } from "./values/value";
