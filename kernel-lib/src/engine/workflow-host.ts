// A workflow runs pipelines, so workflows/ comes after the transforms. The Workflow executor reaches it through this.
import { Refusal } from "../errors";
import type { LoadedPipeline } from "../pipeline/load";
import type { Variables } from "../pipeline/variables";
import type { Field } from "../values/field";
import type { Row } from "../values/value";
import type { RunContext } from "./transform";

/** How a transform starts a workflow. */
export interface WorkflowCall {
  readonly pipeline: LoadedPipeline;
  readonly variables: Variables;
  /** As the settings or a row spell them. */
  readonly file: string;
  readonly runConfiguration?: string;
  readonly parameters: ReadonlyMap<string, string>;
}

export interface WorkflowOutcome {
  readonly id: string;
  readonly isTrue: boolean;
  readonly errors: number;
  readonly cause?: string;
  readonly lines: Readonly<Record<string, number>>;
  readonly rows: readonly { readonly fields: readonly Field[]; readonly values: Row }[];
  readonly log: string;
  fileUris(): string[];
}

export interface WorkflowHost {
  /** Refuses what we cannot run. Gives the first action that writes, if any. */
  survey(call: WorkflowCall, fromRows: readonly string[]): Promise<{ writer?: string; logsRows: boolean }>;
  run(
    call: WorkflowCall,
    given: { fields: readonly Field[]; rows: readonly Row[]; logsRows: boolean },
    run: RunContext,
  ): Promise<WorkflowOutcome>;
}

let host: WorkflowHost | undefined;

export function provideWorkflows(given: WorkflowHost): void {
  host = given;
}

export function workflowHost(): WorkflowHost {
  if (host) return host;
  throw new Refusal("Workflows cannot run in this process.");
}
