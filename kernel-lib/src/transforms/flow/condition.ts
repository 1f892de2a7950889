import type { ConfigureContext } from "../../engine/transform";
import { InspectorError, succeeds, unlessFaulty } from "../../errors";
import { javaRegex } from "../../formats/java-regex";
import type { XmlElement } from "../../pipeline/xml";
import { nullTest } from "../../values/compare";
import { compatibleFormatter, converter, textFormatter } from "../../values/convert";
import {
  type Field,
  positionsOf,
  requireField,
  type ValueEnvironment,
  valueTypeNamed,
} from "../../values/field";
import { hopDoes } from "../../values/releases";
import type { Row, Value } from "../../values/value";
import { asTextField, size } from "../options/field-definition";
import { streamComparator } from "../rows/row-order";

const OPERATORS = ["OR", "AND", "OR NOT", "AND NOT", "XOR"] as const;
// prettier-ignore
const FUNCTIONS = [
  "=", "<>", "<", "<=", ">", ">=", "REGEXP", "IS NULL", "IS NOT NULL", "IN LIST",
  "CONTAINS", "STARTS WITH", "ENDS WITH", "LIKE", "TRUE",
] as const;

export type Condition = Comparison | Group;

interface Term {
  readonly negated: boolean;
  /** How it joins the terms before it. A later term without one is ignored. */
  readonly operator?: (typeof OPERATORS)[number];
}

/** Its terms apply from left to right, without precedence. */
export interface Group extends Term {
  readonly terms: readonly Condition[];
}

export interface Comparison extends Term {
  readonly left?: string;
  readonly function: (typeof FUNCTIONS)[number];
  /** A field's name, or a constant. */
  readonly right?: string | Constant;
}

export interface Constant {
  readonly field: Field;
  readonly text: string | null;
}

export type RowTest = (row: Row) => boolean;

export function readCondition(element: XmlElement | undefined, context: ConfigureContext): Condition {
  if (!element) return { negated: false, function: "=" };
  const term = {
    negated: element.flag("negated"),
    operator: OPERATORS.find((code) => code === element.text("operator")?.toUpperCase()),
  };
  const terms = element.children("conditions/condition");
  if (terms.length > 0) return { ...term, terms: terms.map((child) => readCondition(child, context)) };
  const constant = element.child("value");
  return {
    ...term,
    left: element.text("leftvalue"),
    function: FUNCTIONS.find((code) => code === element.text("function")?.toUpperCase()) ?? "=",
    right: element.text("rightvalue") ?? (constant && readConstant(constant, context)),
  };
}

function readConstant(element: XmlElement, { variables, environment }: ConfigureContext): Constant {
  const written = element.flag("isnull") ? undefined : element.child("text")?.content;
  const isResolved =
    written && variables.resolveKnown(written) !== written && hopDoes(environment, "conditionVariables");
  return {
    field: {
      name: element.text("name") ?? "constant",
      type: valueTypeNamed(element.text("type")) ?? "String",
      length: size(element.integer("length", 0)),
      precision: size(element.integer("precision", 0)),
      mask: element.text("mask"),
    },
    text: (isResolved ? variables.resolve(written) : written) ?? null,
  };
}

/** Any part of a condition compiles by itself, so a caller can ask which part decided a row. */
export function compileCondition(
  condition: Condition,
  fields: readonly Field[],
  env: ValueEnvironment,
): RowTest {
  if ("terms" in condition) return negate(compileGroup(condition, fields, env), condition.negated);
  if (condition.function === "TRUE") return () => !condition.negated;
  // An unfinished comparison is false, negated or not.
  if (condition.left === undefined) return () => false;
  const left = fieldOperand(condition.left, fields);
  return negate(compileComparison(condition, left, fields, env), condition.negated);
}

/** The positions of the fields that it may look at. */
export function fieldsCompared(condition: Condition, fields: readonly Field[]): number[] {
  if ("terms" in condition)
    return [...new Set(condition.terms.flatMap((term) => fieldsCompared(term, fields)))];
  const { left, right } = condition;
  if (condition.function === "TRUE" || left === undefined) return [];
  const hasRight = typeof right === "string" && !condition.function.endsWith("NULL");
  return positionsOf(fields, hasRight ? [left, right] : [left]);
}

function negate(test: RowTest, negated: boolean): RowTest {
  return negated ? (row) => !test(row) : test;
}

function compileGroup({ terms }: Group, fields: readonly Field[], env: ValueEnvironment): RowTest {
  const tests = terms.map((term) => compileCondition(term, fields, env));
  return tests.reduce((before, test, index): RowTest => {
    switch (terms[index].operator) {
      case "OR":
        return (row) => before(row) || test(row);
      case "AND":
        return (row) => before(row) && test(row);
      case "OR NOT":
        return (row) => before(row) || !test(row);
      case "AND NOT":
        return (row) => before(row) && !test(row);
      case "XOR":
        return (row) => before(row) !== test(row);
      case undefined:
        return before;
    }
  });
}

interface Operand {
  readonly field: Field;
  readonly valueIn: (row: Row) => Value;
}

function fieldOperand(name: string, fields: readonly Field[]): Operand {
  const index = requireField(fields, name);
  // A sort before the filter does not turn its comparisons round.
  return { field: { ...fields[index], descending: undefined }, valueIn: (row) => row[index] };
}

/** As in Hop, a constant that does not convert fails only once a row reaches it. */
function constantOperand({ field, text }: Constant, env: ValueEnvironment): Operand {
  const readBy = (mask?: string): Value =>
    converter(asTextField({ ...field, mask }), { ...field, mask }, env)(text);
  function read(): Value {
    const own = field.type === "Date" && !succeeds(() => readBy(field.mask)) && unlessFaulty(readBy);
    return own && hopDoes(env, "readsInternalDates") ? own : readBy(field.mask);
  }
  let value: Value | undefined;
  return { field, valueIn: () => (value ??= text === null ? null : read()) };
}

function compileComparison(
  comparison: Comparison,
  left: Operand,
  fields: readonly Field[],
  env: ValueEnvironment,
): RowTest {
  const isNull = nullTest(left.field, env);
  const leftIsNull: RowTest = (row) => isNull(left.valueIn(row));
  if (comparison.function === "IS NULL") return leftIsNull;
  if (comparison.function === "IS NOT NULL") return (row) => !leftIsNull(row);

  const nothingToCompare = (): never => {
    throw new InspectorError(
      `The condition "${left.field.name} ${comparison.function}" has no value to compare with.`,
    );
  };
  const right: Operand =
    typeof comparison.right === "string"
      ? fieldOperand(comparison.right, fields)
      : comparison.right
        ? constantOperand(comparison.right, env)
        : { field: left.field, valueIn: () => null };
  const order = comparison.right ? ordering(left, right, env) : nothingToCompare;
  const [leftText, rightText] = [left, right].map(({ field, valueIn }) => {
    const textOf = compatibleFormatter(field, env);
    return (row: Row) => textOf(valueIn(row));
  });
  const matches = (toPattern: (text: string) => string): RowTest => {
    const regexOf = rememberLast((text) => javaRegex(toPattern(text), { whole: true }));
    return (row) => {
      if (leftIsNull(row) || right.valueIn(row) === null) return false;
      return regexOf(toText(rightText(row))).test(toText(leftText(row)));
    };
  };

  switch (comparison.function) {
    case "<>":
      return (row) => order(row) !== 0;
    case "<":
      return (row) => !leftIsNull(row) && order(row) < 0;
    case "<=":
      return (row) => !leftIsNull(row) && order(row) <= 0;
    case ">":
      return (row) => order(row) > 0;
    case ">=":
      return (row) => order(row) >= 0;
    case "REGEXP":
      return matches((text) => text);
    case "LIKE":
      return matches((text) => text.replaceAll("%", ".*").replaceAll("?", "."));
    case "CONTAINS":
      return (row) => leftText(row)?.includes(rightText(row) ?? nothingToCompare()) ?? false;
    case "STARTS WITH":
      return (row) => leftText(row)?.startsWith(rightText(row) ?? nothingToCompare()) ?? false;
    case "ENDS WITH": {
      let sawEnding = false;
      return (row) => {
        const text = leftText(row);
        if (!text) return false;
        const ending = rightText(row);
        // Hop forgives a null ending only until it has seen a real one.
        if (ending === null) return sawEnding && nothingToCompare();
        sawEnding = true;
        return text.endsWith(ending);
      };
    }
    case "IN LIST": {
      if (!comparison.right) return nothingToCompare;
      const format = textFormatter(right.field, env);
      const listOf = rememberLast(splitList);
      return (row) => listOf(toText(format(right.valueIn(row)))).has(leftText(row));
    }
    default:
      return (row) => order(row) === 0;
  }
}

function ordering(left: Operand, right: Operand, env: ValueEnvironment): (row: Row) => number {
  const compare = streamComparator(left.field, right.field, env);
  return (row) => compare(left.valueIn(row), right.valueIn(row));
}

/** Semicolons separate the items, unless a backslash precedes them. */
function splitList(text: string): ReadonlySet<string | null> {
  const items = text.split(/(?<!\\);/);
  if (items.at(-1) === "") items.pop();
  return new Set(items.map((item) => item.replaceAll("\\", "")));
}

function toText(text: string | null): string {
  return text ?? "";
}

function rememberLast<T>(compute: (text: string) => T): (text: string) => T {
  let last: { text: string; result: T } | undefined;
  return (text) => (last?.text === text ? last : (last = { text, result: compute(text) })).result;
}
