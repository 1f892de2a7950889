import { hashTableKey } from "../../../src/transforms/rows/row-keys";
import { smallInteger, wholeToLong } from "../../../src/values/java-numbers";

const WHOLES = [
  0,
  1,
  -1,
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31),
  -(2 ** 31) - 1,
  2 ** 32,
  -(2 ** 32),
  2 ** 53 - 1,
  1 - 2 ** 53,
];
const VALUES = {
  String: [null, "", " ", "a", "A", "a ", "null", "1"],
  Integer: [null, ...WHOLES.map(BigInt), 2n ** 63n - 1n, -(2n ** 63n)],
};

test.each(["String", "Integer"] as const)(
  "a lone %s key tells values apart as the first of two keys does",
  (type) => {
    for (const emptyStringDiffersFromNull of [false, true]) {
      for (const setting of [{}, { trim: "both" }, { caseInsensitive: true }] as const) {
        const environment = { timeZone: "UTC", locale: "en-US", emptyStringDiffersFromNull };
        const fields = [
          { name: "key", type, ...setting },
          { name: "same", type },
        ];
        const [lone, paired] = [[0], [0, 1]].map((indexes) => {
          const keys = VALUES[type].map((value) =>
            hashTableKey({ fields, indexes }, environment)([value, null]),
          );
          return keys.map((key) => keys.indexOf(key));
        });
        expect(lone).toEqual(paired);
      }
    }
  },
);

test("the quick conversions between number and Integer are exact", () => {
  expect(WHOLES.map(wholeToLong)).toEqual(WHOLES.map(BigInt));
  expect(WHOLES.map((whole) => smallInteger(BigInt(whole)))).toEqual(
    WHOLES.map((whole) => ((whole | 0) === whole ? whole : undefined)),
  );
});
