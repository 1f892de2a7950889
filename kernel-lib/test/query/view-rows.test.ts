import fc from "fast-check";
import { join } from "node:path";
import { MemorySource } from "../../src/protocol/memory-source";
import { type Filter, type View, WHOLE_VIEW } from "../../src/protocol/view";
import { RowSet } from "../../src/query/row-set";
import { StoreSource } from "../../src/query/store-source";
import { FIRST_MATCHES, FIRST_SORTED } from "../../src/query/view-rows";
import { partName } from "../../src/store/parts";
import { sqlPath } from "../../src/system/duckdb";
import type { Field } from "../../src/values/field";
import type { Row } from "../../src/values/value";
import { encodeRow } from "../../src/values/wire";
import { folderWith } from "../support/pipelines";
import { infoOf, storeWith, testDatabase, TIME_ZONE } from "../support/stores";

const seed = Number(process.env.SEED ?? 1);
const ROW_COUNT = 5003;
const FIELDS: Field[] = [
  { name: "id", type: "Integer" },
  { name: "name", type: "String" },
  { name: "area", type: "Number" },
  { name: "geometry", type: "String" },
];
// Few values, so that ties reach across the end of the first rows.
const ROWS = fc
  .sample(
    fc.tuple(
      fc.constantFrom("Bern", "bern 7", "Zürich", "", "Genève 47", null),
      fc.constantFrom(0, -0, 1.5, 47, NaN, -Infinity, null),
      fc.constantFrom("POINT(1 1)", "POINT(5 5)", "LINESTRING(0 0,2 2)", null),
    ),
    { seed, numRuns: ROW_COUNT },
  )
  .map((values, id): Row => [BigInt(id), ...values]);

const memory = new MemorySource({ info: infoOf(FIELDS, ROW_COUNT), rows: ROWS.map(encodeRow), crs: {} });
const written = storeWith(FIELDS, ROWS, { partBytes: 200_000 });

/** It has answered nothing yet. */
async function freshSource() {
  const { database, store } = await written;
  return new StoreSource(database, store, TIME_ZONE);
}

const around = (...edges: number[]) =>
  fc.constantFrom(...edges.flatMap((edge) => [edge - 1, edge, edge + 1]));

const views: fc.Arbitrary<View> = fc.record({
  sort: fc.array(fc.record({ field: fc.nat(2), descending: fc.boolean() }), { maxLength: 2 }),
  filters: fc.array(
    fc.oneof(
      around(1, FIRST_MATCHES, FIRST_SORTED).map((count): Filter => ({
        field: 0,
        operator: "ge",
        value: String(ROW_COUNT - count),
      })),
      fc.constantFrom<Filter>(
        { field: 1, operator: "ne", value: "bern" },
        { field: 2, operator: "lt", value: "2" },
        { field: 3, operator: "is", value: "Point" },
      ),
    ),
    { maxLength: 2 },
  ),
  search: fc.constantFrom("", "", "", "47", "RN 7", "e", "4711"),
  rows: fc.constantFrom(
    undefined,
    undefined,
    undefined,
    [...ROWS.keys()].filter((row) => row % 2),
  ),
  within: fc.constantFrom<View["within"]>(undefined, undefined, undefined, {
    field: 3,
    extent: [0, 0, 2, 2],
  }),
});

test("early and later pages, in any order, have the rows of the whole view", async () => {
  const requests = fc.record({
    offset: fc.oneof(fc.constant(0), around(FIRST_MATCHES - 50, FIRST_SORTED - 50), fc.nat(ROW_COUNT)),
    limit: fc.constantFrom(50, 50, 0),
    provisional: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(views, fc.array(requests, { minLength: 4, maxLength: 4 }), async (view, some) => {
      const source = await freshSource();
      for (const request of some) {
        const expected = await memory.page({ view, ...request });
        const { isUncounted, ...page } = await source.page({ view, ...request });
        expect(page).toEqual(isUncounted ? { ...expected, total: page.total } : expected);
        expect(page.total).toBeLessThanOrEqual(expected.total);
        expect(isUncounted && !request.provisional).toBeFalsy();
      }
      for (const row of [some[0].offset, ROW_COUNT - 1])
        expect(await source.position({ view, row })).toBe(await memory.position({ view, row }));
      source.close();
    }),
    { seed, numRuns: 80, endOnFailure: true },
  );
});

test("a first page says that it is uncounted, until a page of no rows has counted", async () => {
  const source = await freshSource();
  const view: View = { ...WHOLE_VIEW, filters: [{ field: 0, operator: "ge", value: "3" }] };
  const first = { view, offset: 0, limit: 1, fields: [], provisional: true };
  const rows = [{ row: 3, cells: [] }];
  expect(await source.page(first)).toEqual({ rows, total: FIRST_MATCHES, isUncounted: true });
  expect(await source.page({ view, offset: 0, limit: 0 })).toEqual({ rows: [], total: 5000 });
  expect(await source.page(first)).toEqual({ rows, total: 5000 });
});

test("matches are found and counted on both sides of row 16,777,216", async () => {
  const [database, folder, rows] = [await testDatabase(), folderWith(), 2 ** 24 + 1000];
  const query = `SELECT range AS n, range >= ${2 ** 24 - 300} AS c0 FROM range(${rows})`;
  await database.all(`COPY (${query}) TO ${sqlPath(join(folder, partName(0)))}`);
  const fields: Field[] = [{ name: "late", type: "Boolean" }];
  const source = new StoreSource(
    database,
    { folder, fields, parts: [{ rows, bytes: 0, sha256: "" }] },
    "UTC",
  );
  const view: View = { ...WHOLE_VIEW, filters: [{ field: 0, operator: "eq", value: "true" }] };
  const page = await source.page({ view, offset: 299, limit: 2, fields: [] });
  expect([page.total, ...page.rows.map(({ row }) => row)]).toEqual([1300, 2 ** 24 - 1, 2 ** 24]);
});

test("a set of rows slices, ranks and intersects like a sorted list", () => {
  const lists = fc.uniqueArray(fc.nat(69)).map((rows) => rows.toSorted((a, b) => a - b));
  fc.assert(
    fc.property(lists, lists, fc.nat(12), fc.nat(69), (rows, others, offset, row) => {
      const set = RowSet.of(rows, 70);
      expect(set.slice(offset, 3)).toEqual(rows.slice(offset, offset + 3));
      expect(set.countBefore(row)).toBe(rows.filter((other) => other < row).length);
      const common = rows.filter((one) => others.includes(one));
      expect(set.and(RowSet.of(others, 70))).toEqual(RowSet.of(common, 70));
    }),
    { seed },
  );
});
