// What a notebook saves of its cells' calls, in the metadata of their outputs.
import { z } from "zod";
import { digestOf, streamShape } from "../store/manifest";

export const CALLS_KEY = "hop-inspector/calls";
export const CALLS_FORMAT_VERSION = 1;

const texts = z.record(z.string(), z.string());

export const savedCall = z.object({
  /** "follow" is the recording that `lost`, `trace` or `explain` needs. */
  kind: z.enum(["inspect", "record", "follow", "replay", "plan", "write"]),
  /** From the notebook's folder; in an archive's index, from its root. */
  file: z.string(),
  /** Those of `loadPipeline`, without secrets. */
  options: z.looseObject({
    project: z.string().optional(),
    environment: z.string().optional(),
    parameters: texts.optional(),
    variables: texts.optional(),
    /** Those that are data files. */
    inputs: texts.optional(),
  }),
  /** The digests of the rows that it was given. */
  inputs: texts.optional(),
  runConfig: z.string().optional(),
  /** The machine's, which options may override. */
  timeZone: z.string(),
  locale: z.string(),
  hopVersion: z.string().optional(),
  /** A digest of what was asked, and how often the cell had asked that before. */
  request: z.string(),
  turn: z.number(),
  isComplete: z.boolean(),
  /** The transforms whose rows it gave. */
  streams: z.array(streamShape),
  /** See `outlineOf` in repeating.ts. */
  outline: z.string(),
  /** By transform: what made its rows besides the pipeline, as the end of a sentence. */
  outside: texts,
  /** The `fileStamp` of each file that it read. */
  stamps: z.array(z.string()).optional(),
  /** The caches that it gave, in order, and those that it read. */
  made: z.array(z.string()),
  read: z.array(z.string()),
  plan: z.unknown().optional(),
});

export const savedCalls = z.object({
  version: z.literal(CALLS_FORMAT_VERSION),
  /** The `codeDigest` of the cell as it ran. */
  code: z.string(),
  calls: z.array(savedCall),
  /** The caches that an analysis opened by their ids. */
  opened: z.array(z.string()),
  /** The data files that an analysis read without recording them. */
  files: z.array(z.string()),
});

export type SavedCall = z.infer<typeof savedCall>;
export type SavedCalls = z.infer<typeof savedCalls>;

/** Which call of a notebook a job is. */
export interface CallPlace extends Pick<SavedCall, "request" | "turn"> {
  readonly cellId?: string;
  readonly code: string;
  /** Every cell that the kernel has run, with this one last. Times are milliseconds since 1970. */
  readonly history: readonly { code: string; from: number; to?: number }[];
}

export function codeDigest(code: string): string {
  return digestOf(code.replaceAll("\r\n", "\n").trim()).slice(0, 16);
}
