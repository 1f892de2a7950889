import type { XmlElement } from "../../pipeline/xml";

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
