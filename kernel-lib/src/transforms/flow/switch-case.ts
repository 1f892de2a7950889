import type { OpenContext, Step, Transform } from "../../engine/transform";
import { InspectorError } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { nullTest } from "../../values/compare";
import { converter, textParser } from "../../values/convert";
import type { Field, ValueEnvironment } from "../../values/field";
import { requireField } from "../../values/fields";
import { valueTypeNamed } from "../../values/type-names";
import type { Row, Value } from "../../values/value";
import { encodeValue } from "../../values/wire";
import { findPeer, requireText, textOr, textsOf } from "../options/settings";

export const switchCase: Transform = {
  ids: ["SwitchCase"],
  ports: (settings) => ({
    targets: textsOf([
      ...settings.children("cases/case").map((element) => element.child("target_transform")),
      settings.child("default_target_transform"),
    ]),
  }),
  configure(settings, { environment }) {
    const options = readSwitch(settings);
    return { effects: {}, open: (context) => open(options, context, environment) };
  },
};

interface Options {
  /** The field to switch on, with the type and format of the case values. */
  readonly field: Field;
  readonly byContains: boolean;
  readonly cases: readonly { readonly text: string | null; readonly target: string }[];
  readonly defaultTarget?: string;
}

export function readSwitch(settings: XmlElement): Options {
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

function open(
  options: Options,
  { inputFields, successors }: OpenContext,
  environment: ValueEnvironment,
): Step {
  const caseOf = caseFinder(options, { inputFields, successors }, environment);
  const fallback = findPeer(successors, options.defaultTarget);
  const otherwise = fallback === undefined ? [] : [fallback];
  return {
    fields: inputFields,
    run: ({ input, output }) =>
      input.forEach((row) => {
        for (const target of caseOf(row) ?? otherwise) output.putTo(target, row);
      }),
  };
}

/** Gives the targets of the case that a row matches. */
export function caseFinder(
  { field, byContains, cases }: Options,
  { inputFields, successors }: Pick<OpenContext, "inputFields" | "successors">,
  environment: ValueEnvironment,
): (row: Row) => ReadonlySet<string> | undefined {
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
  return (row) => {
    const key = keyOf(convert(row[index]));
    const match = byContains && typeof key === "string" ? parts.find((part) => key.includes(part)) : key;
    return routes.get(match);
  };
}
