import fc from "fast-check";
import { crsDefinition } from "../../src/geometry/crs-registry";
import { checkGrouping } from "../../src/protocol/groups";
import { MemorySource } from "../../src/protocol/memory-source";
import { CHART_KINDS, type Grouping, type View, WHOLE_VIEW } from "../../src/protocol/view";
import { succeeds } from "../../src/errors";
import { BigDecimal } from "../../src/values/big-decimal";
import { type Field, isNumericType, type ValueType } from "../../src/values/field";
import { Timestamp } from "../../src/values/timestamp";
import type { Row, Value } from "../../src/values/value";
import { encodeRow } from "../../src/values/wire";
import { infoOf, storeWith } from "../support/stores";
import { tables } from "../support/values";

const seed = Number(process.env.SEED ?? 1);

async function bothSources(fields: Field[], rows: Row[], geometryFields: number[] = []) {
  const info = infoOf(fields, rows.length, { geometryFields });
  const memory = new MemorySource({ info, rows: rows.map(encodeRow), crs: { 4326: crsDefinition(4326)! } });
  return { memory, store: (await storeWith(fields, rows, { geometryFields })).source };
}

const outcome = (answer: Promise<unknown>) => answer.catch((error: Error) => error.message);

async function expectSameGroups(
  { memory, store }: Awaited<ReturnType<typeof bothSources>>,
  grouping: Grouping,
) {
  const request = { view: WHOLE_VIEW, grouping };
  const found = await outcome(memory.groups(request));
  expect(await outcome(store.groups(request))).toEqual(found);
  if (typeof found === "string") return;
  const { groups } = await memory.groups(request);
  for (const { filters, count } of groups.filter((_, index) => index % Math.ceil(groups.length / 12) === 0)) {
    if (filters)
      expect([
        filters,
        (await memory.page({ view: { ...WHOLE_VIEW, filters }, offset: 0, limit: 0 })).total,
      ]).toEqual([filters, count]);
  }
  return groups;
}

test("the store and the snapshot give the same totals and groups, and a group's filters give its rows", async () => {
  await fc.assert(
    fc.asyncProperty(tables(40), async ({ fields, rows }) => {
      const sources = await bothSources(fields, rows);
      const numbers = [...fields.keys()].filter((field) => isNumericType(fields[field].type));
      for (const field of numbers) {
        const request = { view: WHOLE_VIEW, field };
        expect(await outcome(sources.store.totals(request))).toEqual(
          await outcome(sources.memory.totals(request)),
        );
      }
      for (const field of fields.keys()) {
        const grouping: Grouping = {
          kind: "table",
          by: field % 3 ? [field] : [field, 0],
          sum: numbers[field % numbers.length],
        };
        if (succeeds(() => checkGrouping(grouping, fields))) await expectSameGroups(sources, grouping);
      }
    }),
    { seed, numRuns: 20, endOnFailure: true },
  );
});

test("many numbers and times are cut into the same ranges, which hold every row", async () => {
  const types = ["Integer", "Number", "BigNumber", "Date", "Timestamp"] as const;
  const rows = fc
    .sample(fc.integer({ min: -4e6, max: 4e6 }), { seed, numRuns: 2600, unbiased: true })
    .map((n, row): Row => [
      BigInt(n),
      [NaN, -Infinity, null][row] === undefined ? n / 7 : [NaN, -Infinity, null][row],
      new BigDecimal(BigInt(n), 2),
      new Date(1.7e12 + n * 4000),
      new Timestamp(1_700_000_000_000_000_000n + BigInt(n) * 1001n),
    ]);
  const sources = await bothSources(
    types.map((type) => ({ name: type, type })),
    rows,
  );
  for (const field of types.keys()) {
    for (const kind of CHART_KINDS.slice(1)) {
      const groups = await expectSameGroups(sources, {
        kind,
        by: kind === "scatter" ? [field, 0] : [field],
        sum: 2,
      });
      expect(groups!.reduce((sum, { count }) => sum + count, 0)).toBe(rows.length);
    }
  }
});

describe.each(["memory", "store"] as const)("the %s source", (kind) => {
  const open = async (type: ValueType, values: Value[], geometryFields?: number[]) =>
    (
      await bothSources(
        [{ name: "value", type }],
        values.map((value) => [value]),
        geometryFields,
      )
    )[kind];
  const totals = async (type: ValueType, values: Value[], view = WHOLE_VIEW) =>
    (await open(type, values)).totals({ view, field: 0 });
  const cells = async (values: Value[], view: Partial<View>, geometryFields?: number[]) => {
    const source = await open("String", values, geometryFields);
    return (await source.page({ view: { ...WHOLE_VIEW, ...view }, offset: 0, limit: 99 })).rows.map(
      ({ cells }) => cells[0],
    );
  };

  test("adds up exactly, under the filters", async () => {
    expect(await totals("Integer", [2n ** 63n - 1n, 2n ** 63n - 2n, null])).toEqual({
      ...{ count: 2, sum: "18446744073709551613", mean: "9223372036854775806.5", isMeanRounded: false },
      ...{ min: "9223372036854775806", max: "9223372036854775807" },
    });
    expect(await totals("Number", [0.1, 0.2, 1e16, -1e16, 1e-9])).toMatchObject({
      sum: "0.300000001",
      min: "-1e+16",
      max: "1e+16",
    });
    expect(await totals("Number", [1, Infinity])).toMatchObject({ sum: "Infinity", max: "Infinity" });
    const long = `${"9".repeat(45)}.5`;
    expect(await totals("BigNumber", [long, "0.25", "1E+2"].map(BigDecimal.parse))).toMatchObject({
      sum: `1${"0".repeat(43)}99.75`,
      max: long,
    });
    const view = { ...WHOLE_VIEW, filters: [{ field: 0, operator: "lt" as const, value: "9" }] };
    expect(await totals("Integer", [1n, 1n, 2n, 9n], view)).toMatchObject({
      sum: "4",
      mean: "1.3333",
      isMeanRounded: true,
      max: "2",
    });
    expect(await totals("Integer", [null])).toBeNull();
  });

  test("sorts text as a dictionary does", async () => {
    const sorted = ["aarau", "Ägeri", "Bern", "bern", "Écublens", "Egg", "zug", "Zürich", "Zuzwil", null];
    expect(await cells(sorted.toReversed(), { sort: [{ field: 0, descending: false }] })).toEqual(sorted);
  });

  test("searches no geometry's text, and finds the rows that have no place", async () => {
    const texts = [
      "SRID=4326;POINT(7 47)",
      "POINT(47 2)",
      "see point 47",
      "POINT EMPTY",
      null,
      "SRID=4326;LINESTRING(179 0,-179 1)",
      "SRID=999999;POINT(1 1)",
    ];
    expect(await cells(texts, { search: "47" }, [0])).toEqual(["see point 47"]);
    expect(await cells(texts, { search: "47" })).toHaveLength(3);
    const filters = [{ field: 0, operator: "is" as const, value: "unplaced" }];
    expect(await cells(texts, { filters }, [0])).toEqual([texts[1], texts[6]]);
    expect(await cells(["POINT(1 2)"], { filters }, [0])).toEqual([]);
  });
});
