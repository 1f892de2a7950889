import type { Reason, Visit } from "../../engine/passing";
import { each } from "../../engine/presentation";
import type { Neighbours } from "../../engine/transform";
import { listed, quoted } from "../../engine/value-words";
import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { nullTest } from "../../values/compare";
import { converter, textParser } from "../../values/convert";
import { type Field, requireField, type ValueEnvironment, valueTypeNamed } from "../../values/field";
import type { Row, Value } from "../../values/value";
import { encodeValue } from "../../values/wire";
import { findPeer, requireText, textOr, textsOf } from "../options/settings";
import { rowByRow } from "../steps/row-by-row";

export const switchCase = rowByRow({
  ids: ["SwitchCase"],
  label: "Switch / case",
  family: "filter",
  shows: {
    Field: "fieldname",
    Cases: each("cases/case", "{value} → {target_transform}"),
    Default: "default_target_transform",
  },
  nature: "pure",
  ports: (settings) => ({
    targets: textsOf([
      ...settings.children("cases/case").map((element) => element.child("target_transform")),
      settings.child("default_target_transform"),
    ]),
  }),
  configure(settings, { environment }) {
    const options = readSwitch(settings);
    return (row, neighbours) => {
      const { index, caseOf, fallback } = caseFinder(options, neighbours, environment);
      const otherwise = fallback === undefined ? [] : [fallback];
      row.route([index], (values) => caseOf(values[0]) ?? otherwise);
    };
  },
  passes(step, planned) {
    const { index, caseOf, fallback } = caseFinder(readSwitch(step.settings), step, step.context.environment);
    const valueOf = (row: Row): string => step.words.at(step.inputFields, [index], row);
    function explain({ row, exit }: Visit): Reason | undefined {
      const [targets, peer] = [caseOf(row[index]), exit?.id.peer];
      if (targets ? peer === undefined || !targets.has(peer) : peer !== fallback) return undefined;
      const unmatched = peer ? "so it takes the default" : "and no enabled hop leads to a default target";
      return {
        text: targets ? `A case matches ${valueOf(row)}.` : `No case matches ${valueOf(row)}, ${unmatched}.`,
        fields: [step.inputFields[index].name],
      };
    }
    return [
      {
        ...planned,
        repeats: true,
        explainer: { explain },
        multiplies: (row) =>
          `The case of ${valueOf(row)} has the targets ${listed([...(caseOf(row[index]) ?? [])].map(quoted))}.`,
      },
    ];
  },
});

interface Options {
  /** The field to switch on, with the type and format of the case values. */
  readonly field: Field;
  readonly byContains: boolean;
  readonly cases: readonly { readonly text: string | null; readonly target: string }[];
  readonly defaultTarget?: string;
}

function readSwitch(settings: XmlElement): Options {
  const field: Field = {
    name: requireText(settings, "fieldname", "Field name to switch"),
    type: valueTypeNamed(settings.text("case_value_type")) ?? "String",
    mask: settings.text("case_value_format"),
    decimalSymbol: settings.text("case_value_decimal"),
    groupingSymbol: settings.text("case_value_group"),
  };
  const byContains = settings.flag("use_contains");
  if (byContains && field.type !== "String") {
    throw new InspectorError(`"Use string contains comparison" needs String case values, not ${field.type}.`);
  }
  return {
    field,
    byContains,
    cases: settings.children("cases/case").map((element) => ({
      text: element.text("value") ?? null,
      target: textOr(element, "target_transform", ""),
    })),
    defaultTarget: settings.text("default_target_transform"),
  };
}

/** `caseOf` gives the targets of the case that a value matches. */
function caseFinder(
  { field, byContains, cases, defaultTarget }: Options,
  { inputFields, successors }: Neighbours,
  environment: ValueEnvironment,
): { index: number; caseOf(value: Value): ReadonlySet<string> | undefined; fallback?: string } {
  const index = requireField(inputFields, field.name);
  const convert = converter(inputFields[index], field, environment);
  const [parse, isNull] = [textParser(field, environment), nullTest(field, environment)];
  // Values match as Java objects do, so the BigNumber 1.0 is not 1.00.
  const keyOf = (value: Value): unknown => (isNull(value) ? null : encodeValue(value));
  const routes = new Map<unknown, Set<string>>();
  for (const { text, target } of cases) {
    const peer = findPeer(successors, target);
    if (peer === undefined) {
      const problem = target ? `no enabled hop leads to its target "${target}"` : "it has no target";
      throw new InspectorError(`The case "${text ?? ""}" cannot be routed: ${problem}.`);
    }
    const key = keyOf(parse(text));
    routes.set(key, (routes.get(key) ?? new Set<string>()).add(peer));
  }
  const parts = [...routes.keys()].filter((key) => typeof key === "string");
  const caseOf = (value: Value): Set<string> | undefined => {
    const key = keyOf(convert(value));
    const match = byContains && typeof key === "string" ? parts.find((part) => key.includes(part)) : key;
    return routes.get(match);
  };
  return { index, caseOf, fallback: findPeer(successors, defaultTarget) };
}
