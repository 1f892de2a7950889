import * as z from "zod/mini";
import { HOP_KINDS, TONES } from "../../../kernel-lib/src/protocol/graph";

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
      ...position,
      writes: z.optional(z.boolean()),
      obstacle: z.optional(z.object({ label: z.string(), reason: z.string() })),
      annotations,
    }),
  ),
  hops: z.array(z.object({ from: z.string(), to: z.string(), kind: z.enum(HOP_KINDS), annotations })),
  notes: z.array(z.object({ text: z.string(), ...position, width: z.number(), height: z.number() })),
});
