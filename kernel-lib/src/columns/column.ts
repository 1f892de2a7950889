import { type Value, valueBytes } from "../values/value";

/** Rows of a batch, by their place in it. */
export type Places = ArrayLike<number>;

/** One field's values in a batch. They become JavaScript values only when something asks for them. */
export abstract class Column {
  private decoded?: readonly Value[];

  abstract readonly length: number;

  get values(): readonly Value[] {
    return (this.decoded ??= this.decodeAll());
  }

  /** Roughly what it takes in memory, once it shares none with other columns. */
  abstract get byteSize(): number;

  abstract at(place: number): Value;

  abstract take(places: Places): Column;

  protected decodeAll(): readonly Value[] {
    const values = new Array<Value>(this.length);
    for (let place = 0; place < values.length; place++) values[place] = this.at(place);
    return values;
  }
}

export class ValueColumn extends Column {
  readonly length: number;

  constructor(private readonly given: readonly Value[]) {
    super();
    this.length = given.length;
  }

  get byteSize(): number {
    let bytes = 0;
    for (const value of this.given) bytes += valueBytes(value);
    return bytes;
  }

  at(place: number): Value {
    return this.given[place];
  }

  take(places: Places): Column {
    return new ValueColumn(taken(this.given, places));
  }

  protected override decodeAll(): readonly Value[] {
    return this.given;
  }
}

export function taken<T>(items: readonly T[], places: Places): T[] {
  const picked = new Array<T>(places.length);
  for (let at = 0; at < places.length; at++) picked[at] = items[places[at]];
  return picked;
}

export function repeated(value: Value, length: number): Column {
  return new ValueColumn(new Array<Value>(length).fill(value));
}
