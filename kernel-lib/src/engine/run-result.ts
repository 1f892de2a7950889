import { RowQueue } from "../system/row-queue";
import type { Field } from "../values/field";

/** How far up a variable is set, beyond the pipelines that run this one: Hop's codes. */
export type VariableScope = "JVM" | "ROOT_WORKFLOW" | "GP_WORKFLOW" | "PARENT_WORKFLOW";

export interface ResultVariable {
  readonly name: string;
  readonly value: string;
  readonly scope: VariableScope;
}

export interface ResultFile {
  readonly uri: string;
  /** Hop's code, such as GENERAL or LOG. */
  readonly type: string;
  /** The transform that added it. */
  readonly origin: string;
  readonly addedAt: Date;
}

/** The rows of one copy of a "Copy rows to result". */
export interface ResultRows {
  readonly fields: readonly Field[];
  readonly rows: RowQueue;
}

/** All that a run leaves to whoever started it. */
export class RunResult {
  /** In the order in which their transforms finished. */
  readonly rows: ResultRows[] = [];
  /** By URI. */
  readonly files = new Map<string, ResultFile>();
  private readonly queues: RowQueue[] = [];

  constructor(
    /** In the order in which they were set. A child pipeline adds to its parent's list. */
    readonly variables: ResultVariable[] = [],
    /** Where rows spill. Without it, neither rows nor files are kept. */
    private readonly scratchFolder?: () => Promise<string>,
  ) {}

  get isKept(): boolean {
    return this.scratchFolder !== undefined;
  }

  /** For rows that are to be kept. It lasts as long as this result. */
  newQueue(): RowQueue | undefined {
    const queue = this.scratchFolder && new RowQueue(this.scratchFolder);
    if (queue) this.queues.push(queue);
    return queue;
  }

  /** For one that may be set with each row: only its last value is kept. */
  setVariable(variable: ResultVariable): void {
    const at = this.variables.findIndex(
      ({ name, scope }) => name === variable.name && scope === variable.scope,
    );
    if (at >= 0) this.variables.splice(at, 1);
    this.variables.push(variable);
  }

  /** What Hop would have as system properties by now. */
  jvmVariables(): Map<string, string> {
    return new Map(
      this.variables.flatMap(({ name, value, scope }) => (scope === "JVM" ? [[name, value]] : [])),
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const queue of this.queues) await queue[Symbol.asyncDispose]();
  }
}
