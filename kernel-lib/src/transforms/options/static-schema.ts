import { z } from "zod";
import { InspectorError } from "../../errors";
import { TRIM_BY_NUMBER } from "../../formats/hop-rows/codes";
import type { Metadata } from "../../pipeline/metadata";
import type { Field } from "../../values/field";
import { roundingTypeNamed, valueTypeNamed } from "../../values/type-names";
import { size, withoutBlanks } from "./field-definition";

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
  const parsed = schemaDefinition.safeParse(metadata.get("schema-definition", name));
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    throw new InspectorError(`The static schema "${name}" is malformed at ${path.join(".")}: ${message}.`);
  }
  return parsed.data.fieldDefinitions.map((definition) =>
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
