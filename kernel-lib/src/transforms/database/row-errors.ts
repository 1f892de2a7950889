import type { RunContext } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import type { Row } from "../../values/value";

/** Sends the row to the error hop, if there is one and Hop would have met the same fault. Otherwise throws. */
export function rejectOrThrow(
  error: unknown,
  row: Row,
  code: string,
  handlesErrors: boolean,
  { output }: RunContext,
): void {
  if (!handlesErrors || !isRowFault(error)) throw error;
  output.reject(row, { description: error.message, field: null, code });
}

export function isRowFault(error: unknown): error is InspectorError {
  return error instanceof InspectorError && !(error instanceof Refusal);
}
