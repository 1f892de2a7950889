import type { VariableScope } from "../engine/run-result";
import { Variables } from "../pipeline/variables";
import type { LoadedWorkflow } from "../pipeline/workflow";

/** A running workflow, or the pipeline whose Workflow executor runs one. */
export interface Level {
  readonly isStopped: boolean;
  /** Here and in those above, `levels` in all. No value unsets it. */
  set(name: string, value: string | undefined, levels: number): void;
}

/** How many levels a pipeline's variable reaches above the pipeline. */
export const LEVELS_OF: Readonly<Record<VariableScope, number>> = {
  PARENT_WORKFLOW: 1,
  GP_WORKFLOW: 2,
  ROOT_WORKFLOW: Infinity,
  JVM: Infinity,
};

/** The variables of one run of a workflow, and whether it goes on. */
export class Scope implements Level {
  private readonly values: Map<string, string>;
  private readonly stopper = new AbortController();
  /** Aborted by its own Abort action, or by that of a workflow above it. */
  readonly stopping: AbortSignal;

  constructor(
    readonly workflow: LoadedWorkflow,
    readonly parent?: Level,
    /** Java's system properties, as far as the run has set them. */
    readonly jvm: Map<string, string> = parent instanceof Scope ? parent.jvm : new Map(),
  ) {
    this.values = new Map([...jvm, ...workflow.variables.entries()]);
    const above = parent instanceof Scope ? [parent.stopping] : [];
    this.stopping = AbortSignal.any([this.stopper.signal, ...above]);
  }

  /** A copy of them as they are now, with some more. */
  variables(added: Record<string, string> = {}): Variables {
    return new Variables(this.values).fork(added);
  }

  get(name: string): string | undefined {
    return new Variables(this.values).get(name);
  }

  set(name: string, value: string | undefined, levels = 1): void {
    if (!name || levels < 1) return;
    if (value === undefined) this.values.delete(name);
    else this.values.set(name, value);
    this.parent?.set(name, value, levels - 1);
  }

  setProperty(name: string, value: string | undefined): void {
    if (value === undefined) this.jvm.delete(name);
    else this.jvm.set(name, value);
  }

  get isStopped(): boolean {
    return this.stopping.aborted || (this.parent?.isStopped ?? false);
  }

  stop(): void {
    this.stopper.abort();
  }

  /** The files of this workflow and of those that run it through actions. */
  get files(): string[] {
    return [this.workflow.source.file, ...(this.parent instanceof Scope ? this.parent.files : [])];
  }
}
