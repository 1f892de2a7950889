import type { ValueType } from "../values/field";
import { type Packing, PACKINGS } from "../values/packing";
import type { Value } from "../values/value";
import { Column, type Places, ValueColumn } from "./column";

/** Numbers, dates and Booleans as their `Packing` has them. NaN stands for null. */
export class PackedColumn extends Column {
  readonly length: number;
  readonly packing: Packing;

  constructor(
    readonly type: ValueType,
    readonly numbers: Float64Array,
    /** Only for a type that has them. */
    readonly extras: Int32Array | undefined = PACKINGS[type]?.extraOf && new Int32Array(numbers.length),
  ) {
    super();
    this.length = numbers.length;
    this.packing = PACKINGS[type] as Packing;
  }

  /** Undefined if a value does not fit. */
  static of(column: Column, type: ValueType): PackedColumn | undefined {
    if (column instanceof PackedColumn) return column.type === type ? column : undefined;
    if (!PACKINGS[type]) return undefined;
    const packed = new PackedColumn(type, new Float64Array(column.length));
    const { values } = column;
    for (let place = 0; place < values.length; place++)
      if (!packed.set(place, values[place])) return undefined;
    return packed;
  }

  get byteSize(): number {
    return this.numbers.byteLength + (this.extras?.byteLength ?? 0);
  }

  /** False if the value does not fit. */
  private set(place: number, value: Value): boolean {
    const number = value === null || value === undefined ? NaN : this.packing.numberOf(value);
    this.numbers[place] = number;
    if (Number.isNaN(number)) return value === null;
    if (this.extras) this.extras[place] = this.packing.extraOf?.(value) ?? 0;
    return true;
  }

  /** While it is being built: asks for the values where it has NaN. If one does not fit, the result is not packed. */
  completed(valueAt: (place: number) => Value): Column {
    const { numbers } = this;
    const unfit = new Map<number, Value>();
    for (let place = 0; place < numbers.length; place++) {
      if (!Number.isNaN(numbers[place])) continue;
      const value = valueAt(place);
      if (!this.set(place, value)) unfit.set(place, value);
    }
    return unfit.size === 0
      ? this
      : new ValueColumn(this.values.map((value, place) => unfit.get(place) ?? value));
  }

  at(place: number): Value {
    const number = this.numbers[place];
    return Number.isNaN(number) ? null : this.packing.unpack(number, this.extras ? this.extras[place] : 0);
  }

  take(places: Places): PackedColumn {
    const { numbers, extras } = this;
    const picked = new PackedColumn(this.type, new Float64Array(places.length));
    for (let at = 0; at < places.length; at++) picked.numbers[at] = numbers[places[at]];
    if (extras && picked.extras)
      for (let at = 0; at < places.length; at++) picked.extras[at] = extras[places[at]];
    return picked;
  }
}
