import { InspectorError, Refusal } from "../errors";

/** A failure that Hop's error handling does not catch. */
export class FatalError extends InspectorError {}

/** Whether Hop meets this fault too, and its error handling catches it. */
export function isRejectable(error: unknown): error is InspectorError {
  return error instanceof InspectorError && !(error instanceof Refusal || error instanceof FatalError);
}
