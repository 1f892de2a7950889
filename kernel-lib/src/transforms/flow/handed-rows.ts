import { fromNothing, oneForOne } from "../../engine/passage";
import type { ConfigureContext, GivenRows, OpenContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { inputFor } from "../../protocol/next-step";
import {
  appendFields,
  type Field,
  indexOfField,
  newField,
  type ValueEnvironment,
  valueTypeNamed,
} from "../../values/field";
import type { Row } from "../../values/value";
import { size, withoutBlanks } from "../options/field-definition";
import { RowPlan } from "../steps/row-plan";
import { pour } from "./given-rows";
import { inputConverter } from "./input-conversion";

export const rowsFromResult = receiver("RowsFromResult", "Get rows from result");
export const injector = receiver("Injector", "Injector");
export const mappingInput = receiver("MappingInput", "Mapping input");

/** A transform whose rows come from whoever starts the pipeline. */
function receiver(id: string, label: string): Transform {
  const isSource = id === "RowsFromResult";
  return {
    ids: [id],
    label,
    family: "input",
    nature: "pure",
    takesGivenRows: true,
    takesResultRows: isSource,
    passes: isSource ? fromNothing : oneForOne,
    configure(settings, context) {
      const { variables, environment, hasInput } = context;
      const resolve = (text?: string): string | undefined =>
        id === "Injector" ? variables.resolve(text) : text;
      const declared = readFields(settings, resolve, environment);
      const open = ({ given, inputFields }: OpenContext): Step => {
        if (hasInput && !isSource) return new RowPlan(inputFields).step();
        const step = receivingStep(given, declared, context);
        // Each copy reads all of a result, but rows are injected into the first copy alone.
        return { ...step, run: async (run) => (isSource || run.copy === 0 ? step.run(run) : undefined) };
      };
      return { open };
    },
  };
}

/** Gives the rows that were handed over, if any. */
export function receivingStep(
  given: GivenRows | undefined,
  declared: readonly Field[],
  { transformName, environment }: ConfigureContext,
): Step {
  if (!given) return { fields: declared, run: (run) => Promise.resolve(run.note(hint(transformName))) };
  return given.asTheyAre ? passing(given, declared) : converting(given, declared, environment);
}

function hint(name: string): string {
  return (
    "It has no rows, since only a workflow or another pipeline hands them over. " +
    `To give it some, load the pipeline with ${inputFor(name)}.`
  );
}

function readFields(
  settings: XmlElement,
  resolve: (text?: string) => string | undefined,
  environment: ValueEnvironment,
): Field[] {
  const fields = settings.children("fields/field").flatMap((element) => {
    const [name, type, length, precision] = ["name", "type", "length", "precision"].map((tag) =>
      resolve(element.text(tag)),
    );
    const sized = (text = ""): number | undefined => (/^\d+$/.test(text) ? size(Number(text)) : undefined);
    if (!name) return [];
    const field = newField(name, valueTypeNamed(type) ?? "String", environment);
    return withoutBlanks({ ...field, length: sized(length), precision: sized(precision) });
  });
  return appendFields([], fields);
}

function passing(given: GivenRows, declared: readonly Field[]): Step {
  return {
    fields: given.fields.length > 0 ? given.fields : declared,
    run: (run) => pour(given, (row) => row, run),
  };
}

function converting(given: GivenRows, declared: readonly Field[], environment: ValueEnvironment): Step {
  const fields = declared.length > 0 ? declared : given.fields;
  const names = (some: readonly Field[]): string => some.map(({ name }) => `"${name}"`).join(", ");
  const positions = fields.map((field, index) =>
    fields === declared ? indexOfField(given.fields, field.name) : index,
  );
  const missing = fields.filter((_, index) => positions[index] < 0);
  // An empty array has no names to go by.
  if (missing.length > 0 && given.fields.length > 0) {
    throw new InspectorError(
      `It declares ${names(missing)}, which its input lacks. That has: ${names(given.fields)}.`,
    );
  }
  const surplus = given.fields.filter((_, position) => !positions.includes(position));
  const converters = fields.map((field) => inputConverter(field, environment));
  const convert = (row: Row): Row =>
    positions.map((position, index) => converters[index](row[position] ?? null));
  return {
    fields,
    run(run) {
      if (surplus.length > 0) run.note(`Its input's ${names(surplus)} it does not declare, and leaves out.`);
      const wanted = given.fields.map((_, position) => fields[positions.indexOf(position)]);
      return pour(given, convert, run, wanted);
    },
  };
}
