import { fromNothing } from "../../engine/passage";
import type { ConfigureContext, GivenRows, RunContext, Step, Transform } from "../../engine/transform";
import { inContext } from "../../errors";
import { GIVEN_ROWS_TRANSFORM } from "../../pipeline/inputs";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, indexOfField, valueTypeNamed } from "../../values/field";
import type { Row } from "../../values/value";
import { readField } from "../options/field-definition";
import { inputConverter } from "./input-conversion";

/** Ours, not Hop's: it stands in for a transform whose output `inputs` replaces, and has that one's settings. */
export const givenRows: Transform = {
  ids: [GIVEN_ROWS_TRANSFORM],
  label: "Given rows",
  family: "input",
  nature: "pure",
  takesGivenRows: true,
  passes: fromNothing,
  configure: (settings, context) => ({
    open({ given }) {
      const step = standIn(given as GivenRows, settings, context);
      return {
        ...step,
        rejectedFields: step.fields,
        run: async (run) => (run.copy === 0 ? step.run(run) : undefined),
      };
    },
  }),
};

/** Values that bring no types of their own get those that the settings declare for their names. */
function standIn(given: GivenRows, settings: XmlElement, { variables, environment }: ConfigureContext): Step {
  if (given.hasOwnTypes && given.fields.length > 0)
    return { fields: given.fields, run: (run) => pour(given, (row) => row, run) };
  const declared = settings
    .children("fields/field")
    .filter((element) => element.text("name") && valueTypeNamed(element.text("type")))
    .map((element) => readField(element, -1))
    .map((field): Field => ({ ...field, name: variables.resolveIfPossible(field.name), trim: undefined }));
  const fields =
    given.fields.length > 0
      ? given.fields.map((field) => declared[indexOfField(declared, field.name)] ?? field)
      : declared;
  const converters = fields.map((field) => inputConverter(field, environment));
  const convert = (row: Row): Row =>
    row.map((value, index) =>
      given.isFile && fields[index] === given.fields[index] ? value : converters[index](value),
    );
  return { fields, run: (run) => pour(given, convert, run, fields) };
}

/** `wanted` are the fields that the given ones become, by position. */
export async function pour(
  given: GivenRows,
  convert: (row: Row) => Row,
  run: RunContext,
  wanted: readonly (Field | undefined)[] = [],
): Promise<void> {
  const { output } = run;
  let rowNumber = 0;
  const types = wanted.map((field) => field?.type);
  for await (const rows of given.batches(run, types)) {
    try {
      for (const row of rows) {
        rowNumber++;
        output.put(convert(row));
      }
    } catch (error) {
      throw inContext(`Row ${rowNumber} of its input`, error);
    }
    await output.flush();
  }
}
