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
