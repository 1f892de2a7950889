import { InspectorError, Refusal } from "../../errors";
import { Geometry } from "../../geometry/geometry";
import { BigDecimal } from "../../values/big-decimal";
import {
  type Field,
  VALUE_TYPE_IDS,
  VALUE_TYPES,
  type ValueEnvironment,
  type ValueType,
} from "../../values/field";
import { parseAddress } from "../../values/internet-address";
import { Timestamp } from "../../values/timestamp";
import { ConversionError, converted, LazyValue, type Row, Unconverted, type Value } from "../../values/value";
import { type Charset, charsetNamed } from "../charset";
import { storedTextReader } from "../stored-text";
import type { DataInput } from "./java-data";

// Hop's numbers for how a field's values are stored, and for its trim type.
export const STORAGE = { normal: 0, lazy: 1, indexed: 2 };
export const TRIM_BY_NUMBER = [undefined, "left", "right", "both"] as const;

export interface RowLayout {
  readonly fields: readonly Field[];
  readRow(input: DataInput): Row;
}

type ValueReader = (input: DataInput) => Value;

const COUNT_BYTES = 4;
/** Reads the description that precedes rows in Hop's binary form. */
export function readRowLayout(
  input: DataInput,
  environment: ValueEnvironment,
  /** The rows do not say in which encoding lazily read values had their text. */
  lazyEncoding?: string,
): RowLayout {
  const columns: Column[] = [];
  const charset = charsetNamed(lazyEncoding);
  for (let count = input.int(); count > 0; count--) columns.push(readColumn(input, environment, charset));
  return {
    fields: columns.map(({ field }) => field),
    readRow(from) {
      // A row without fields is one marker byte.
      if (columns.length === 0) from.boolean();
      return columns.map(({ field, read }) => {
        if (from.boolean()) return null;
        const start = from.position + COUNT_BYTES;
        const value = read(from);
        return field.lazy
          ? new LazyValue(converted(value), from.bytes.toString("latin1", start, from.position))
          : value;
      });
    },
  };
}

interface Column {
  readonly field: Field;
  readonly read: ValueReader;
}

function readColumn(input: DataInput, environment: ValueEnvironment, charset: Charset): Column {
  const [typeId, storage] = [input.int(), input.int()];
  const type = VALUE_TYPES.find((candidate) => VALUE_TYPE_IDS[candidate] === typeId);
  const read = type && VALUE_READERS[type];
  if (!type || !read) throw new Refusal(`Hop's value type ${typeId} cannot be read from its binary rows.`);

  if (storage === STORAGE.normal) return { field: readField(input, type), read };
  if (storage === STORAGE.indexed) {
    const values: Value[] = [];
    for (let count = input.int(); count > 0; count--) values.push(read(input));
    return { field: readField(input, type), read: (from) => values[from.int()] ?? null };
  }
  if (storage !== STORAGE.lazy)
    throw new InspectorError(`Hop's binary rows name the unknown storage ${storage}.`);
  const stored = input.boolean() ? readColumn(input, environment, charset).field : undefined;
  const encoding = charset.name === "UTF-8" ? undefined : charset.name;
  const field = { ...readField(input, type), lazy: true, storageMask: stored?.mask ?? "", encoding };
  const convert = storedTextReader(
    {
      ...field,
      mask: stored?.mask,
      decimalSymbol: stored?.decimalSymbol,
      groupingSymbol: stored?.groupingSymbol,
      trim: stored?.trim,
    },
    environment,
  );
  return {
    field,
    read(from) {
      const text = charset.decode(from.counted() ?? Buffer.alloc(0));
      try {
        return convert(text || (environment.emptyStringDiffersFromNull ? "" : null));
      } catch (error) {
        if (error instanceof ConversionError) return new Unconverted(text, error.message);
        throw error;
      }
    },
  };
}

function readField(input: DataInput, type: ValueType): Field {
  const text = (): string | undefined => input.text() || undefined;
  const flag = (): true | undefined => input.boolean() || undefined;
  const size = (): number | undefined => {
    const value = input.int();
    return value === -1 ? undefined : value;
  };
  const [name = "", length, precision] = [text(), size(), size()];
  // The origin and the comments.
  const [, , mask] = [text(), text(), input.text() ?? undefined];
  const [decimalSymbol, groupingSymbol, currencySymbol] = [text(), text(), text()];
  const [trim, caseInsensitive] = [TRIM_BY_NUMBER[input.int()], flag()];
  // The collator's locale.
  const [, lacksCollator, strength] = [text(), flag(), input.int()];
  return {
    ...{
      name,
      type,
      length,
      precision,
      mask,
      decimalSymbol,
      groupingSymbol,
      currencySymbol,
      trim,
      caseInsensitive,
    },
    collatorStrength: lacksCollator ? undefined : strength,
    descending: flag(),
    padded: flag(),
    lenientDates: flag(),
    dateLocale: text(),
    dateTimeZone: text(),
    lenientNumbers: flag(),
  };
}

const readText: ValueReader = (input) => input.text();

const VALUE_READERS: Partial<Record<ValueType, ValueReader>> = {
  String: readText,
  JSON: readText,
  UUID: readText,
  Integer: (input) => input.long(),
  Number: (input) => input.double(),
  BigNumber: (input) => BigDecimal.parse(input.text() ?? ""),
  Boolean: (input) => input.boolean(),
  Date: (input) => new Date(Number(input.long())),
  Timestamp(input) {
    // The nanoseconds repeat the milliseconds of the second.
    const [millis, nanoOfSecond] = [input.long(), input.int()];
    return new Timestamp(millis * 1_000_000n + BigInt(nanoOfSecond % 1_000_000));
  },
  Binary: (input) => Uint8Array.from(input.counted() ?? []),
  Geometry: (input) => new Geometry(Uint8Array.from(input.counted() ?? [])),
  "Internet Address"(input) {
    const bytes = input.counted() ?? Buffer.alloc(0);
    return parseAddress(
      bytes.length === 4 ? bytes.join(".") : bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:"),
    );
  },
};
