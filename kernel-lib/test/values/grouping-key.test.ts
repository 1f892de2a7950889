import { Geometry } from "../../src/geometry/geometry";
import { BigDecimal } from "../../src/values/big-decimal";
import { valueComparator } from "../../src/values/compare";
import { groupingKey, rowGroupingKey } from "../../src/values/grouping-key";

const env = { timeZone: "UTC", locale: "en-US", emptyStringDiffersFromNull: false };
const texts = [
  "",
  " ",
  "a",
  "A",
  "a ",
  "ä",
  "a\u0308",
  "Ä",
  "a-b",
  "ab",
  "a\u0001b",
  "ß",
  "ss",
  "ı",
  "I",
  "€",
  "😀",
];

test.each([
  [{ type: "String" }, texts],
  [{ type: "String", caseInsensitive: true, trim: "both" }, texts],
  ...[0, 1, 2, 3].map((collatorStrength) => [{ type: "String", collatorStrength }, texts]),
  [{ type: "Number" }, [0, -0, NaN, 1, Infinity]],
  [{ type: "Integer" }, [0n, 9007199254740992n, 9007199254740993n]],
  [{ type: "BigNumber" }, ["0", "0.00", "1.5", "1.50", "1E+2", "100", "1E999999999"].map(BigDecimal.parse)],
  [{ type: "Date" }, [new Date(0), new Date(0), new Date(1)]],
  [{ type: "Binary" }, [Uint8Array.of(), Uint8Array.of(0), Uint8Array.of(0)]],
  [{ type: "JSON" }, ['{"a":1,"b":[2]}', '{"b":[2.0],"a":1}', '"1"', "1", "null"]],
  [
    { type: "Geometry" },
    [new Geometry("POINT(1 2)"), new Geometry("POINT (1.0 2)"), new Geometry("POINT(1 2)", 4326)],
  ],
])("keys of %j are equal exactly where values are", (settings, values) => {
  const field = { name: "f", ...settings };
  const [key, compare] = [groupingKey(field, env), valueComparator(field, env)];
  for (const a of [null, ...values]) {
    for (const b of [null, ...values]) expect([a, b, key(a) === key(b)]).toEqual([a, b, compare(a, b) === 0]);
  }
});

test("hashed keys tell case and scale apart", () => {
  const text = groupingKey({ name: "f", type: "String", caseInsensitive: true }, env, { hashed: true });
  const decimal = groupingKey({ name: "f", type: "BigNumber" }, env, { hashed: true });
  expect(text("a")).not.toBe(text("A"));
  expect(text("")).toBe(text(null));
  expect(decimal(BigDecimal.parse("1.5"))).not.toBe(decimal(BigDecimal.parse("1.50")));
});

test("the values of a row do not run into each other", () => {
  const field = { name: "f", type: "String" } as const;
  const key = rowGroupingKey([field, field], [0, 1], env);
  const rows = [
    ["ab", "c"],
    ["a", "bc"],
    [null, "-"],
    ["-", null],
    ["1:a", null],
    [null, null],
  ];
  expect(new Set(rows.map(key)).size).toBe(rows.length);
});

test("in French the last accent decides, also between letters of different case", () => {
  const compare = valueComparator(
    { name: "f", type: "String", collatorStrength: 1 },
    { ...env, locale: "fr-FR" },
  );
  expect(compare(" a ", "Ä")).toBe(-1);
});
