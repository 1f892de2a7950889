// Hop's "unit-test" metadata object.
import { z } from "zod";

const listOf = <T extends z.ZodType>(item: T): z.ZodType<z.infer<T>[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

const location = z.object({
  transform_name: z.string(),
  data_set_name: z.string(),
  field_mappings: listOf(z.object({ transform_field: z.string(), data_set_field: z.string() })),
  field_order: listOf(text),
});

export const unitTestShape = z.object({
  name: text,
  test_type: text,
  pipeline_filename: text,
  basePath: text,
  input_data_sets: listOf(location),
  golden_data_sets: listOf(location),
  trans_test_tweaks: listOf(z.object({ transformName: text, tweak: text })),
  variableValues: listOf(z.object({ key: text, value: text })),
  database_replacements: listOf(
    z.object({ original_connection: z.string(), replacement_connection: z.string() }),
  ),
});

export type UnitTest = z.infer<typeof unitTestShape>;

/** Where a data set stands in a pipeline. */
export type SetLocation = z.infer<typeof location>;

export const UNIT_TEST_KIND = "unit-test";
export const BYPASS = "BYPASS_TRANSFORM";
export const REMOVE = "REMOVE_TRANSFORM";
