import * as z from "zod/mini";
import type { FieldProfile } from "../../../kernel-lib/src/protocol/profile";
import { FILTER_OPERATORS } from "../../../kernel-lib/src/protocol/view";

const filter = z.object({
  operator: z.enum(FILTER_OPERATORS),
  value: z.optional(z.string()),
  matchCase: z.optional(z.boolean()),
});
const figure = z.object({ label: z.string(), count: z.number(), filters: z.optional(z.array(filter)) });
const figures = z.array(figure);
const value = z.extend(figure, { row: z.int() });
const length = z.extend(figure, { length: z.int() });
const srids = z.array(
  z.extend(figure, { extent: z.nullable(z.tuple([z.number(), z.number(), z.number(), z.number()])) }),
);

const fieldProfiles = z.array(
  z.object({
    field: z.int(),
    nulls: figure,
    nonNulls: figure,
    oddities: figures,
    distinct: z.number(),
    min: z.optional(value),
    max: z.optional(value),
    minLength: z.optional(length),
    maxLength: z.optional(length),
    top: z.array(value),
    histogram: figures,
    geometry: z.optional(
      z.object({ types: figures, dimensions: figures, srids, states: figures, reasons: figures }),
    ),
  }),
);

/** What a notebook saved of a profile. If that is damaged, the kernel makes it again. */
export function savedProfiles(saved: unknown): FieldProfile[] {
  return z.safeParse(fieldProfiles, saved).data ?? [];
}
