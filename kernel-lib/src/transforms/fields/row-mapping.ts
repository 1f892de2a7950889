import type { OpenContext, Step } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import type { Field } from "../../values/field";
import { appendFields } from "../../values/fields";
import { sourceTexts, withSourceTexts } from "../../values/source-text";
import type { Row, Value } from "../../values/value";

/** How a transform with error handling reports a row that failed. */
export interface Failures extends Pick<OpenContext, "handlesErrors"> {
  readonly code: string;
  readonly field?: string;
}

/** A failure that Hop's error handling does not catch. */
export class FatalError extends InspectorError {}

export function isRejectable(error: unknown): error is InspectorError {
  return error instanceof InspectorError && !(error instanceof Refusal || error instanceof FatalError);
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

/** The field under a name that none of the others has. */
export function uniquelyNamed(field: Field, others: readonly Field[]): Field {
  return appendFields(others, [field])[others.length];
}

/** What is left of a field when Hop gives it another type. */
export function retyped(field: Field, type: Field["type"]): Field {
  if (type === field.type) return field;
  return { ...field, type, currencySymbol: undefined, descending: undefined, padded: undefined };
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
