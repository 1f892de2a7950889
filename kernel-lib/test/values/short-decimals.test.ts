import fc from "fast-check";
import { BigDecimal } from "../../src/values/big-decimal";
import { doubleText } from "../../src/values/java-numbers";

const decimals = fc
  .tuple(
    fc.oneof(fc.bigInt(-99_999n, 99_999n), fc.bigInt(-(10n ** 17n), 10n ** 17n)),
    fc.integer({ min: -3, max: 20 }),
  )
  .map(([unscaled, scale]) => new BigDecimal(unscaled, scale));

test("decimals and doubles become each other as they do through their texts", () => {
  const property = fc.property(decimals, (decimal) => {
    const double = Number(decimal.toString());
    expect(decimal.toDouble()).toBe(double);
    expect(BigDecimal.fromDouble(double)).toEqual(BigDecimal.parse(doubleText(double)));
    const short = BigDecimal.shortOf(double);
    if (short) expect(short.compare(BigDecimal.parse(String(double)))).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
  expect(BigDecimal.shortOf(1.25)).toEqual(new BigDecimal(125n, 2));
});
