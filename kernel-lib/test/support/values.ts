import fc from "fast-check";
import { Geometry } from "../../src/geometry/geometry";
import { BigDecimal } from "../../src/values/big-decimal";
import { type Field, VALUE_TYPES, type ValueType } from "../../src/values/field";
import { Timestamp } from "../../src/values/timestamp";
import { type Row, Unconverted, type Value } from "../../src/values/value";

const oneOf = fc.constantFrom;
const YEAR_1 = Date.parse("0001-01-01T00:00:00Z");
const YEAR_9999 = Date.parse("9999-12-31T23:59:59.999Z");

const text = fc.oneof(
  oneOf(
    "",
    " ",
    "a",
    "A",
    "b",
    "Zürich",
    "ZÜRICH",
    "İΣ",
    "iσ",
    "😀",
    "\uffff",
    "\0x",
    "\ufeffbom",
    "\ud800",
    "'; --",
    "%_\\",
  ),
  fc.string({ unit: "binary", maxLength: 8 }),
);
const millis = fc.oneof(
  oneOf(
    0,
    -1,
    YEAR_1,
    YEAR_9999,
    Date.parse("2024-03-31T01:00:00Z"),
    Date.parse("1890-05-01T00:00:00+01:00"),
  ),
  fc.noBias(fc.integer({ min: YEAR_1, max: YEAR_9999 })),
  fc.noBias(fc.integer({ min: -3e12, max: 3e12 })),
);
const bytes = fc.uint8Array({ maxLength: 30 });

/** Values of each type, with its extremes, and with few enough favourites that rows tie. */
export const VALUES: Record<ValueType, fc.Arbitrary<Value>> = {
  String: text,
  Integer: fc.oneof(
    oneOf(0n, 1n, -1n, 9007199254740993n, 2n ** 63n - 1n, -(2n ** 63n)),
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  ),
  Number: fc.oneof(
    oneOf(0, -0, 1, 3.14, NaN, Infinity, -Infinity, 1e16, 1e-5, Number.MIN_VALUE),
    fc.double(),
  ),
  BigNumber: fc.oneof(
    oneOf("0", "0.00", "1.5", "1.50", "-1.5", "-1.55", "15E+400", "1E-400").map(BigDecimal.parse),
    fc
      .tuple(fc.bigInt(-(10n ** 60n), 10n ** 60n), fc.integer({ min: -5, max: 70 }))
      .map(([digits, scale]) => new BigDecimal(digits, scale)),
  ),
  Date: millis.map((time) => new Date(time)),
  Timestamp: fc
    .tuple(millis, oneOf(0n, 1n, 999_999n))
    .map(([time, nanos]) => new Timestamp(BigInt(time) * 1_000_000n + nanos)),
  Boolean: fc.boolean(),
  Binary: bytes,
  JSON: oneOf('{"id":123456789012345678901234567890}', "[1.50]", '"ü"'),
  UUID: fc.uuid(),
  "Internet Address": fc.ipV4(),
  Geometry: fc
    .tuple(
      fc.oneof(
        oneOf("POINT M (1 2 9)", "CIRCULARSTRING(0 0,1 1,2 0)", "POINT (1", "POINT EMPTY"),
        text,
        bytes,
      ),
      oneOf(0, 2056),
    )
    .map(([source, srid]) => new Geometry(source, srid)),
};

/** Names that differ only in case, or look like SQL or like a store's own columns. */
const NAMES = ["id", "ID", "Id", "n", "exact", "c0", 'a"b', "__proto__", "größe", "x y", "select", "rowid"];

export function tables(maxRows: number): fc.Arbitrary<{ fields: Field[]; rows: Row[] }> {
  return fc.array(oneOf(...VALUE_TYPES), { minLength: 1, maxLength: NAMES.length }).chain((types) => {
    const cell = (type: ValueType) =>
      fc.oneof(
        { arbitrary: VALUES[type], weight: 16 },
        { arbitrary: fc.constant(null), weight: 3 },
        { arbitrary: fc.constant(new Unconverted("oops", "line 1")), weight: 1 },
      );
    return fc.record({
      fields: fc.constant(types.map((type, index) => ({ name: NAMES[index], type }))),
      rows: fc.array(fc.tuple(...types.map(cell)), { maxLength: maxRows, size: "max" }),
    });
  });
}
