import type { ConfigureContext, RunContext } from "../../../engine/transform";
import { InspectorError } from "../../../errors";
import type { XmlElement } from "../../../pipeline/xml";
import type { Field } from "../../../values/field";
import type { Row } from "../../../values/value";
import { Rejected } from "../../steps/program";
import type { RowPlan } from "../../steps/row-plan";
import { putInto } from "./fields";
import { choiceOf } from "./options";

/** A fault of one row's value, with the plugin's code for it. Any other error stops the run in every mode. */
export class DataError extends InspectorError {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export type ErrorMode = "FAIL" | "RETURN_NULL" | "ROUTE_TO_ERROR";

export function errorModeOf(settings: XmlElement, { handlesErrors }: ConfigureContext): ErrorMode {
  const mode = choiceOf(settings, "error_mode", ["FAIL", "RETURN_NULL", "ROUTE_TO_ERROR"]);
  if (mode === "ROUTE_TO_ERROR" && !handlesErrors)
    throw new InspectorError("Its error_mode is ROUTE_TO_ERROR, but it has no enabled error hop.");
  return mode;
}

/** Plans `results`, of which the first field that it `reads` takes the blame. Null stands for all being null. */
export function withErrorMode(
  row: RowPlan,
  { results, overwrites, mode }: { results: readonly Field[]; overwrites: boolean; mode: ErrorMode },
  reads: readonly number[],
  compute: (values: Row, run: RunContext) => Row | null,
): void {
  const field = row.input[reads[0]].name;
  const slots = row.computeAll(results.length, reads, (values, _, run) => {
    try {
      return compute(values, run) ?? [];
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      if (mode === "RETURN_NULL") return [];
      const description = `The field "${field}" (${error.code}): ${error.message}`;
      throw mode === "FAIL" ? new InspectorError(description) : new Rejected(description, error.code, field);
    }
  });
  slots.forEach((slot, at) => putInto(row, results[at], slot, overwrites));
}
