import { Geometry } from "../../geometry/geometry";
import { readGeometry } from "../../geometry/read";
import type { ProfilingOptions, ValueLimits } from "../../protocol/data-profile";
import { nullTest, valueComparator } from "../../values/compare";
import type { Field, ValueEnvironment } from "../../values/field";
import { type Row, Unconverted, type Value } from "../../values/value";
import { valueLimiter } from "./limits";
import type { Figure } from "./set-names";

/** One figure of a field, with the first rows that show it. It has no value until a row gives it one. */
interface Finding {
  readonly value: Value | undefined;
  readonly examples: readonly Row[];
}

class Count implements Finding {
  readonly examples: Row[] = [];
  private count = 0;

  constructor(private readonly size: number) {}

  get value(): bigint | undefined {
    return this.count > 0 ? BigInt(this.count) : undefined;
  }

  add(row: Row): void {
    if (this.count++ < this.size) this.examples.push(row);
  }
}

class Least<T extends Value> implements Finding {
  value: T | undefined;
  examples: Row[] = [];

  constructor(
    private readonly size: number,
    private readonly compare: (a: T, b: T) => number,
  ) {}

  add(value: T, row: Row): void {
    const order = this.value === undefined ? -1 : this.compare(value, this.value);
    if (order > 0) return;
    if (order < 0) [this.value, this.examples] = [value, []];
    if (this.examples.length < this.size) this.examples.push(row);
  }
}

/** The six figures of one field. Nulls and values that are not stored have no part in minima and maxima. */
export class FieldProfile {
  private readonly figures;
  private readonly isNull: (value: Value) => boolean;
  private readonly limited: (value: Value) => Value;

  constructor(
    readonly field: Field,
    private readonly options: Required<ProfilingOptions>,
    limits: ValueLimits,
    environment: ValueEnvironment,
  ) {
    const { size } = options;
    const compare = valueComparator({ ...field, descending: false }, environment);
    this.isNull = nullTest(field, environment);
    this.limited = valueLimiter(field, limits);
    this.figures = {
      nulls: new Count(size),
      nonNulls: new Count(size),
      minima: new Least(size, compare),
      maxima: new Least(size, (a: Value, b: Value) => compare(b, a)),
      minLength: new Least(size, (a: number, b: number) => a - b),
      maxLength: new Least(size, (a: number, b: number) => b - a),
    };
  }

  add(value: Value, row: Row): void {
    const { figures, options } = this;
    if (value instanceof Unconverted) return figures.nonNulls.add(row);
    if (this.isNull(value)) return figures.nulls.add(row);
    figures.nonNulls.add(row);
    if (this.field.type === "String") {
      figures.minLength.add((value as string).length, row);
      figures.maxLength.add((value as string).length, row);
    }
    if (!(options.minima || options.maxima) || !Object.is(this.limited(value), value)) return;
    if (value instanceof Geometry && "error" in readGeometry(value)) return;
    figures.minima.add(value, row);
    figures.maxima.add(value, row);
  }

  /** Undefined if it is switched off, or if no row gave it. */
  finding(figure: Figure): { field: Field; value: Value; examples: readonly Row[] } | undefined {
    const { value, examples }: Finding = this.figures[figure];
    if (!this.options[figure] || value === undefined) return undefined;
    if (figure === "minima" || figure === "maxima") return { field: this.field, value, examples };
    return { field: { name: this.field.name, type: "Integer" }, value: BigInt(value as number), examples };
  }
}
