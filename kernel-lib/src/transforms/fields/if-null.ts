import { InspectorError, Refusal } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { nullTest } from "../../values/compare";
import { type Field, requireField } from "../../values/field";
import { lazyFailure } from "../../values/lazy";
import type { HopRelease } from "../../values/releases";
import { constantValue } from "../options/field-definition";
import { textOr, textOrNull } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

interface Substitute {
  readonly index: number;
  readonly text?: string;
  readonly mask?: string;
  readonly isEmptyString: boolean;
}

const SELECTABLE_TYPES =
  /^(-|Number|String|Date|Boolean|Integer|BigNumber|Serializable|Binary|Timestamp|Internet Address|Json)$/;

export const ifNull = rowByRow({
  ids: ["IfNull"],
  label: "If null",
  family: "fields",
  nature: "pure",
  passes: (_, planned) => [{ ...planned, replacesNulls: true }],
  configure:
    (settings, { variables, environment }) =>
    (row) => {
      for (const { index, text, mask, isEmptyString } of readSubstitutes(settings, row.input, environment)) {
        const field = row.input[index];
        const isNull = nullTest(field, environment);
        const substitute = constantValue(
          variables.resolve(text),
          variables.resolve(mask),
          field,
          environment,
        );
        const read = row.slotOf(index);
        const slot = row.compute([read], (values, cells) => {
          if (!isNull(values[0])) return cells[0];
          if (field.lazy && !isEmptyString && text !== undefined)
            throw lazyFailure(field, "replace its nulls");
          if (isEmptyString && field.type !== "String")
            throw new Refusal(
              `"Set empty string" is not supported for the ${field.type} field "${field.name}".`,
            );
          return isEmptyString ? "" : substitute();
        });
        const fallback = JSON.stringify(variables.resolveIfPossible(text ?? ""));
        row.set(
          index,
          row.say(slot, (of) => `${of(read)}, or ${fallback} for null`),
        );
      }
      row.failures = { code: "IFNULL001", keepsEdits: true };
    },
});

function readSubstitutes(settings: XmlElement, fields: readonly Field[], release: HopRelease): Substitute[] {
  const substitute = (line: XmlElement, index: number, emptyTag: string): Substitute => ({
    index,
    text: line.flag(emptyTag) ? "" : textOrNull(line.child("value"), release),
    mask: line.text("mask"),
    isEmptyString: line.flag(emptyTag),
  });
  if (settings.flag("selectFields")) {
    const lines = settings.children("fields/field");
    if (lines.length === 0) throw new InspectorError(`"Select fields" is on, and no field is listed.`);
    return lines.map((line) =>
      substitute(line, requireField(fields, textOr(line, "name", "")), "set_empty_string"),
    );
  }
  if (settings.flag("selectValuesType")) {
    const lines = new Map(
      settings.children("valuetypes/valuetype").map((line) => [textOr(line, "name", ""), line]),
    );
    if (lines.size === 0) throw new InspectorError(`"Select value type" is on, and no type is listed.`);
    const unknown = [...lines.keys()].find((name) => !SELECTABLE_TYPES.test(name));
    if (unknown !== undefined) throw new InspectorError(`Hop cannot select the value type "${unknown}".`);
    return fields.flatMap(({ type }, index) => {
      const line = lines.get(type);
      return line ? substitute(line, index, "set_type_empty_string") : [];
    });
  }
  return fields.map(({ type }, index) => {
    const isDate = type === "Date" || type === "Timestamp";
    return {
      index,
      text: textOrNull(settings.child("replaceAllByValue"), release),
      mask: isDate ? settings.text("replaceAllMask") : undefined,
      isEmptyString: !isDate && settings.flag("setEmptyStringAll"),
    };
  });
}
