import { z } from "zod";
import { TRIM_BY_NUMBER } from "../../formats/hop-rows/reader";
import type { Metadata } from "../../pipeline/metadata";
import { type Field, roundingTypeNamed, valueTypeNamed } from "../../values/field";
import { size, withoutBlanks } from "./field-definition";
import { checkedMetadata } from "./settings";

const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined);

const schemaDefinition = z.object({
  fieldDefinitions: z.array(
    z.object({
      name: z.string(),
      hopType: text,
      length: z.number().default(0),
      precision: z.number().default(0),
      formatMask: text,
      decimalSymbol: text,
      groupingSymbol: text,
      currencySymbol: text,
      roundingType: text,
      trimType: z.number().default(0),
    }),
  ),
});

/** The fields of one of the project's static schema definitions. */
export function readStaticSchema(metadata: Metadata, name: string): Field[] {
  const content = metadata.get("schema-definition", name);
  const { fieldDefinitions } = checkedMetadata(schemaDefinition, content, `The static schema "${name}"`);
  return fieldDefinitions.map((definition) =>
    withoutBlanks({
      name: definition.name,
      type: valueTypeNamed(definition.hopType) ?? "String",
      length: size(definition.length),
      precision: size(definition.precision),
      mask: definition.formatMask,
      decimalSymbol: definition.decimalSymbol,
      groupingSymbol: definition.groupingSymbol,
      currencySymbol: definition.currencySymbol,
      rounding: roundingTypeNamed(definition.roundingType),
      trim: TRIM_BY_NUMBER[definition.trimType],
    }),
  );
}
