import type { Reason } from "../../engine/passing";
import type { ValueWords } from "../../engine/value-words";
import { unlessFaulty } from "../../errors";
import type { XmlElement } from "../../pipeline/xml";
import { type Field, positionsOf, type ValueEnvironment } from "../../values/field";
import type { Row } from "../../values/value";
import { type Comparison, compileCondition, type Condition } from "./condition";

interface Verdict {
  readonly holds: boolean;
  /** The comparisons that decided. */
  readonly causes: readonly Reason[];
}

/** Says which comparisons of a condition decide a row. */
export function judgeOf(
  condition: Condition,
  fields: readonly Field[],
  env: ValueEnvironment,
  words: ValueWords,
): (row: Row) => Verdict {
  const test = compileCondition(condition, fields, env);
  if (!("terms" in condition)) {
    const describe = comparisonDescriber(condition, fields, words);
    return (row) => {
      const holds = test(row);
      return { holds, causes: [describe(row, holds !== condition.negated)] };
    };
  }
  const terms = condition.terms
    .filter(({ operator }, index) => index === 0 || operator)
    .map((term) => ({ operator: term.operator ?? "", judge: judgeOf(term, fields, env, words) }));
  return (row) => {
    let { holds, causes } = terms[0].judge(row);
    for (const { operator, judge } of terms.slice(1)) {
      const decisive = operator === "XOR" ? undefined : operator.startsWith("OR");
      // The filter stops at a term that decides, so a later one may fail on this row.
      const term = holds === decisive ? unlessFaulty(() => judge(row)) : judge(row);
      if (!term) continue;
      const value = term.holds !== operator.endsWith("NOT");
      if (decisive === undefined || value === holds) causes = [...causes, ...term.causes];
      else if (value === decisive) causes = term.causes;
      holds = decisive === undefined ? holds !== value : holds === decisive ? holds : value;
    }
    return { holds: test(row), causes };
  };
}

function comparisonDescriber(
  { left, right, function: operator }: Comparison,
  fields: readonly Field[],
  words: ValueWords,
): (row: Row, holds: boolean) => Reason {
  if (operator === "TRUE") return () => ({ text: "it is a constant" });
  if (left === undefined) return () => ({ text: "a comparison names no field" });
  const operand = operator.endsWith("NULL") ? undefined : right;
  const positions = positionsOf(fields, typeof operand === "string" ? [left, operand] : [left]);
  const constant = typeof operand === "object" ? operand : undefined;
  const constantText = constant?.field.type === "String" ? words.of(constant.text) : constant?.text;
  const parts = [left, operator, ...(operand ? [constant ? (constantText ?? "null").trim() : operand] : [])];
  const names = positions.map((position) => fields[position].name);
  return (row, holds) => ({
    text: `${parts.join(" ")} ${holds ? "holds" : "fails"} for ${words.at(fields, positions, row)}`,
    fields: names,
  });
}

/** The condition of a Filter rows or Join rows as its dialog has it, with its variables unresolved. */
export function conditionText(settings: XmlElement): string | undefined {
  const condition = settings.child("compare/condition");
  return condition && termText(condition, "");
}

function termText(term: XmlElement, indent: string): string {
  const terms = term.children("conditions/condition");
  const isNegated = term.flag("negated");
  if (terms.length === 0) return isNegated ? `NOT (${comparisonText(term)})` : comparisonText(term);
  const isBracketed = isNegated || indent !== "";
  const inner = isNegated && indent === "" ? "  " : indent;
  const lines = terms.map((part, index) => {
    const operator = index === 0 ? "" : `${part.text("operator") ?? "-"} `;
    return inner + operator + termText(part, `${inner}  `);
  });
  return isBracketed
    ? [isNegated ? "NOT (" : "(", ...lines, `${inner.slice(2)})`].join("\n")
    : lines.join("\n");
}

function comparisonText(term: XmlElement): string {
  const operator = term.text("function") ?? "=";
  if (operator === "TRUE") return operator;
  const constant = term.flag("value/isnull") ? undefined : term.text("value/text");
  const isText = constant !== undefined && term.text("value/type") === "String";
  const right = term.text("rightvalue") ?? (isText ? JSON.stringify(constant) : (constant?.trim() ?? "null"));
  return [term.text("leftvalue") ?? "?", operator, ...(operator.endsWith("NULL") ? [] : [right])].join(" ");
}
