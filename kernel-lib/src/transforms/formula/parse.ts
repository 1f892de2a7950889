import type { Variation } from "../../engine/transform";
import { InspectorError, Refusal } from "../../errors";
import { columnLetters } from "../../formats/workbook/workbook-draft";
import type { ValueEnvironment } from "../../values/field";
import { CELL_ERRORS, CellError, raise } from "./cells";
import { DATE_FUNCTIONS } from "./date-functions";
import { type Expression, type FormulaFunction, type Functions, literal } from "./expression";
import { LOGIC_FUNCTIONS } from "./logic-functions";
import { NUMBER_FUNCTIONS } from "./number-functions";
import { BINARY_OPERATORS, MINUS, PERCENT, PLUS } from "./operators";
import { TEXT } from "./text-format";
import { TEXT_FUNCTIONS } from "./text-functions";

export const FUNCTIONS: Functions = {
  ...LOGIC_FUNCTIONS,
  ...NUMBER_FUNCTIONS,
  ...TEXT_FUNCTIONS,
  ...DATE_FUNCTIONS,
  TEXT,
};

const TOKEN =
  /"(?:[^"]|"")*"|(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?|#[\w/]+[!?]?|[a-zA-Z_][\w.]*|<>|<=|>=|[^ \t\r\n]/g;
const LONGEST_LITERAL = 255;
const MOST_TOKENS = 2000;

const FIELD = /\[([^\]]*)\]/g;

/** The names in square brackets. Hop also takes those inside a quoted text. */
export const fieldsNamedIn = (formula: string): string[] =>
  Array.from(formula.matchAll(FIELD), ([, name]) => name);

/** On one line, with these words in the places of `fieldsNamedIn`. */
export function withFieldsAs(formula: string, words: readonly string[]): string {
  let next = 0;
  return formula
    .trim()
    .replace(/\s*\n\s*/g, " ")
    .replace(FIELD, () => words[next++]);
}

/** A1, B1 … Z1, AA1: where Hop puts the fields. */
const cellName = (column: number): string => `${columnLetters(column)}1`;

export interface ParsedFormula {
  readonly expression: Expression;
  readonly varies?: Variation;
}

/** Its cells are those of `fieldsNamedIn`. */
export function parseFormula(formula: string, environment: ValueEnvironment): ParsedFormula {
  const names = fieldsNamedIn(formula);
  const cellNames = names.map((_, column) => cellName(column));
  const tokens =
    names.reduce((text, name, at) => text.replaceAll(`[${name}]`, cellNames[at]), formula).match(TOKEN) ?? [];
  if (tokens.length > MOST_TOKENS)
    throw new Refusal(`A formula of more than ${MOST_TOKENS} parts is not supported.`);
  let position = 0;
  let varies: Variation | undefined;

  const takes = (token: string): boolean => tokens[position] === token && ++position > 0;
  const apply = (operator: FormulaFunction, ...args: Expression[]): Expression =>
    operator.build(args, environment);

  function unexpected(): never {
    const token = tokens.at(position);
    if (token === ":" || token === "{") throw new Refusal("Ranges and arrays are not supported.");
    if (token === undefined) throw new InspectorError("It ends too early.");
    const hint = token === ";" ? " Arguments are separated by commas." : "";
    throw new InspectorError(`Hop does not expect ${names[cellNames.indexOf(token)] ?? token} there.${hint}`);
  }

  function operation(level = 0): Expression {
    if (level === BINARY_OPERATORS.length) {
      let result = operand();
      while (takes("%")) result = apply(PERCENT, result);
      return result;
    }
    const operators = BINARY_OPERATORS[level];
    let left = operation(level + 1);
    while (Object.hasOwn(operators, tokens[position]))
      left = apply(operators[tokens[position++]], left, operation(level + 1));
    return left;
  }

  function operand(): Expression {
    // Unlike in Excel, a sign applies to the whole power.
    if (takes("-")) return apply(MINUS, operation(BINARY_OPERATORS.length - 1));
    if (takes("+")) return apply(PLUS, operation(BINARY_OPERATORS.length - 1));
    if (takes("(")) {
      const inner = operation();
      return takes(")") ? inner : unexpected();
    }
    const token = tokens.at(position) ?? "";
    if (!/^("[^]|[\w#]|\.\d)/.test(token)) unexpected();
    position++;
    if (/^[\d.]/.test(token)) return literal(Number(token));
    if (token[0] === '"') return quoted(token.slice(1, -1).replaceAll('""', '"'));
    const word = token.toUpperCase();
    if (takes("(")) return call(word);
    if (word === "TRUE" || word === "FALSE") return literal(word === "TRUE");
    const error = CELL_ERRORS.find(({ message }) => message === word);
    if (error) return { value: () => raise(error) };
    if (cellNames.includes(word)) return fieldAt(cellNames.indexOf(word));
    if (/^[A-Z]{1,3}\d+$/.test(word)) throw new Refusal(`The cell reference ${token} is not supported.`);
    throw new InspectorError(`Hop does not know ${token}. A field is written as [${token}].`);
  }

  function call(name: string): Expression {
    if (!Object.hasOwn(FUNCTIONS, name)) throw new Refusal(`The function ${name} is not supported.`);
    const args: Expression[] = [];
    if (!takes(")")) {
      do {
        const isEmpty = tokens[position] === "," || tokens[position] === ")";
        if (isEmpty && name !== "IF") throw new Refusal(`An empty argument of ${name} is not supported.`);
        args.push(isEmpty ? literal(null) : operation());
      } while (takes(","));
      if (!takes(")")) unexpected();
    }
    const called = FUNCTIONS[name];
    const [fewest, most] = called.takes;
    // POI fails on some, and makes an error value of others.
    if (args.length < fewest || args.length > most)
      throw new Refusal(
        `${name} is supported with ${fewest === most ? most : `${fewest} to ${most}`} arguments, and has ${args.length}.`,
      );
    varies ??= called.varies;
    return called.build(args, environment);
  }

  const expression = operation();
  return position < tokens.length ? unexpected() : { expression, varies };
}

function quoted(text: string): Expression {
  if (text.length <= LONGEST_LITERAL) return literal(text);
  throw new InspectorError(`Hop allows no quoted text of more than ${LONGEST_LITERAL} characters.`);
}

function fieldAt(column: number): Expression {
  return {
    value(cells) {
      const cell = cells[column];
      return cell instanceof CellError ? raise(cell) : cell;
    },
    isField: () => true,
  };
}
