import type { ConfigureContext, Rejection } from "../../engine/transform";
import { InspectorError } from "../../errors";
import { javaRegex } from "../../formats/java-regex";
import type { XmlElement } from "../../pipeline/xml";
import { nullTest } from "../../values/compare";
import { converter, textFormatter } from "../../values/convert";
import { type Field, isNumericType, type ValueEnvironment, valueTypeNamed } from "../../values/field";
import { groupingKey } from "../../values/grouping-key";
import type { Value } from "../../values/value";
import { parseLong, textOr } from "../options/settings";
import { streamComparator } from "../rows/row-order";

/** One way in which a value can fail its validation. */
export interface Check {
  fails(value: Value): boolean;
  rejection(value: Value): Rejection;
}

export interface AllowedValues {
  readonly field: Field;
  readonly values: readonly Value[];
}

/** The number in Hop's error code, the test, and the rest of a sentence on a value that fails it. */
type Rule = readonly [code: number, fails: (value: Value) => boolean, complaint: string];

/** The checks of one `<validator_field>`, in Hop's order. `sourced` are allowed values from another transform. */
export function readChecks(
  line: XmlElement,
  field: Field,
  { variables, environment }: ConfigureContext,
  hidesValues: boolean,
  sourced?: AllowedValues,
): Check[] {
  const setting = (tag: string): string => variables.resolve(textOr(line, tag, ""));
  const isNull = nullTest(field, environment);
  const write = textFormatter(field, environment);
  const textOf = (value: Value): string => write(value) ?? "";
  const type = valueTypeNamed(line.text("data_type"));

  const generalRules: (Rule | false)[] = [
    !line.flag("null_allowed") && [1, isNull, "is null"],
    line.flag("only_null_allowed") && [15, (value) => !isNull(value), "must be null"],
    line.flag("data_type_verified") &&
      type !== undefined &&
      type !== field.type && [4, () => true, `has the type ${field.type} instead of ${type}`],
  ];

  const constants: Field = {
    name: field.name,
    type: type ?? "String",
    mask: line.text("conversion_mask"),
    decimalSymbol: line.text("decimal_symbol"),
    groupingSymbol: line.text("grouping_symbol"),
  };
  const parse = converter({ ...constants, type: "String" }, constants, environment);
  // Hop notices this only at a value that it has to compare.
  const failUntyped = (): never => {
    throw new InspectorError(
      `The validation of "${field.name}" needs a data type for its bounds and allowed values.`,
    );
  };
  const compare = type ? streamComparator(field, constants, environment) : failUntyped;

  const lengthRule = (code: number, tag: string, sign: number, words: string): Rule | false => {
    const limit = Number(parseLong(setting(tag) || "-1", `The length limit of "${field.name}"`));
    return (
      limit >= 0 && [code, (value) => Math.sign(textOf(value).length - limit) === sign, `${words} ${limit}`]
    );
  };
  const boundRule = (code: number, tag: string, sign: number, words: string): Rule | false => {
    const bound = setting(tag) ? parse(setting(tag)) : null;
    return bound !== null && [code, (value) => compare(value, bound) === sign, `${words} ${setting(tag)}`];
  };
  const textRule = (
    code: number,
    tag: string,
    fails: (text: string, part: string) => boolean,
    words: string,
  ): Rule | false => {
    const part = setting(tag);
    return part !== "" && [code, (value) => fails(textOf(value), part), `${words} "${part}"`];
  };
  const patternRule = (code: number, tag: string, forbids: boolean, words: string): Rule | false => {
    const pattern = javaRegex(setting(tag), { whole: true });
    return textRule(code, tag, (text) => pattern.test(text) === forbids, words);
  };
  const listed = line
    .children("allowed_value/value")
    .map(({ content }) => (content ? parse(variables.resolve(content)) : null));
  const allowed = sourced ?? (listed.length > 0 && { field: constants, values: listed });

  const isUntyped = !sourced && !type && listed.some((value) => value !== null);

  const valueRules: (Rule | false)[] = [
    lengthRule(3, "min_length", -1, "has a length below"),
    lengthRule(2, "max_length", 1, "has a length above"),
    boundRule(5, "min_value", -1, "is below"),
    boundRule(6, "max_value", 1, "is above"),
    allowed && [
      7,
      isUntyped ? failUntyped : absenceTest(field, allowed, environment),
      "is not among the allowed values",
    ],
    line.flag("only_numeric_allowed") &&
      !isNumericType(field.type) && [8, (value) => /\D/.test(textOf(value)), "has more than digits"],
    textRule(9, "start_string", (text, part) => !text.startsWith(part), "must start with"),
    textRule(10, "end_string", (text, part) => !text.endsWith(part), "must end with"),
    textRule(11, "start_string_not_allowed", (text, part) => text.startsWith(part), "must not start with"),
    textRule(12, "end_string_not_allowed", (text, part) => text.endsWith(part), "must not end with"),
    patternRule(13, "regular_expression", false, "must match"),
    patternRule(14, "regular_expression_not_allowed", true, "must not match"),
  ];

  const [name, ownCode, ownDescription] = [
    textOr(line, "name", ""),
    setting("error_code"),
    setting("error_description"),
  ];
  const checkOf = ([code, fails, complaint]: Rule): Check => ({
    fails,
    rejection: (value) => ({
      field: name,
      code: ownCode || `KVD${String(code).padStart(3, "0")}`,
      description:
        ownDescription ||
        `The value ${hidesValues || isNull(value) ? "" : `"${textOf(value)}" `}of "${name}" ${complaint}.`,
    }),
  });
  const unlessNull = ([code, fails, complaint]: Rule): Rule => [
    code,
    (value) => !isNull(value) && fails(value),
    complaint,
  ];
  return [...generalRules.filter(isRule), ...valueRules.filter(isRule).map(unlessNull)].map(checkOf);
}

function isRule(rule: Rule | false): rule is Rule {
  return rule !== false;
}

function absenceTest(
  field: Field,
  allowed: AllowedValues,
  environment: ValueEnvironment,
): (value: Value) => boolean {
  const values = allowed.values.filter((value) => value !== null);
  if (field.type !== allowed.field.type || field.lazy) {
    const compare = streamComparator(field, allowed.field, environment);
    return (value) => values.every((candidate) => compare(value, candidate) !== 0);
  }
  // Hop looks plain text up as it is, without the field's trim type.
  const isPlainText =
    field.type === "String" && !field.caseInsensitive && field.collatorStrength === undefined;
  const keyOf: (value: Value) => unknown = isPlainText ? (value) => value : groupingKey(field, environment);
  const keys = new Set(values.map(keyOf));
  return (value) => !keys.has(keyOf(value));
}
