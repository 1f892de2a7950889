import { converted, LazyValue, type Value } from "../values/value";
import { Column, type Places } from "./column";
import { Spans } from "./spans";

/** Texts as valid UTF-8. */
export class TextColumn extends Column {
  readonly length: number;

  constructor(readonly spans: Spans) {
    super();
    this.length = spans.length;
  }

  /** Undefined unless all values are null or well-formed text. */
  static of(column: Column): TextColumn | undefined {
    if (column instanceof TextColumn) return column;
    const { values } = column;
    const isText = (value: Value): value is string | null =>
      value === null || (typeof value === "string" && value.isWellFormed());
    return values.every(isText) ? new TextColumn(Spans.ofTexts(values)) : undefined;
  }

  get byteSize(): number {
    return 8 * this.length + this.spans.contentSize;
  }

  at(place: number): Value {
    return this.spans.text(place, "utf8");
  }

  take(places: Places): TextColumn {
    return new TextColumn(this.spans.take(places));
  }

  protected override decodeAll(): readonly Value[] {
    return this.spans.texts("utf8");
  }
}

/** A lazily read field: the bytes of its file, which are converted only if something needs the values. */
export class LazyColumn extends Column {
  readonly length: number;

  constructor(
    readonly source: Spans,
    private conversion: Column | (() => Column),
  ) {
    super();
    this.length = source.length;
  }

  get converted(): Column {
    return typeof this.conversion === "function" ? (this.conversion = this.conversion()) : this.conversion;
  }

  get byteSize(): number {
    return 16 * this.length + 2 * this.source.contentSize;
  }

  at(place: number): Value {
    return lazyValue(this.converted.at(place), this.source.text(place, "latin1"));
  }

  take(places: Places): LazyColumn {
    return new LazyColumn(this.source.take(places), () => this.converted.take(places));
  }

  protected override decodeAll(): readonly Value[] {
    const { values } = this.converted;
    return this.source.texts("latin1").map((bytes, place) => lazyValue(values[place], bytes));
  }
}

function lazyValue(value: Value, bytes: string | null): Value {
  return bytes === null ? null : new LazyValue(converted(value), bytes);
}
