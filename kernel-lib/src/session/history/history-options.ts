import { z } from "zod";
import { countShape } from "../checker";

const size = z.union([countShape.max(1_000_000), z.boolean()]);
const flag = z.boolean();

const profiling = z.strictObject({
  size: countShape.max(1_000_000),
  lastTransformsOnly: flag,
  minima: flag,
  maxima: flag,
  nulls: flag,
  nonNulls: flag,
  minLength: flag,
  maxLength: flag,
});
const limits = z.strictObject({ string: countShape, json: countShape, binary: countShape, avro: countShape });
const profile = z.strictObject({
  first: size,
  last: size,
  random: size,
  seed: z.number().int(),
  profiling: z.union([flag, profiling.partial()]),
  limits: limits.partial(),
});

/** The options of `run` that say what is recorded, and where. */
export const HISTORY_OPTIONS = {
  profile: z.union([z.string(), profile.partial()], {
    error:
      "Give a profile's name, or such as { first: 100, random: 50, profiling: true, limits: { string: 200 } }",
  }),
  location: z.string(),
};
