import type { OpenContext, Step } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { Field } from "../../values/field";
import { sourceTexts, withSourceTexts } from "../../values/source-text";
import type { Row, Value } from "../../values/value";
import { isRejectable } from "../faults";

/** How a transform with error handling reports a row that failed. */
export interface Failures extends Pick<OpenContext, "handlesErrors"> {
  readonly code: string;
  readonly field?: string;
}

/** One row out for each row in. The edits apply in turn, and a rejected row keeps those made so far. */
export function editingStep(
  fields: readonly Field[],
  edits: readonly ((row: Row) => Row)[],
  failures?: Failures,
): Step {
  return {
    fields,
    run: ({ input, output }) =>
      input.forEach((row) => {
        try {
          for (const edit of edits) row = edit(row);
        } catch (error) {
          if (!failures?.handlesErrors || !isRejectable(error)) throw error;
          const { code, field = null } = failures;
          return output.reject(row, { description: error.message, field, code });
        }
        output.put(row);
      }),
  };
}

export function withValue(row: Row, index: number, value: Value): Row {
  const values = row.slice();
  values[index] = value;
  const texts = sourceTexts(row)?.map((text, position) => (position === index ? undefined : text));
  return withSourceTexts(values, texts);
}

/** Hop notices a bad constant only at a row that needs it. */
export function whenNeeded(compute: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value === undefined ? (value = compute()) : value);
}

export function lazyFieldError({ name }: Field): InspectorError {
  return new InspectorError(
    `Hop cannot do this with the lazily converted field "${name}". Switch lazy conversion off where it is read.`,
  );
}
