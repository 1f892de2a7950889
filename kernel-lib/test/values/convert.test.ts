import { Refusal } from "../../src/errors";
import { Geometry } from "../../src/geometry/geometry";
import { BigDecimal } from "../../src/values/big-decimal";
import { ConversionError, converter, textFormatter, textParser } from "../../src/values/convert";
import { valueEnvironment } from "../../src/pipeline/load";
import { newField, roundingTypeNamed, trimTypeNamed, valueTypeNamed } from "../../src/values/field";
import { Unconverted } from "../../src/values/value";

const env = valueEnvironment(() => undefined, "Europe/Zurich", "en-US");
const field = (type, settings = {}) => ({ name: "f", type, ...settings });
const parse = (type, text, settings = {}) => textParser(field(type, settings), env)(text);
const format = (type, value, settings = {}) => textFormatter(field(type, settings), env)(value);
const convert = (from, to, value) => converter(field(from), field(to), env)(value);

describe("errors", () => {
  test("name the field, the value, the mask and the cause", () => {
    expect(() => parse("Number", "7,53", { name: "x", mask: "0.00" })).toThrow(
      'Field "x": cannot convert "7,53" to Number with the mask "0.00": "," at position 2 is not part of a number.',
    );
    expect(() => parse("Date", "2024-03-31 02:30", { mask: "yyyy-MM-dd HH:mm" })).toThrow(
      /no such date or time/,
    );
    expect(() => convert("Date", "Boolean", new Date(0))).toThrow(/no conversion from Date to Boolean/);
  });

  test("quote only the start of a long value", () => {
    expect(() => parse("Integer", "x".repeat(1e5))).toThrow(/^.{100,250}$/);
  });

  test("a broken mask fails at the first value, not at null", () => {
    const read = textParser(field("Date", { mask: "yyyy-MM-ddTHH" }), env);
    expect(read("")).toBeNull();
    expect(() => read("2024-01-01T10")).toThrow(/"T" has no meaning in a date mask/);
  });

  test("a lazily read value fails where it is used", () => {
    expect(() => format("Integer", new Unconverted("x", "a.csv, line 3"))).toThrow(
      new ConversionError("a.csv, line 3"),
    );
  });

  test.each([
    [{ dateLocale: "th_TH" }, "th_TH"],
    [{ dateLocale: "sw_KE", mask: "d MMM" }, "sw_KE"],
    [{ dateLocale: "de_CH", mask: "HH z" }, "de-CH"],
    [{ dateTimeZone: "Europe/Zuerich" }, "Europe/Zuerich"],
  ])("%j is refused before any value", (settings, name) => {
    const compile = () => textFormatter(field("Date", settings), env);
    expect(compile).toThrow(Refusal);
    expect(compile).toThrow(name);
  });

  test("a host name is refused, not looked up", () => {
    expect(() => parse("Internet Address", "example.org")).toThrow(Refusal);
  });
});

test("a length pads a number only if it has no mask", () => {
  expect(format("Integer", 42n, { length: 5 })).toBe(" 00042");
  expect(format("Integer", 42n, { ...newField("f", "Integer"), length: 5 })).toBe("42");
});

test("the calendar and the clock have Java's gaps and overlaps", () => {
  const utc = (text) => parse("Date", text, { mask: "yyyy-MM-dd HH:mm" }).toISOString();
  expect(utc("2024-10-27 02:30")).toBe("2024-10-27T01:30:00.000Z");
  expect(utc("1582-10-04 01:00")).toBe("1582-10-14T00:00:00.000Z");
  expect(() => utc("1582-10-10 01:00")).toThrow(ConversionError);
});

test("an absurd exponent is converted or refused without being written out", () => {
  const huge = parse("BigNumber", "1E999999999");
  const tiny = parse("BigNumber", "1E-999999999");
  expect([parse("Number", "1E999999999"), parse("Integer", "1E999999999")]).toEqual([
    Infinity,
    2n ** 63n - 1n,
  ]);
  expect([huge.compare(tiny), huge.toLong(), tiny.toLong(), huge.toDouble()]).toEqual([1, 0n, 0n, Infinity]);
  expect(format("BigNumber", tiny)).toBe("0.0");
  expect(huge.divide(BigDecimal.parse("3"), 3).toJavaString()).toBe("3.33E+999999998");
  for (const attempt of [() => format("BigNumber", huge), () => huge.add(tiny), () => huge.setScale(2)]) {
    expect(attempt).toThrow(/more than 150000 digits/);
  }
  expect(() => parse("BigNumber", "1E99999999999")).toThrow(/out of range/);
});

describe("Geometry", () => {
  test("comes from text, and blank or EMPTY text is null", () => {
    expect(parse("Geometry", "SRID=2056;POINT(1 2)")).toEqual(new Geometry("SRID=2056;POINT(1 2)"));
    expect([parse("Geometry", " "), parse("Geometry", "POINT EMPTY")]).toEqual([null, null]);
    expect(() => parse("Geometry", "POINT(1")).toThrow(ConversionError);
  });

  test("goes to text and to big-endian EWKB, and to nothing else", () => {
    const point = new Geometry("point(1.0 2)", 2056);
    const bytes = convert("Geometry", "Binary", point);
    expect(Buffer.from(bytes).toString("hex")).toBe("0020000001000008083ff00000000000004000000000000000");
    expect(format("Geometry", convert("Binary", "Geometry", bytes))).toBe("SRID=2056;POINT (1 2)");
    expect(() => convert("Geometry", "Number", point)).toThrow(ConversionError);
  });
});

test("types, trim types and rounding types are found by name", () => {
  const names = ["bignumber", "5", "Internet Address", "None", "-", "", undefined];
  expect(names.map(valueTypeNamed)).toEqual(["BigNumber", "Integer", "Internet Address", ...Array(4)]);
  expect(() => valueTypeNamed("Avro Record")).toThrow(Refusal);
  expect(["BOTH", "x", undefined].map(trimTypeNamed)).toEqual(["both", "none", "none"]);
  expect(["up", "x", ""].map(roundingTypeNamed)).toEqual(["up", "half_even", undefined]);
});
