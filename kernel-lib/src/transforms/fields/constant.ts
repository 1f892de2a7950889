import { each } from "../../engine/presentation";
import { InspectorError, withContext } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { BigDecimal } from "../../values/big-decimal";
import { converter } from "../../values/convert";
import { type Field, type ValueEnvironment, valueTypeNamed } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { readField, setsEmptyString, withoutBlanks } from "../options/field-definition";
import { parseLong } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const constant = rowByRow({
  ids: ["Constant"],
  label: "Add constants",
  family: "fields",
  shows: { Constants: each("fields/field", "{name} = {nullif}") },
  nature: "pure",
  configure(settings, { environment }) {
    const { fields, values } = readConstants(settings, environment);
    return (row) => row.addAll(fields, [], () => values);
  },
});

function readConstants(
  settings: XmlElement,
  environment: ValueEnvironment,
): { fields: Field[]; values: Row } {
  const elements = settings.children("fields/field").filter((element) => element.text("name"));
  const definitions = elements.map((element) => readField(element, 0));
  const parser = new ConstantParser(environment);
  return {
    fields: definitions.map(({ name, type, length, precision, mask }) =>
      withoutBlanks({ name, type, length, precision, mask }),
    ),
    values: definitions.map((field, index) =>
      withContext(`The constant "${field.name}"`, () => parser.valueOf(elements[index], field)),
    ),
  };
}

/** This transform reads its values by Java's rules, not by those of Hop's conversions. */
class ConstantParser {
  /** A mask or symbol stays in force for the later numbers that give none. */
  private numberFormat: Partial<Field> = { mask: "#,##0.###", lenientNumbers: true };
  private dateMask = "M/d/yy, h:mm\u202fa";

  constructor(private readonly environment: ValueEnvironment) {}

  valueOf(element: XmlElement, field: Field): Value {
    if (setsEmptyString(element, field)) return "";
    if (!valueTypeNamed(element.text("type"))) throw new InspectorError("It has no type.");
    const text = element.text("nullif");
    if (text === undefined) return null;
    switch (field.type) {
      case "Integer":
        return parseLong(text, "Its value");
      case "BigNumber":
        return BigDecimal.parse(text);
      case "Boolean":
        return /^(y|true)$/i.test(text);
      case "Number": {
        const { mask, decimalSymbol, groupingSymbol, currencySymbol } = field;
        const given = withoutBlanks({ mask, decimalSymbol, groupingSymbol, currencySymbol });
        this.numberFormat = { ...this.numberFormat, ...given };
        return this.convert(text, field, this.numberFormat);
      }
      case "Date":
        this.dateMask = element.child("format")?.content ?? this.dateMask;
        if (!this.dateMask) throw new InspectorError("A Date needs a format.");
        return this.convert(text, field, { mask: this.dateMask, lenientDates: true });
      case "Timestamp":
        if (!/^\s*\d{4}-\d\d?-\d\d? \d+:\d+:\d+(\.\d{1,9})?\s*$/.test(text)) {
          throw new InspectorError(`"${text}" does not have the form yyyy-MM-dd HH:mm:ss[.fraction].`);
        }
        return this.convert(text, field, {});
      default:
        return this.convert(text, field, { mask: field.mask });
    }
  }

  private convert(text: string, { name, type }: Field, format: Partial<Field>): Value {
    return converter({ ...format, name, type: "String" }, { name, type }, this.environment)(text);
  }
}
