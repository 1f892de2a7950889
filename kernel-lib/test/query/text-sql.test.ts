import { applyView } from "../../src/protocol/row-filter";
import { type View, WHOLE_VIEW } from "../../src/protocol/view";
import { StoreSource } from "../../src/query/store-source";
import type { ValueType } from "../../src/values/field";
import { Timestamp } from "../../src/values/timestamp";
import type { Value } from "../../src/values/value";
import { storeWith } from "../support/stores";

const INSTANTS = [
  0, -1, 120, 1711846800000, -2208988800000, -2208988800001, -12219292800001, 253402300800000,
];
const TIME_PIECES = ["", "-01 0", ".12", ".120", "999", "1899", "10000-", "1582-10-04", ":00.000000001", "T"];

test.each<[ValueType, Value[], string[]]>([
  [
    "Number",
    [0, -0, -0.05, 1e21, 1e-7, NaN, Infinity, -Infinity],
    ["", "-", "-0", "0.0", "e", "E", "e+", "n", "N", "nan", "NaN", "inf", "-Inf", "ty"],
  ],
  [
    "String",
    ["Parcel 47", "PARCEL-47", "\u212a 1", "İ_", "a[b"],
    ["", "l 47", "L-47", "47", "k 1", "i_", "[", "A[B"],
  ],
  ["Date", INSTANTS.map((millis) => new Date(millis)), TIME_PIECES],
  [
    "Timestamp",
    INSTANTS.flatMap((millis) => [0n, 1n].map((more) => new Timestamp(BigInt(millis) * 1_000_000n + more))),
    TIME_PIECES,
  ],
])("a %s contains in SQL what its text contains", async (type, values, pieces) => {
  const [fields, rows] = [[{ name: "value", type }], [...values, null].map((value) => [value])];
  const { database, store } = await storeWith(fields, rows);
  for (const timeZone of ["UTC", "Asia/Kolkata"]) {
    const source = new StoreSource(database, store, timeZone);
    for (const value of pieces) {
      for (const matchCase of [false, true]) {
        const view: View = { ...WHOLE_VIEW, filters: [{ field: 0, operator: "contains", value, matchCase }] };
        const page = await source.page({ view, offset: 0, limit: 99, fields: [] });
        expect([view, page.rows.map(({ row }) => row)]).toEqual([
          view,
          applyView(view, rows, fields, timeZone),
        ]);
      }
    }
  }
});
