// What the engine and a sandbox tell each other. The private copies themselves are behind system/disk and Database.
import { Refusal } from "../errors";
import { Ambient } from "../system/ambient";
import type { Field } from "../values/field";
import type { Row } from "../values/value";
import type { Effects, Resource } from "./transform";

/** What a held writer would have changed. */
export interface HeldChange {
  readonly resource: Resource;
  readonly writer: string;
}

export interface RejectedRow {
  readonly transform: string;
  readonly fields: readonly Field[];
  readonly row: Row;
  readonly cause: string;
}

export interface Rehearsing {
  /** Whether every writer is meant to write, rather than only those that a stream needs. */
  readonly isWhole: boolean;
  /** Whether it is to be used again, and so must hear of all that could make another rehearsal differ. */
  readonly isKept: boolean;
  /** Whether anything in it differs from the real files and databases. */
  readonly hasChanges: boolean;
  /** Of the steps that have no private copy. Whatever reads these later is refused. */
  readonly heldChanges: readonly HeldChange[];
  /** What it is copying just now, for a progress line. Mostly empty. */
  readonly activity: string;
  /** Whether a statement that fails is tried row by row, to find the row. */
  readonly probes: boolean;
  /** That has used up numbers of sequences, which a run would not. */
  noteProbe(): void;
  noteWriter(targets: readonly Resource[]): void;
  noteUnrehearsed(step: string, targets?: readonly Resource[]): void;
  noteRejected(rejected: RejectedRow): Promise<void>;
  /** Rows came from the clock, from chance, or from a source of which nothing can be proven. */
  noteUnsteady(): void;
}

/** Set while a job runs in a sandbox. */
export const rehearsing = new Ambient<Rehearsing>();

/** Among a cache's sources, so that it never passes for fresh. */
export const REHEARSED_SOURCE = "what a rehearsal wrote to its private copies";

/** Holding is not enough. Its message is for when the writers cannot be rehearsed either. */
export class NeedsSandbox extends Refusal {
  constructor(
    message: string,
    readonly writers: readonly string[],
  ) {
    super(message);
  }

  /** Also where it is only the cause of an error. */
  static behind(error: unknown): NeedsSandbox | undefined {
    if (error instanceof NeedsSandbox) return error;
    return error instanceof Refusal ? NeedsSandbox.behind(error.cause) : undefined;
  }
}

export function canBeRehearsed({ cannotWrite }: Effects): boolean {
  return cannotWrite === undefined;
}

export function notRehearsed(step: string, why: string): string {
  return `"${step}" has no private copy to write to, so it is not rehearsed, and ${why}.`;
}
