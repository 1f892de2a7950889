import type { TranslationBundle } from "@jupyterlab/translation";
import * as z from "zod/mini";
import { InspectorError } from "../../kernel-lib/src/errors";
import { FAMILIES, HOP_KINDS, TONES } from "../../kernel-lib/src/protocol/graph";

export function damagedOutput(path: string, trans: TranslationBundle): InspectorError {
  return new InspectorError(trans.__("This saved output is damaged at “%1”. Run the cell again.", path));
}

/** A notebook is a file that anybody may have edited, so nothing in an output is taken on trust. */
export function readSavedOutput<Saved>(
  data: unknown,
  schema: z.ZodMiniType<Saved>,
  newestVersion: number,
  trans: TranslationBundle,
): Saved {
  const version = (data as { version?: unknown } | null)?.version;
  if (typeof version === "number" && version > newestVersion) {
    throw new InspectorError(
      trans.__(
        "A newer Hop Inspector saved this output (format %1; this one reads format %2). Update Hop Inspector, or run the cell again.",
        version,
        newestVersion,
      ),
    );
  }
  const parsed = schema.safeParse(data);
  if (!parsed.success) throw damagedOutput(parsed.error.issues[0].path.join(".") || "version", trans);
  return parsed.data;
}

const annotations = z.optional(
  z.array(z.object({ label: z.string(), tone: z.optional(z.enum(TONES)), detail: z.optional(z.string()) })),
);
const position = { x: z.number(), y: z.number() };

/** A `PipelineGraph` in a saved output. */
export const graphSchema = z.object({
  transforms: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      label: z.optional(z.string()),
      family: z.optional(z.enum(FAMILIES)),
      isParallel: z.optional(z.boolean()),
      ...position,
      writes: z.optional(z.boolean()),
      obstacle: z.optional(z.object({ label: z.string(), reason: z.string() })),
      annotations,
    }),
  ),
  hops: z.array(z.object({ from: z.string(), to: z.string(), kind: z.enum(HOP_KINDS), annotations })),
  notes: z.array(z.object({ text: z.string(), ...position, width: z.number(), height: z.number() })),
});
