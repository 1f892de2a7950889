import { pipeline, Readable } from "node:stream";
import { z } from "zod";
import type { ConfigureContext } from "../../engine/transform";
import { inContext, InspectorError, Refusal, withContext } from "../../errors";
import { fileChunks } from "../../formats/text/text-stream";
import { converter } from "../../values/convert";
import { type Field, type ValueEnvironment, type ValueType, valueTypeNamed } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { size, withoutBlanks } from "../options/field-definition";
import { checkedMetadata } from "../options/settings";

const dataSetDefinition = z.object({
  folder_name: z.string().nullish(),
  base_filename: z.string(),
  dataset_fields: z.array(
    z.object({
      field_name: z.string(),
      field_type: z.number(),
      field_length: z.number().default(0),
      field_precision: z.number().default(0),
      field_format: z.string().nullish(),
      field_comment: z.string().nullish(),
    }),
  ),
});

/** How a data set writes a field that has no mask. */
const STORED_MASKS: Partial<Record<ValueType, string>> = {
  Integer: "0",
  Number: "0.#",
  Date: "yyyyMMdd-HHmmss.SSS",
};

/** Reads a field of a data set from its text. */
export function dataSetReader(field: Field, environment: ValueEnvironment): (text: string) => Value {
  return converter({ ...storedField(field), type: "String", currencySymbol: undefined }, field, environment);
}

/** The field with the format that a data set has it in. */
export function storedField(field: Field): Field {
  return { ...field, mask: field.mask || STORED_MASKS[field.type], decimalSymbol: "." };
}

export async function* dataSetRows(
  { path, fields }: DataSet,
  environment: ValueEnvironment,
): AsyncGenerator<Row> {
  const readers = fields.map((field) => dataSetReader(field, environment));
  let number = 0;
  for await (const texts of records(path)) {
    yield withContext(`${path}, row ${++number}`, () =>
      readers.map((read, column) => (column < texts.length ? read(texts[column]) : null)),
    );
  }
}

export interface DataSet {
  readonly path: string;
  readonly fields: readonly Field[];
}

export function readDataSet(name: string, context: ConfigureContext): DataSet {
  const { folder_name, base_filename, dataset_fields } = checkedMetadata(
    dataSetDefinition,
    context.metadata.get("dataset", name),
    `The data set "${name}"`,
  );
  const folder = folder_name || context.variables.forAddresses.get("HOP_DATASETS_FOLDER") || ".";
  const fields = dataset_fields.map((field) =>
    withoutBlanks({
      name: field.field_name,
      type: valueTypeNamed(String(field.field_type)) ?? "String",
      length: size(field.field_length),
      precision: size(field.field_precision),
      mask: field.field_format ?? undefined,
      origin: { transform: null },
      commented: Boolean(field.field_comment),
    }),
  );
  return { path: context.resolvePath(`${folder}/${base_filename}`), fields };
}

/** All but the header. */
async function* records(path: string): AsyncGenerator<string[]> {
  const { CsvError, parse } = await import("csv-parse");
  const parser = parse({
    from: 2,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    raw: true,
    skip_empty_lines: true,
  });
  try {
    for await (const { record, raw } of pipeline(Readable.from(fileChunks(path)), parser, () => {})) {
      // The parser lets this pass along with a quote inside a value.
      for (const [, after] of (raw as string).matchAll(/(?:^[\r\n]*|,)"(?:[^"]|"")*"([^,\r\n]*)/g))
        if (after)
          throw new (after.trim() ? InspectorError : Refusal)(
            `${path} has "${after}" after a closing quote.`,
          );
      yield record;
    }
  } catch (error) {
    throw error instanceof CsvError ? inContext(path, new InspectorError(error.message)) : error;
  }
}
