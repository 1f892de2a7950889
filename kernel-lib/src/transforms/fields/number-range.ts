import { InspectorError } from "../../errors";
import { converter } from "../../values/convert";
import { requireField } from "../../values/field";
import { trimControls } from "../../values/text";
import { textOr, textOrNull } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const numberRange = rowByRow({
  ids: ["NumberRange"],
  label: "Number range",
  family: "fields",
  nature: "pure",
  configure(settings, { environment }) {
    const rules = settings.children("rules/rule").map((rule) => ({
      lower: readBound(rule.text("lower_bound")) ?? -Number.MAX_VALUE,
      upper: readBound(rule.text("upper_bound")) ?? Number.MAX_VALUE,
      label: textOrNull(rule.child("value"), environment),
    }));
    const fallback = textOrNull(settings.child("fallBackValue"), environment) ?? null;
    const labelsOf = (value: number): string =>
      rules.reduce((labels, { lower, upper, label }) => {
        if (label === undefined || !(value >= lower && value < upper)) return labels;
        return labels ? `${labels},${label}` : label;
      }, "");
    return (row) => {
      const index = requireField(row.input, textOr(settings, "inputField", ""));
      const toNumber = converter(row.input[index], { name: "", type: "Number" }, environment);
      const slot = row.compute([index], (values) => {
        const value = toNumber(values[0]) as number | null;
        return (value !== null && labelsOf(value)) || fallback;
      });
      row.add({ name: textOr(settings, "outputField", ""), type: "String", length: 255 }, slot);
      row.failures = { code: "NumberRange001" };
    };
  },
});

function readBound(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const bound = trimControls(text);
  if (/^[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?)$/.test(bound)) return parseFloat(bound);
  throw new InspectorError(`The bound "${text}" is no number. Write it like 1234.5.`);
}
