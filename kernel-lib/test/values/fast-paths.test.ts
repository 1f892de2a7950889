import fc from "fast-check";
import { compileDateMask } from "../../src/values/dates/date-mask";
import { dateFormatter } from "../../src/values/dates/format-date";
import { dateParser } from "../../src/values/dates/parse-date";
import { timeZoneNamed } from "../../src/values/dates/time-zone";
import { generalReader, plainReader } from "../../src/values/from-text";
import { PACKINGS, readPlainText } from "../../src/values/packing";
import { BigDecimal } from "../../src/values/big-decimal";
import { PLAIN_BYTES } from "../../src/values/plain-writers";
import { plainWriter, textWriter } from "../../src/values/to-text";
import { VALUES } from "../support/values";

const env = { timeZone: "Europe/Zurich", locale: "en-US", emptyStringDiffersFromNull: false };
const field = { name: "f", type: "String" } as const;
const sample = (arbitrary, numRuns = 1500) => fc.sample(arbitrary, { seed: 4, numRuns });

/** The quick reader takes many of the texts, and gives for each what the general one gives. */
function expectAgreement(settings, texts: string[], environment = env) {
  const [from, to] = [
    { ...field, ...settings, type: "String" },
    { ...field, ...settings },
  ];
  const [plain, general] = [plainReader(from, to, environment), generalReader(from, to, environment)];
  const taken = texts.flatMap((text) => {
    const number = readPlainText(plain, text);
    return Number.isNaN(number) ? [] : [[text, PACKINGS[settings.type].unpack(number, plain.extra)]];
  });
  expect(taken.length).toBeGreaterThan(200);
  expect(taken).toEqual(taken.map(([text]) => [text, general(text)]));
}

describe.each([
  ["", {}],
  ["#.#", {}],
  ["#,##0.00", { decimalSymbol: ",", groupingSymbol: "." }],
  ["#,##0.00", { decimalSymbol: ",", groupingSymbol: "," }],
  ["#,##0.00", { decimalSymbol: ".", groupingSymbol: "'" }],
  ["#,##0.00", { decimalSymbol: ".", groupingSymbol: " ", trim: "both" }],
])("plain numbers with the mask %j and %j", (mask, symbols) => {
  test.each(["Integer", "Number", "BigNumber"])("%s is read as by the general parser", (type) => {
    const texts = [
      ...sample(fc.stringMatching(/^-?\d{0,12}[.,]?\d{0,10}$/)),
      ...sample(fc.stringMatching(/^-?(\d{0,3}[.,' ]?){1,4}$/)),
      ...[
        "-0",
        "-0.0",
        "5.",
        "-",
        "999999999999999999",
        "9007199254740991",
        "9007199254740993",
        "1".repeat(25),
      ],
    ];
    expectAgreement({ type, mask, ...symbols }, texts);
  });
});

test.each(["#%", " #", "0;(0)", "0 m"])("the mask %j has no plain reader", (mask) => {
  expect(plainReader({ ...field, mask }, { ...field, type: "Number" }, env)).toBeUndefined();
});

/** Dates in a mask, many near a change of the clocks, and some with a wrong character. */
function dateTexts(pattern: string) {
  const format = dateFormatter(compileDateMask(pattern, field, env));
  const instants = fc.oneof(
    fc.integer({ min: -1.3e13, max: 4e12 }),
    fc.integer({ min: -2e8, max: 2e8 }).map((shift) => Date.UTC(2024, 2, 31, 1) + shift),
    fc.integer({ min: -2e8, max: 2e8 }).map((shift) => Date.UTC(2024, 9, 27, 1) + shift),
  );
  return sample(fc.tuple(instants, fc.nat(40), fc.constantFrom(..."0123456789 -x"))).map(
    ([instant, place, wrong]) => {
      const text = format(instant);
      return place < text.length ? text.slice(0, place) + wrong + text.slice(place + 1) : text;
    },
  );
}

test.each(["yyyy-MM-dd", "yyyyMMddHHmmss", "dd.MM.yyyy HH:mm", "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'", "MM/dd"])(
  "plain dates in %s are read as by the general parser",
  (mask) => {
    const parse = dateParser(compileDateMask(mask, field, env));
    const plain = plainReader({ ...field, mask }, { ...field, type: "Date" }, env);
    const taken = dateTexts(mask).filter((text) => !Number.isNaN(readPlainText(plain, text)));
    expect(taken.length).toBeGreaterThan(300);
    expect(taken.map((text) => readPlainText(plain, text))).toEqual(taken.map(parse));
  },
);

test.each([
  "yyyy-dd-MM HH:mm:ss",
  "yyyy/MM/dd HH:mm:ss.SSSSSS",
  "dd.MM.yyyy HH:mm",
  "yyyy-MM-dd'T'HH:mm:ss.SSS",
])("plain timestamps in %s and in SQL's form are read as by the general parser", (mask) => {
  const fractions = sample(fc.stringMatching(/^(\.\d{0,10})?$/));
  const inSql = dateTexts("yyyy-MM-dd HH:mm:ss").map((text, at) => text + fractions[at]);
  expectAgreement({ type: "Timestamp", mask, dateTimeZone: "Asia/Tokyo" }, [...dateTexts(mask), ...inSql]);
});

test("plain Booleans are read as by the general parser", () => {
  const words = sample(fc.stringMatching(/^ ?([yYnN10]|[tT]rue|TRUE|yes|false|\w{1,5}) ?$/));
  expectAgreement({ type: "Boolean", trim: "both" }, words);
});

test.each(["Europe/Zurich", "America/Recife", "Australia/Lord_Howe"])(
  "cached offsets of %s are Intl's",
  (timeZone) => {
    const clock = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
    // Recife kept daylight time for one week, from this instant.
    const instants = [
      ...sample(fc.integer({ min: -2e9, max: 3e9 })),
      970974000,
      970973999,
      1711846800,
      1711846799,
    ];
    for (const instant of instants.map((seconds) => seconds * 1000)) {
      expect(instant + timeZoneNamed(timeZone).offsetAt(instant)).toBe(
        Date.parse(`${clock.format(instant)}Z`),
      );
    }
  },
);

/** The quick writer takes many of the values, and gives for each what the general one gives. */
function expectSameText(settings, values) {
  const written = { ...field, ...settings };
  const [plain, general, { numberOf, extraOf }] = [
    plainWriter(written, env),
    textWriter(written, env),
    PACKINGS[settings.type],
  ];
  const bytes = Buffer.alloc(PLAIN_BYTES + 1);
  const taken = values.flatMap((value) => {
    const end = Number.isNaN(numberOf(value)) ? -1 : plain(numberOf(value), extraOf?.(value) ?? 0, bytes, 1);
    return end < 0 ? [] : [[value, bytes.toString("latin1", 1, end)]];
  });
  expect(taken.length).toBeGreaterThan(100);
  expect(taken).toEqual(taken.map(([value]) => [value, general(value)]));
}

test.each(["", "#", "#.#", "0.00", "#,##0.00", "000,000.0####", "#.00;(#.00)", "#.", "CHF #,#0.## 'net'"])(
  "plain numbers in %j are written as by the general writer",
  (mask) => {
    const whole = fc.oneof(
      fc.integer({ min: -999, max: 999 }),
      fc.nat().map((n) => n * 100),
      fc.maxSafeInteger(),
    );
    const decimals = sample(fc.tuple(whole, fc.oneof(fc.nat(3), fc.nat(22))), 600).map(
      ([digits, scale]) => new BigDecimal(BigInt(digits), scale),
    );
    expectSameText(
      { type: "Integer", mask },
      decimals.map(({ unscaled }) => unscaled),
    );
    expectSameText({ type: "BigNumber", mask }, decimals);
    expectSameText({ type: "Number", mask }, [
      ...decimals.map((one) => one.toDouble()),
      ...sample(fc.double(), 300),
    ]);
  },
);

test.each(["", "dd.MM.yyyy", "yyyy-MM-dd'T'HH:mm:ss.SSS", "yyyyMMddHHmmss"])(
  "plain dates in %j are written as by the general writer",
  (mask) => {
    expectSameText({ type: "Date", mask }, sample(VALUES.Date, 400));
    expectSameText(
      { type: "Timestamp", mask, dateTimeZone: "Asia/Kathmandu" },
      sample(VALUES.Timestamp, 400),
    );
  },
);
