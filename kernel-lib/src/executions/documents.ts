/** Hop's execution documents, as they are stored. Dates are epoch milliseconds, and nulls are explicit. */
import { z } from "zod";
import { InspectorError, unlessFaulty } from "../errors";
import type { RanWith } from "../protocol/result";

const EXECUTION_TYPES = ["Pipeline", "Workflow", "Transform", "Action"] as const;
export type ExecutionType = (typeof EXECUTION_TYPES)[number];

/** The owner of a local pipeline's samples. */
export const ALL_TRANSFORMS = "all-transforms";

export type Execution = Readonly<z.output<typeof executionShape>>;
export type ExecutionState = Readonly<z.output<typeof stateShape>>;
export type ComponentMetrics = ExecutionState["metrics"][number];
export type SetMeta = Readonly<z.output<typeof setMetaShape>>;
/** `ExecutionData` with its rows still encoded. */
export type StoredData = Readonly<z.output<typeof dataShape>>;
/** All that a caching location holds of one pipeline or workflow. */
export type CacheEntry = Readonly<z.output<typeof entryShape>>;
/** The parts of an entry that change during a run. */
export type Progress = Readonly<z.output<typeof progressShape>>;

export interface ExecutionRecord {
  readonly execution: Execution;
  readonly state: ExecutionState | null;
}

const or = <Shape extends z.ZodType, Fallback extends z.output<Shape> | null>(
  shape: Shape,
  fallback: Fallback,
): z.ZodType<NonNullable<z.output<Shape>> | Extract<Fallback, null>> =>
  shape.nullish().transform((value) => value ?? (fallback as never));

const text = or(z.string(), null);
const date = or(z.number().min(-8.64e15).max(8.64e15), null);
const flag = or(z.boolean(), false);
const texts = or(z.record(z.string(), text), {});
const executionType = z.enum(EXECUTION_TYPES);
const identity = { parentId: text, name: text, copyNr: text, executionType };

export const executionShape = z.object({
  id: z.string(),
  ...identity,
  filename: text,
  executorXml: text,
  /** The project's metadata, as the text of `{"<type>":[…]}`. */
  metadataJson: text,
  runConfigurationName: text,
  /** Such as BASIC. */
  logLevel: text,
  environmentDetails: texts,
  registrationDate: date,
  executionStartDate: date,
});

export const stateShape = z.object({
  id: or(z.string(), ""),
  ...identity,
  statusDescription: text,
  failed: flag,
  /** The whole log so far. */
  loggingText: text,
  lastLogLineNr: or(z.number(), null),
  updateTime: date,
  executionEndDate: date,
  details: texts,
  containerId: text,
  childIds: or(z.array(z.string()), []),
  metrics: or(
    z.array(
      z.object({
        componentName: z.string(),
        componentCopy: or(z.string(), "0"),
        /** Such as Read, Written, Input, Output, Rejected, Errors and Duration. */
        metrics: or(z.record(z.string(), z.number()), {}),
      }),
    ),
    [],
  ),
});

const setMetaShape = z.object({
  setKey: or(z.string(), ""),
  logChannelId: text,
  /** The transform's or action's. */
  name: text,
  copyNr: text,
  fieldName: text,
  sampleDescription: text,
  description: text,
});

export const dataShape = z.object({
  executionType,
  parentId: z.string(),
  ownerId: z.string(),
  finished: flag,
  collectionDate: date,
  /** Describes an action. */
  dataSetMeta: or(setMetaShape, null),
  setMetaData: or(z.record(z.string(), setMetaShape), {}),
  rowsBinaryGzipBase64Encoded: or(z.string(), ""),
});

export const progressShape = z.object({
  executionState: or(stateShape, null),
  childExecutionStates: or(z.record(z.string(), stateShape), {}),
  /** By owner. */
  childExecutionData: or(z.record(z.string(), dataShape), {}),
});

export const entryShape = z.object({
  id: z.string(),
  name: text,
  creationDate: date,
  execution: executionShape,
  ...progressShape.shape,
  /** Its transforms or actions, by id. */
  childExecutions: or(z.record(z.string(), executionShape), {}),
  projectId: z
    .string()
    .nullish()
    .transform((id) => id ?? undefined)
    .optional(),
});

/** One record cannot be read. The others may be fine. */
export class DamagedRecord extends InspectorError {}

/** For `catch`: notes a damaged record, and goes on without it. */
export function noteIn(faults: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof DamagedRecord)) throw error;
    faults.push(error.message);
    return undefined;
  };
}

/** Checks a document or its JSON text, drops unknown keys and adds absent ones. No error quotes it. */
export function readDocument<Document>(shape: z.ZodType<Document>, source: unknown, what: string): Document {
  let content = source;
  try {
    if (typeof source === "string") content = JSON.parse(source);
  } catch {
    throw new DamagedRecord(`${what} is not valid JSON.`);
  }
  const parsed = shape.safeParse(content);
  if (parsed.success) return parsed.data;
  throw new DamagedRecord(`${what} is malformed at ${parsed.error.issues[0].path.join(".") || "its top"}.`);
}

type Given<Document, Key extends keyof Document> = Pick<Document, Key> & Partial<Document>;

export function newExecution(given: Given<Execution, "id" | "name" | "executionType">): Execution {
  const now = Date.now();
  return executionShape.parse({
    logLevel: "BASIC",
    registrationDate: now,
    executionStartDate: now,
    ...given,
  });
}

/** `of` gives the id, parent, name, copy and type. */
export function newState(of: Execution, given: Given<ExecutionState, "statusDescription">): ExecutionState {
  return stateShape.parse({ ...of, updateTime: Date.now(), ...given });
}

export function newSetMeta(given: Given<SetMeta, "setKey">): SetMeta {
  return setMetaShape.parse(given);
}

/** A pipeline or workflow, not one of its parts. */
export function isRun({ executionType: type }: { executionType: ExecutionType }): boolean {
  return type === "Pipeline" || type === "Workflow";
}

/** The ids that we write. No system takes one for a path or an escape. */
export function isPlainId(id: string): boolean {
  return /^[a-z\d][\w.-]{0,99}$/i.test(id);
}

/** Hop refuses keys that it does not know, so a record has these among its `environmentDetails`. */

/** The parameters are one text, since a search index would make a typed field of each name. */
export function detailsOf(ranWith: RanWith | undefined): Record<string, string> {
  const { environment, parameters = {} } = ranWith ?? {};
  return {
    ...(environment && { Environment: environment }),
    ...(Object.keys(parameters).length > 0 && { Parameters: JSON.stringify(parameters) }),
  };
}

export function ranWithIn({ environmentDetails }: Execution): RanWith | undefined {
  const { Environment: environment, Parameters: text } = environmentDetails;
  const parameters = text && unlessFaulty(() => readDocument(z.record(z.string(), z.string()), text, ""));
  return environment || parameters
    ? { ...(environment && { environment }), parameters: parameters || {} }
    : undefined;
}
