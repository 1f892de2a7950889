import { EOL } from "node:os";
import { InspectorError } from "../../../errors";
import { LargeMap } from "../../../system/large-map";
import { MemoryGuard } from "../../../system/memory-guard";
import { nullTest, valueComparator } from "../../../values/compare";
import { converter, textFormatter } from "../../../values/convert";
import { type Field, isNumericType, type ValueEnvironment, type ValueType } from "../../../values/field";
import { groupingKey } from "../../../values/grouping-key";
import { parseJavaDouble } from "../../../values/java-numbers";
import { isEmptyCell, lazyFailure } from "../../../values/lazy";
import type { Value } from "../../../values/value";
import { bareField } from "../row-keys";
import { meanOf, nearestRankOf, percentileOf, sumOf } from "./arithmetic";
import type { Aggregate, Kind, NullRules } from "./options";

/** One aggregate of one group. */
export interface Accumulator {
  add(cell: Value): void;
  result(): Value;
}

export interface Rules extends NullRules {
  readonly environment: ValueEnvironment;
  /** Hop's two grouping transforms treat nulls and empty text differently. */
  readonly inMemory: boolean;
}

/**
 * Does the work that all groups share, and gives what starts one group's accumulator. The usual ones are classes,
 * whose objects take a fifth of the memory of closures.
 */
type Compiler = (aggregate: Aggregate, rules: Rules) => () => Accumulator;

const sum: Compiler = (aggregate, { environment }) => {
  const { subject, kind } = aggregate;
  const isNull = nullTest(subject, environment);
  const convert = converter(subject, { name: subject.name, type: resultType(aggregate) }, environment);
  class Sum implements Accumulator {
    private total: Value = null;
    private count = 0;

    add(value: Value): void {
      if (isNull(value)) return;
      this.total = sumOf(this.total, convert(value));
      this.count++;
    }

    result(): Value {
      return kind === "AVERAGE" ? meanOf(this.total, this.count) : this.total;
    }
  }
  return () => new Sum();
};

const percentile: Compiler = ({ name, subject, kind, argument }, { environment }) => {
  const [isNull, toNumber] = [nullTest(subject, environment), numberReader(subject, environment)];
  const percent = kind === "MEDIAN" ? 50 : parseJavaDouble(argument);
  if (percent === undefined)
    throw new InspectorError(`The percentile of "${name}" is "${argument}", which is no number.`);
  const guard = new MemoryGuard(`the values for "${name}"`);
  return () => {
    const values: number[] = [];
    return {
      add(value) {
        if (isNull(value)) return;
        guard.hold([]);
        values.push(toNumber(value));
      },
      result: () => (kind === "PERCENTILE_NEAREST_RANK" ? nearestRankOf : percentileOf)(values, percent),
    };
  };
};

/** By Welford's method, whose rounding Hop's results have. */
const deviation: Compiler = ({ subject, kind }, { environment, inMemory }) => {
  const [isNull, toNumber] = [nullTest(subject, environment), numberReader(subject, environment)];
  return () => {
    let [count, mean, squares] = [0, 0, 0];
    return {
      add(value) {
        if (!inMemory && isNull(value)) return;
        const number = toNumber(value);
        const distance = number - mean;
        mean += distance / ++count;
        squares += distance * (number - mean);
      },
      result: () => (count === 0 ? null : Math.sqrt(squares / (kind === "STD_DEV" ? count : count - 1))),
    };
  };
};

const count: Compiler = ({ subject, kind }, { environment }) => {
  const isNull = nullTest(subject, environment);
  class Count implements Accumulator {
    private total = 0;

    add(value: Value): void {
      if (kind === "COUNT_ANY" || !isNull(value)) this.total++;
    }

    result(): Value {
      return BigInt(this.total);
    }
  }
  return () => new Count();
};

const countDistinct: Compiler = (aggregate, { environment, inMemory }) => {
  const isNull = nullTest(aggregate.subject, environment);
  const start = distinctValues(aggregate, environment);
  return () => {
    const isNew = start();
    let total = 0;
    return {
      add(value) {
        if (!isNull(value) && isNew(value)) total++;
      },
      result: () => (total > 0 || inMemory ? BigInt(total) : null),
    };
  };
};

const concatDistinct: Compiler = (aggregate, { environment }) => {
  const { subject, argument } = aggregate;
  const start = distinctValues(aggregate, environment);
  const order = valueComparator(bareField(subject), { ...environment, emptyStringDiffersFromNull: true });
  const format = textFormatter(subject, environment);
  return () => {
    const isNew = start();
    const values: Value[] = [];
    return {
      add(value) {
        if (value === null) return;
        if (subject.lazy) throw lazyFailure(subject, "list its distinct values");
        if (isNew(value)) values.push(value);
      },
      result: () => values.sort(order).map(format).join(argument),
    };
  };
};

const concat: Compiler = ({ name, subject, kind, argument }, { environment }) => {
  const separator = kind === "CONCAT_COMMA" ? ", " : kind === "CONCAT_STRING" ? argument : EOL;
  const format = textFormatter(subject, environment);
  const isAbsent = missingTest(subject, environment);
  const guard = new MemoryGuard(`the text of "${name}"`);
  return () => {
    let text = "";
    return {
      add(value) {
        if (isAbsent(value)) return;
        const part = format(value);
        guard.hold([part]);
        text += (text && separator) + part;
      },
      result: () => text,
    };
  };
};

/** Starts with the group's first value, and keeps each later one that replaces it. */
function choosing(rule: (subject: Field, rules: Rules) => (next: Value, chosen: Value) => boolean): Compiler {
  return ({ subject }, rules) => {
    const replaces = rule(subject, rules);
    class Choice implements Accumulator {
      private chosen?: Value;

      add(next: Value): void {
        if (this.chosen === undefined) this.chosen = next;
        if (replaces(next, this.chosen)) this.chosen = next;
      }

      result(): Value {
        return this.chosen ?? null;
      }
    }
    return () => new Choice();
  };
}

/** Hop's test of the cell itself. */
function missingTest(subject: Field, { onLazyEffect }: ValueEnvironment): (cell: Value) => boolean {
  return (cell) => {
    if (isEmptyCell(cell))
      onLazyEffect?.(subject, "takes an empty cell for a value, not for null, in aggregates");
    return cell === null;
  };
}

function absence(subject: Field, { environment, inMemory }: Rules): (cell: Value) => boolean {
  return (inMemory ? nullTest : missingTest)(subject, environment);
}

/** In memory, Hop swaps minimum and maximum for a field that was sorted in descending order. */
function ordering(subject: Field, { environment, inMemory }: Rules): (a: Value, b: Value) => number {
  return valueComparator(inMemory ? subject : { ...subject, descending: false }, environment);
}

const nothing: Compiler = () => () => ({ add() {}, result: () => null });

const COMPILERS: Record<Kind, Compiler> = {
  SUM: sum,
  AVERAGE: sum,
  MEDIAN: percentile,
  PERCENTILE: percentile,
  PERCENTILE_NEAREST_RANK: percentile,
  STD_DEV: deviation,
  STD_DEV_SAMPLE: deviation,
  COUNT_ALL: count,
  COUNT_ANY: count,
  COUNT_DISTINCT: countDistinct,
  CONCAT_COMMA: concat,
  CONCAT_STRING: concat,
  CONCAT_STRING_CRLF: concat,
  CONCAT_DISTINCT: concatDistinct,
  MIN: choosing((subject, rules) => {
    const [isAbsent, order] = [absence(subject, rules), ordering(subject, rules)];
    if (rules.minTakesNull) return (next, chosen) => order(next, chosen) < 0;
    return (next, chosen) => !isAbsent(next) && (isAbsent(chosen) || order(next, chosen) < 0);
  }),
  MAX: choosing((subject, rules) => {
    const order = ordering(subject, rules);
    return (next, chosen) => order(next, chosen) > 0;
  }),
  FIRST: choosing((subject, rules) => {
    const [isAbsent, isMissing] = [absence(subject, rules), missingTest(subject, rules.environment)];
    return (next, chosen) => isMissing(chosen) && !isAbsent(next);
  }),
  LAST: choosing((subject, rules) => {
    const isAbsent = absence(subject, rules);
    return (next) => !isAbsent(next);
  }),
  FIRST_INCL_NULL: choosing(() => () => false),
  LAST_INCL_NULL: choosing(() => () => true),
  // These have a value per row, and none for the group.
  CUM_SUM: nothing,
  CUM_AVG: nothing,
  MOVING_AVG: nothing,
};

export function compileAccumulator(aggregate: Aggregate, rules: Rules): () => Accumulator {
  return COMPILERS[aggregate.kind](aggregate, rules);
}

/** About what one group's accumulator takes, before it collects values. */
export function accumulatorBytes(kind: Kind): number {
  return isChoice(kind) || COMPILERS[kind] === sum || COMPILERS[kind] === count ? 80 : 400;
}

/** Whether the result is one of the subject's own values. */
export function isChoice(kind: Kind): boolean {
  return /^(MIN|MAX|FIRST|LAST)/.test(kind);
}

export function resultType({ kind, subject }: Aggregate): ValueType {
  if (isChoice(kind)) return subject.type;
  if (kind.startsWith("COUNT")) return "Integer";
  if (kind.startsWith("CONCAT")) return "String";
  return /^(SUM|AVERAGE|CUM_)/.test(kind) && isNumericType(subject.type) ? subject.type : "Number";
}

export function numberReader(subject: Field, environment: ValueEnvironment): (value: Value) => number {
  const convert = converter(subject, { name: subject.name, type: "Number" }, environment);
  return (value) => {
    const number = convert(value);
    if (number !== null) return number as number;
    throw new InspectorError(`"${subject.name}" is null, which Hop cannot take into this aggregate.`);
  };
}

/** For each group, a test of whether a value comes for the first time. */
function distinctValues(
  { name, subject }: Aggregate,
  environment: ValueEnvironment,
): () => (value: Value) => boolean {
  const keyOf = groupingKey(bareField(subject), { ...environment, emptyStringDiffersFromNull: true });
  const guard = new MemoryGuard(`the distinct values for "${name}"`);
  return () => {
    const seen = new LargeMap<true>();
    return (value) => {
      const key = keyOf(value) as string;
      if (seen.get(key)) return false;
      guard.hold([value]);
      seen.set(key, true);
      return true;
    };
  };
}
