import type * as FunctionLibrary from "@formulajs/formulajs";
import type { Variation } from "../../engine/transform";
import type { ValueEnvironment } from "../../values/field";
import { BAD_NUMBER, BAD_VALUE, type Cell, CellError, finite, orError, raise } from "./cells";

/** The fields that a formula names, in the order in which it does. */
export type Cells = readonly (Cell | CellError)[];

export interface Expression {
  /** Throws a `CellError` for an error value. */
  value(cells: Cells): Cell;
  /** Whether the value is a field's own. Functions of lists skip a text there, and convert any other. */
  isField?(cells: Cells): boolean;
  /** Set if it is a literal. */
  readonly constant?: Cell;
}

export const literal = (constant: Cell): Expression => ({ value: () => constant, constant });

export interface FormulaFunction {
  /** The fewest and the most arguments. */
  readonly takes: readonly [number, number];
  readonly varies?: Variation;
  build(args: readonly Expression[], environment: ValueEnvironment): Expression;
}

export type Functions = Readonly<Record<string, FormulaFunction>>;

export const MOST_ARGUMENTS = 30;

/** A function that evaluates its arguments itself. */
export function ofExpressions(
  takes: FormulaFunction["takes"],
  compute: (args: readonly Expression[], cells: Cells, environment: ValueEnvironment) => Cell,
): FormulaFunction {
  return {
    takes,
    build: (args, environment) => ({
      value(cells) {
        const result = compute(args, cells, environment);
        return typeof result === "number" ? finite(result) : result;
      },
    }),
  };
}

/** A function whose arguments are converted from left to right. The last `optional` ones may be absent. */
export function of<Args extends unknown[]>(
  kinds: { [At in keyof Args]-?: (cell: Cell, environment: ValueEnvironment) => Args[At] },
  compute: (...args: Args) => Cell,
  optional = 0,
): FormulaFunction {
  return ofExpressions([kinds.length - optional, kinds.length], (args, cells, environment) =>
    compute(...(args.map((arg, at) => kinds[at](arg.value(cells), environment)) as Args)),
  );
}

/** For the functions that make #VALUE! of any error in their arguments. */
export function hidingErrors(inner: FormulaFunction): FormulaFunction {
  const hidden = (arg: Expression): Expression => ({
    value(cells) {
      const cell = orError(() => arg.value(cells));
      return cell instanceof CellError ? raise(BAD_VALUE) : cell;
    },
  });
  return { ...inner, build: (args, environment) => inner.build(args.map(hidden), environment) };
}

type Library = typeof FunctionLibrary;
let library: Library | undefined;

/** A function of Formula.js. It gets converted arguments only, since its own conversions are not POI's. */
export function fromLibrary(name: keyof Library): (...args: unknown[]) => number | string {
  return (...args) => {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on first use, within a row
    library ??= require("@formulajs/formulajs") as Library;
    const result = (library[name] as (...args: unknown[]) => unknown)(...args);
    return typeof result === "number" || typeof result === "string" ? result : raise(BAD_NUMBER);
  };
}
