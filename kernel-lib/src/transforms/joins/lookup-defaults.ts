import { InspectorError, Refusal } from "../../errors";
import type { Variables } from "../../pipeline/variables";
import type { XmlElement } from "../../pipeline/xml";
import { BigDecimal } from "../../values/big-decimal";
import { type Field, type ValueEnvironment, type ValueType, valueTypeNamed } from "../../values/field";
import { parseJavaDouble } from "../../values/java-numbers";
import { hopDoes } from "../../values/releases";
import type { Row, Value } from "../../values/value";
import { textOr } from "../options/settings";

/** A field that a stream lookup adds. */
export interface Returned {
  readonly source: string;
  readonly name: string;
  /** Of the default alone: the field keeps the type that it has in the lookup rows. */
  readonly type?: ValueType;
  readonly fallback: Value;
}

export function readReturned(
  element: XmlElement,
  variables: Variables,
  environment: ValueEnvironment,
): Returned {
  const source = textOr(element, "name", "");
  const name = element.text("rename") ?? source;
  const type = valueTypeNamed(element.text("type"));
  return {
    source,
    name,
    type,
    fallback: readDefault(variables.resolve(textOr(element, "default", "")), type, name, environment),
  };
}

/** By Java's own rules, without masks. What those cannot read is null. */
function readDefault(
  text: string,
  type: ValueType | undefined,
  name: string,
  environment: ValueEnvironment,
): Value {
  const { locale } = environment;
  switch (type === "Timestamp" && text.trim() && hopDoes(environment, "timestampDefaults") ? "Date" : type) {
    case "String":
      return text || null;
    case "Boolean":
      return /^(y|true)$/i.test(text);
    case "Number":
      return parseJavaDouble(text) ?? null;
    case "Integer":
      return /^[+-]?\d+$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text)
        ? BigInt(text)
        : null;
    case "BigNumber":
      return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? BigDecimal.parse(text) : null;
    case "Date":
      // Hop reads only the locale's short form of a date with a time.
      if (!(locale === "en-US" ? /\d\s*[ap]m/i : /\d\D+\d+\D+\d+\D+\d/).test(text)) return null;
      throw new Refusal(`The default of the Date "${name}", in the locale's short form, is not supported.`);
    default:
      if (text.trim() === "") return null;
      throw new InspectorError(
        `Hop cannot read the default of "${name}" ${type ? `as a ${type}` : "without a type"}.`,
      );
  }
}

/** The values for a row without a match. Hop does not convert them, so a misfit fails, but only when it is needed. */
export function defaultsFor(returned: readonly Returned[], fields: readonly Field[]): () => Row {
  const values = returned.map(({ fallback }) => fallback);
  const misfit = returned.findIndex(
    ({ type, fallback }, position) => fallback !== null && type !== fields[position].type,
  );
  return () => {
    if (misfit < 0) return values;
    const { name, type } = fields[misfit];
    throw new InspectorError(
      `Nothing matches, and the default of the ${type} "${name}" is a ${returned[misfit].type}. Give it the field's type.`,
    );
  };
}
