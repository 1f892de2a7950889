import fc from "fast-check";
import { compileDateMask } from "../../src/values/dates/date-mask";
import { dateFormatter } from "../../src/values/dates/format-date";
import { dateParser } from "../../src/values/dates/parse-date";
import { plainDateReader } from "../../src/values/dates/plain-date";
import { timeZoneNamed } from "../../src/values/dates/time-zone";
import { compileNumberMask } from "../../src/values/numbers/number-mask";
import { parseBigDecimal, parseDouble, parseInteger } from "../../src/values/numbers/parse-number";
import { plainNumberReaders } from "../../src/values/numbers/plain-number";

const env = { timeZone: "Europe/Zurich", locale: "en-US", emptyStringDiffersFromNull: false };
const field = { name: "f", type: "String" } as const;
const sample = (arbitrary, numRuns = 1500) => fc.sample(arbitrary, { seed: 4, numRuns });

describe.each([
  ["", {}],
  ["#.#", {}],
  ["#,##0.00", { decimalSymbol: ",", groupingSymbol: "." }],
  ["#,##0.00", { decimalSymbol: ",", groupingSymbol: "," }],
])("plain numbers with the mask %j and %j", (pattern, symbols) => {
  test.each([
    ["Integer", parseInteger],
    ["Number", parseDouble],
    ["BigNumber", parseBigDecimal],
  ])("%s is read as by the general parser", (type, parse) => {
    const mask = compileNumberMask(pattern, { ...field, ...symbols }, env);
    const read = plainNumberReaders(mask)[type];
    const texts = [
      ...sample(fc.stringMatching(/^-?\d{0,12}[.,]?\d{0,10}$/)),
      "-0",
      "-0.0",
      "5.",
      "-",
      "999999999999999999",
    ];
    const taken = texts.filter((text) => read(text) !== undefined);
    expect(taken.length).toBeGreaterThan(300);
    expect(taken.map(read)).toEqual(taken.map((text) => parse(text, mask, false)));
  });
});

test.each(["#%", " #", "0;(0)", "0 m"])("the mask %j has no plain reader", (pattern) => {
  expect(plainNumberReaders(compileNumberMask(pattern, field, env))).toBeUndefined();
});

test.each(["yyyy-MM-dd", "yyyyMMddHHmmss", "dd.MM.yyyy HH:mm", "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'", "MM/dd"])(
  "plain dates in %s are read as by the general parser",
  (pattern) => {
    const mask = compileDateMask(pattern, field, env);
    const [read, format] = [plainDateReader(mask), dateFormatter(mask)];
    const instants = fc.oneof(
      fc.integer({ min: -1.3e13, max: 4e12 }),
      fc.integer({ min: -2e8, max: 2e8 }).map((shift) => Date.UTC(2024, 2, 31, 1) + shift),
      fc.integer({ min: -2e8, max: 2e8 }).map((shift) => Date.UTC(2024, 9, 27, 1) + shift),
    );
    const texts = sample(fc.tuple(instants, fc.nat(30), fc.nat(9))).map(([instant, place, digit]) => {
      const text = format(instant);
      return place < text.length ? text.slice(0, place) + digit + text.slice(place + 1) : text;
    });
    const taken = texts.filter((text) => read(text) !== undefined);
    expect(taken.length).toBeGreaterThan(300);
    expect(taken.map(read)).toEqual(taken.map(dateParser(mask)));
  },
);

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
