import { Refusal } from "../../../errors";
import type { Variables } from "../../../pipeline/variables";
import type { XmlElement } from "../../../pipeline/xml";
import { BigDecimal } from "../../../values/big-decimal";
import { nullTest } from "../../../values/compare";
import { converter } from "../../../values/convert";
import {
  type Field,
  isNumericType,
  newField,
  type ValueEnvironment,
  valueTypeNamed,
} from "../../../values/field";
import type { Value } from "../../../values/value";
import { size, withoutBlanks } from "../../options/field-definition";
import { requireText, textOr } from "../../options/settings";
import { streamComparator } from "../row-order";
import type { Accumulator } from "./accumulators";
import { meanOf, sumOf } from "./arithmetic";
import type { NullRules } from "./options";

/** A field that a denormaliser fills from the rows with one key. */
export interface Target {
  readonly field: Field;
  readonly lacksType: boolean;
  readonly sourceName: string;
  readonly key: string;
  /** Hop uses it only to read text as a date. */
  readonly mask?: string;
  readonly aggregation?: string;
}

export function readTarget(element: XmlElement, variables: Variables, environment: ValueEnvironment): Target {
  const [name, type] = [
    textOr(element, "target_name", ""),
    valueTypeNamed(element.text("target_type")) ?? "String",
  ];
  const aggregation = element.text("target_aggregation_type");
  const isSupported =
    aggregation === "CONCAT_COMMA"
      ? type === "String"
      : aggregation === "AVERAGE"
        ? isNumericType(type)
        : aggregation !== "SUM" || isNumericType(type) || type === "String";
  if (!isSupported) throw new Refusal(`${aggregation} into the ${type} field "${name}" is not supported.`);
  return {
    field: withoutBlanks({
      ...newField(name, type, environment),
      length: size(element.integer("target_length", 0)),
      precision: size(element.integer("target_precision", 0)),
    }),
    lacksType: !valueTypeNamed(element.text("target_type")),
    sourceName: requireText(element, "field_name", "Value fieldname"),
    key: variables.resolve(textOr(element, "key_value", "")),
    mask: element.text("target_format"),
    aggregation,
  };
}

export function compileTarget(
  { field, mask, aggregation }: Target,
  given: Field,
  { minTakesNull }: NullRules,
  environment: ValueEnvironment,
): () => Accumulator {
  const source = mask && field.type === "Date" && given.type === "String" ? { ...given, mask } : given;
  const convert = converter(source, field, environment);
  const order = streamComparator(source, field, environment);
  switch (aggregation) {
    case "SUM":
      if (field.type !== "String") return folding((total, value) => sumOf(total, convert(value)));
      return folding((text, value) => (value === null ? text : `${text ?? ""}${convert(value)}`));
    case "MIN":
      return folding((least, value) => {
        if (!minTakesNull && (value === null || least === null)) return least ?? convert(value);
        return order(value, least) < 0 ? convert(value) : least;
      });
    case "MAX":
      return folding((most, value) => (order(value, most) > 0 ? convert(value) : most));
    case "CONCAT_COMMA":
      // A null after the first value reads "null", as in Hop.
      return folding((text, value) => (text === null ? convert(value) : `${text},${convert(value)}`));
    case "COUNT_ALL": {
      const fromCount = converter(newField(field.name, "Integer", environment), field, environment);
      return folding(
        (count) => ((count as bigint | null) ?? 0n) + 1n,
        (count) => fromCount(count ?? 0n),
      );
    }
    case "AVERAGE":
      return averaging(convert, nullTest(source, environment));
    default:
      return folding((_, value) => convert(value));
  }
}

function folding(
  next: (state: Value, value: Value) => Value,
  finish = (state: Value): Value => state,
): () => Accumulator {
  return () => {
    let state: Value = null;
    return { add: (value) => void (state = next(state, value)), result: () => finish(state) };
  };
}

/** A BigNumber's mean must be exact here, or Hop fails. */
function averaging(convert: (value: Value) => Value, isNull: (value: Value) => boolean): () => Accumulator {
  return () => {
    let [total, count]: [Value, number] = [null, 0];
    return {
      add(value) {
        total = sumOf(total, convert(value));
        if (!isNull(value)) count++;
      },
      result: () =>
        total instanceof BigDecimal
          ? total.divide(BigDecimal.fromBigInt(BigInt(count)))
          : meanOf(total, count),
    };
  };
}
