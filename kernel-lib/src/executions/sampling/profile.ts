/** Execution data profiles, as Hop's metadata has them. */
import { member } from "../../pipeline/json-file";
import type { Variables } from "../../pipeline/variables";
import type { DataProfile, ProfilingOptions, ValueLimits } from "../../protocol/data-profile";

export const PROFILE_METADATA = "execution-data-profile";
export const DEFAULT_SAMPLE_SIZE = 100;
export const DEFAULT_EXAMPLE_COUNT = 25;

export const SAMPLE_MODES = ["first", "last", "random"] as const;
export type SampleMode = (typeof SAMPLE_MODES)[number];

export const SAMPLERS = {
  first: { id: "FirstRowsExecutionDataSampler", label: "First output rows" },
  last: { id: "LastRowsExecutionDataSampler", label: "Last output rows" },
  random: { id: "RandomRowsExecutionDataSampler", label: "Random output rows" },
  profiling: { id: "BasicDataProfilingRowsExecutionDataSampler", label: "Data profile output rows" },
} as const;

export const PROFILING_FLAGS = [
  { option: "lastTransformsOnly", key: "onlyProfilingLastTransforms", label: "Last transforms only" },
  { option: "minima", key: "profilingMinimum", label: "Minima" },
  { option: "maxima", key: "profilingMaximum", label: "Maxima" },
  { option: "nulls", key: "profilingNrNull", label: "Count nulls" },
  { option: "nonNulls", key: "profilingNrNonNull", label: "Count non-nulls" },
  { option: "minLength", key: "profilingMinLength", label: "Min length" },
  { option: "maxLength", key: "profilingMaxLength", label: "Max length" },
] as const;

export const LIMITS = [
  { option: "string", key: "stringValueLimit", label: "Maximum string length" },
  { option: "json", key: "jsonValueLimit", label: "Maximum JSON length" },
  { option: "binary", key: "binaryValueLimit", label: "Maximum binary size" },
  { option: "avro", key: "avroValueLimit", label: "Maximum Avro size" },
] as const;

/** A profile with its defaults filled in. */
export interface Profile {
  readonly samples: readonly { readonly mode: SampleMode; readonly size: number }[];
  readonly seed?: number;
  readonly profiling?: Required<ProfilingOptions>;
  readonly limits: ValueLimits;
}

export function withDefaults({ seed, profiling, limits = {}, ...sizes }: DataProfile): Profile {
  const options = typeof profiling === "object" ? profiling : {};
  const flags = Object.fromEntries(PROFILING_FLAGS.map(({ option }) => [option, options[option] ?? true]));
  return {
    samples: SAMPLE_MODES.flatMap((mode) => {
      const size = sizes[mode] === true ? DEFAULT_SAMPLE_SIZE : sizes[mode];
      return size ? [{ mode, size }] : [];
    }),
    seed,
    limits,
    profiling: profiling
      ? ({ ...flags, size: options.size ?? DEFAULT_EXAMPLE_COUNT } as Required<ProfilingOptions>)
      : undefined,
  };
}

/** By plugin id. Of a sampler that is listed twice the later counts, since both have the same set keys. */
export function samplersIn(content: unknown): Map<string, unknown> {
  const listed = member(content, "sampler");
  return new Map(Array.isArray(listed) ? listed.flatMap((item) => Object.entries(item ?? {})) : []);
}

/** As in Hop, an absent flag is off, a size that is no number is 0, and such a limit is none. */
export function readProfile(content: unknown, variables: Variables, note: (text: string) => void): Profile {
  const countOf = (setting: unknown): number | undefined => {
    const text = variables.resolve(String(setting ?? "")).trim();
    return /^\+?\d{1,9}$/.test(text) ? Number(text) : undefined;
  };
  const samplers = samplersIn(content);
  const sizeOf = (id: string, fallback: number): number => {
    const size = countOf(member(samplers.get(id), "sampleSize") ?? fallback);
    if (size === undefined) note(`The sample size of ${id} is no number, so it keeps no rows.`);
    return size ?? 0;
  };
  for (const id of samplers.keys()) {
    if (!Object.values(SAMPLERS).some((known) => known.id === id))
      note(`The data sampler ${id} is not supported, and kept nothing.`);
  }
  const { id: profilingId } = SAMPLERS.profiling;
  const isOn = (key: string): boolean => member(samplers.get(profilingId), key) === true;
  const modes = SAMPLE_MODES.filter((mode) => samplers.has(SAMPLERS[mode].id));
  return withDefaults({
    ...Object.fromEntries(modes.map((mode) => [mode, sizeOf(SAMPLERS[mode].id, DEFAULT_SAMPLE_SIZE)])),
    profiling: samplers.has(profilingId) && {
      size: sizeOf(profilingId, DEFAULT_EXAMPLE_COUNT),
      ...Object.fromEntries(PROFILING_FLAGS.map(({ option, key }) => [option, isOn(key)])),
    },
    limits: Object.fromEntries(LIMITS.map(({ option, key }) => [option, countOf(member(content, key))])),
  });
}

/** The same with no sample above `size` rows. */
export function cappedAt(profile: Profile, size: number): Profile {
  const cap = <Sized extends { size: number }>(sized: Sized): Sized => ({
    ...sized,
    size: Math.min(sized.size, size),
  });
  return {
    ...profile,
    samples: profile.samples.map(cap),
    profiling: profile.profiling && cap(profile.profiling),
  };
}
