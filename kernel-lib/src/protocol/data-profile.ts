export interface ProfilingOptions {
  /** The most example rows for each figure, 25 by default. */
  size?: number;
  /** Only transforms that no hop leaves. This and the six figures are on by default. */
  lastTransformsOnly?: boolean;
  minima?: boolean;
  maxima?: boolean;
  nulls?: boolean;
  nonNulls?: boolean;
  minLength?: boolean;
  maxLength?: boolean;
}

/** Larger values are left out of samples, minima and maxima. Absent means no limit. */
export interface ValueLimits {
  /** In characters. */
  string?: number;
  /** In characters of the compact text. */
  json?: number;
  /** In bytes. */
  binary?: number;
  /** In bytes. Only Hop's own recording meets Avro values. */
  avro?: number;
}

/** What a run keeps of each transform's output. A sample's size of `true` is 100. */
export interface DataProfile {
  first?: number | boolean;
  last?: number | boolean;
  random?: number | boolean;
  /** For `random`. */
  seed?: number;
  profiling?: ProfilingOptions | boolean;
  limits?: ValueLimits;
}

export interface HistoryOptions {
  /** An execution data profile, or the name of one of the project. By default the run configuration's. */
  profile?: DataProfile | string;
  /** An execution information location of the project. By default the run configuration's, or else "embedded". */
  location?: string;
}
