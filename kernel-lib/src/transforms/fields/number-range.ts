import type { Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { converter } from "../../values/convert";
import { appendFields, requireField } from "../../values/fields";
import { concatRows } from "../../values/source-text";
import { trimControls } from "../../values/text";
import type { Row } from "../../values/value";
import { textOr } from "../options/settings";
import { editingStep } from "./row-mapping";

export const numberRange: Transform = {
  ids: ["NumberRange"],
  configure(settings, { environment }) {
    const rules = settings.children("rules/rule").map((rule) => ({
      lower: readBound(rule.text("lower_bound")) ?? -Number.MAX_VALUE,
      upper: readBound(rule.text("upper_bound")) ?? Number.MAX_VALUE,
      label: rule.child("value")?.content,
    }));
    const fallback = settings.child("fallBackValue")?.content ?? null;
    const labelsOf = (value: number): string =>
      rules.reduce((labels, { lower, upper, label }) => {
        if (label === undefined || !(value >= lower && value < upper)) return labels;
        return labels ? `${labels},${label}` : label;
      }, "");
    return {
      effects: {},
      open({ inputFields, handlesErrors }) {
        const index = requireField(inputFields, textOr(settings, "inputField", ""));
        const toNumber = converter(inputFields[index], { name: "", type: "Number" }, environment);
        const classify = (row: Row): Row => {
          const value = toNumber(row[index]) as number | null;
          return concatRows(row, [(value !== null && labelsOf(value)) || fallback]);
        };
        const added = { name: textOr(settings, "outputField", ""), type: "String", length: 255 } as const;
        const failures = { handlesErrors, code: "NumberRange001" };
        return {
          ...editingStep(appendFields(inputFields, [added]), [classify], failures),
          onlyAdds: { lookingAt: [index] },
        };
      },
    };
  },
};

function readBound(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const bound = trimControls(text);
  if (/^[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?)$/.test(bound)) return parseFloat(bound);
  throw new InspectorError(`The bound "${text}" is no number. Write it like 1234.5.`);
}
