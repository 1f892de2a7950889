import type { RunContext } from "../../engine/transform";
import type { Row } from "../../values/value";
import { isRejectable } from "../faults";

/** Sends the row to the error hop, if there is one and Hop would have met the same fault. Otherwise throws. */
export function rejectOrThrow(
  error: unknown,
  row: Row,
  code: string,
  handlesErrors: boolean,
  { output }: RunContext,
): void {
  if (!handlesErrors || !isRejectable(error)) throw error;
  output.reject(row, { description: error.message, field: null, code });
}
