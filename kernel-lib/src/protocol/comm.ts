import type { LayerRequest } from "./requests";

export const COMM_TARGET = "hop-inspector";

/** What a panel asks of its counterpart in the kernel. Each panel's protocol file types its methods. */
export interface PanelRequest {
  panel: "pipeline" | "caches" | "executions" | "rows" | "table" | "profile" | "settings";
  method: string;
  params?: unknown;
}

export type KernelRequest = LayerRequest | PanelRequest;

/** The kernel asks whether a page is still there, and the page sends the same back. */
export interface RollCall {
  rollCall: true;
}

/** Browser to kernel. A cancelled request gets no reply. */
export type CommRequest = { id: number; request: KernelRequest } | { cancel: number } | RollCall;

/** Kernel to browser. Any number of events may come before the result or the error. */
export type CommReply = { id: number } & ({ event: unknown } | { result: unknown } | { error: string });

/** The user's settings that the kernel must know. The browser sends them as the `settings` panel's `set`. */
export interface KernelSettings {
  /** The rows that an inspection takes unless told otherwise. */
  sampleSize: number;
  /** The rows that one output saves in the notebook, for all its layers together. */
  snapshotRows: number;
}

export const DEFAULT_SETTINGS: Readonly<KernelSettings> = { sampleSize: 1000, snapshotRows: 1000 };

/** The key, in an output's metadata, that marks it as the progress of a running cell. */
export const PROGRESS_KEY = "hop-inspector/progress";

/** By this a page that was reloaded finds the cell that a kernel is still running. */
export interface ProgressMark {
  /** The id of the `execute_request`. */
  execution: string;
  executionCount: number;
  /** If the front end sent one. */
  cellId?: string;
  /** The extension has said in the output's text that it is not current. */
  isPast?: boolean;
}
