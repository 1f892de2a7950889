import type { Execution, ExecutionRecord, ExecutionState, StoredData } from "./documents";
import type { Outline, Stretch, StretchRequest } from "./listing";

/** What only some kinds of location have. */
export interface Setup {
  /** Statements for the user to run. Nothing is connected to. */
  ddl?(): string;
  /** Creates or extends the index, and says what it did. */
  createIndex?(): Promise<string>;
}

/** One kind of storage. `Location` adds paging, masking and errors, and makes one call at a time. */
export interface Backend extends Setup {
  register(execution: Execution): Promise<void>;
  updateState(state: ExecutionState): Promise<void>;
  addData(data: StoredData): Promise<void>;
  /** With the whole log. */
  get(id: string, parentId?: string): Promise<ExecutionRecord | undefined>;
  childrenOf(ids: readonly string[]): Promise<Outline[]>;
  data(parentId: string): Promise<StoredData[]>;
  newest(request: StretchRequest): Promise<Stretch>;
  /** With their data. Children come before their parents. */
  remove(executions: readonly Outline[]): Promise<void>;
  flush?(): Promise<void>;
  close?(): Promise<void>;
}
