import type { Field, ValueEnvironment } from "../../values/field";
import { newField } from "../../values/masks";

/** The Integer field that Hop adds for a count or a row number. */
export function counterField(name: string, environment: ValueEnvironment): Field {
  return { ...newField(name, "Integer", environment), length: 10, precision: 0 };
}
