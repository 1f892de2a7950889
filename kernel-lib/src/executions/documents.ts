/** Hop's execution documents, as they are stored. Dates are epoch milliseconds, and nulls are explicit. */
import { z } from "zod";
import { InspectorError } from "../errors";

const EXECUTION_TYPES = ["Pipeline", "Workflow", "Transform", "Action"] as const;
export type ExecutionType = (typeof EXECUTION_TYPES)[number];

/** The owner of a local pipeline's samples. */
export const ALL_TRANSFORMS = "all-transforms";

export interface Execution {
  readonly id: string;
  readonly parentId: string | null;
  readonly name: string | null;
  readonly filename: string | null;
  readonly executionType: ExecutionType;
  readonly executorXml: string | null;
  /** The project's metadata, as the text of `{"<type>":[…]}`. */
  readonly metadataJson: string | null;
  readonly runConfigurationName: string | null;
  /** Such as BASIC. */
  readonly logLevel: string | null;
  readonly environmentDetails: Readonly<Record<string, string | null>>;
  readonly registrationDate: number | null;
  readonly executionStartDate: number | null;
  readonly copyNr: string | null;
}

export interface ComponentMetrics {
  readonly componentName: string;
  readonly componentCopy: string;
  /** Such as Read, Written, Input, Output, Rejected, Errors and Duration. */
  readonly metrics: Readonly<Record<string, number>>;
}

export interface ExecutionState {
  readonly id: string;
  readonly parentId: string | null;
  readonly name: string | null;
  readonly copyNr: string | null;
  readonly executionType: ExecutionType;
  readonly statusDescription: string | null;
  readonly failed: boolean;
  /** The whole log so far. */
  readonly loggingText: string | null;
  readonly lastLogLineNr: number | null;
  readonly updateTime: number | null;
  readonly executionEndDate: number | null;
  readonly childIds: readonly string[];
  readonly details: Readonly<Record<string, string | null>>;
  readonly containerId: string | null;
  readonly metrics: readonly ComponentMetrics[];
}

export interface SetMeta {
  readonly setKey: string;
  readonly logChannelId: string | null;
  /** The transform's or action's. */
  readonly name: string | null;
  readonly copyNr: string | null;
  readonly fieldName: string | null;
  readonly sampleDescription: string | null;
  readonly description: string | null;
}

/** `ExecutionData` with its rows still encoded. */
export interface StoredData {
  readonly executionType: ExecutionType;
  readonly parentId: string;
  readonly ownerId: string;
  readonly finished: boolean;
  readonly collectionDate: number | null;
  /** Describes an action. */
  readonly dataSetMeta: SetMeta | null;
  readonly setMetaData: Readonly<Record<string, SetMeta>>;
  readonly rowsBinaryGzipBase64Encoded: string;
}

/** All that a caching location holds of one pipeline or workflow. */
export interface CacheEntry {
  readonly id: string;
  readonly name: string | null;
  readonly creationDate: number | null;
  readonly execution: Execution;
  readonly executionState: ExecutionState | null;
  /** Its transforms or actions, by id. */
  readonly childExecutions: Readonly<Record<string, Execution>>;
  readonly childExecutionStates: Readonly<Record<string, ExecutionState>>;
  /** By owner. */
  readonly childExecutionData: Readonly<Record<string, StoredData>>;
  readonly projectId?: string;
}

export interface ExecutionRecord {
  readonly execution: Execution;
  readonly state: ExecutionState | null;
}

const or = <Shape extends z.ZodType, const Fallback>(
  shape: Shape,
  fallback: Fallback,
): z.ZodType<NonNullable<z.output<Shape>> | Fallback> =>
  shape.nullish().transform((value) => value ?? fallback);

const text = or(z.string(), null);
const date = or(z.number().min(-8.64e15).max(8.64e15), null);
const flag = or(z.boolean(), false);
const texts = or(z.record(z.string(), text), {});
const executionType = z.enum(EXECUTION_TYPES);
const identity = { parentId: text, name: text, copyNr: text, executionType };

export const executionShape: z.ZodType<Execution> = z.object({
  id: z.string(),
  ...identity,
  filename: text,
  executorXml: text,
  metadataJson: text,
  runConfigurationName: text,
  logLevel: text,
  environmentDetails: texts,
  registrationDate: date,
  executionStartDate: date,
});

export const stateShape: z.ZodType<ExecutionState> = z.object({
  id: or(z.string(), ""),
  ...identity,
  statusDescription: text,
  failed: flag,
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
        metrics: or(z.record(z.string(), z.number()), {}),
      }),
    ),
    [],
  ),
});

const setMetaShape: z.ZodType<SetMeta> = z.object({
  setKey: or(z.string(), ""),
  logChannelId: text,
  name: text,
  copyNr: text,
  fieldName: text,
  sampleDescription: text,
  description: text,
});

export const dataShape: z.ZodType<StoredData> = z.object({
  executionType,
  parentId: z.string(),
  ownerId: z.string(),
  finished: flag,
  collectionDate: date,
  dataSetMeta: or(setMetaShape, null),
  setMetaData: or(z.record(z.string(), setMetaShape), {}),
  rowsBinaryGzipBase64Encoded: or(z.string(), ""),
});

const progress = {
  executionState: or(stateShape, null),
  childExecutionStates: or(z.record(z.string(), stateShape), {}),
  childExecutionData: or(z.record(z.string(), dataShape), {}),
};

/** The parts of an entry that change during a run. */
export type Progress = Pick<CacheEntry, keyof typeof progress>;
export const progressShape: z.ZodType<Progress> = z.object(progress);

export const entryShape: z.ZodType<CacheEntry> = z.object({
  id: z.string(),
  name: text,
  creationDate: date,
  execution: executionShape,
  ...progress,
  childExecutions: or(z.record(z.string(), executionShape), {}),
  projectId: or(z.string(), undefined),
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
