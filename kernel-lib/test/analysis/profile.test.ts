import fc from "fast-check";
import { binEdges } from "../../src/protocol/bin-edges";
import { ProfilingService } from "../../src/analysis/profile/profiling-service";
import { Geometry } from "../../src/geometry/geometry";
import { geometryTraits } from "../../src/protocol/geometry-traits";
import type { FieldProfile, Figure } from "../../src/protocol/profile";
import type { LayerInfo } from "../../src/protocol/result";
import { applyView, isSearchable } from "../../src/protocol/row-filter";
import { WHOLE_VIEW } from "../../src/protocol/view";
import { BigDecimal } from "../../src/values/big-decimal";
import type { Field, ValueType } from "../../src/values/field";
import { compareKeys, type SortKey, sortKey } from "../../src/values/sort-key";
import { Timestamp } from "../../src/values/timestamp";
import { type Row, Unconverted, type Value } from "../../src/values/value";
import { folderWith } from "../support/pipelines";
import { infoOf, storeWith, TIME_ZONE } from "../support/stores";
import { tables } from "../support/values";

const service = new ProfilingService();
const context = { signal: new AbortController().signal, emit() {} };
const workFolder = folderWith();
let layerCount = 0;

async function paramsOf(fields: Field[], rows: Row[], more: Partial<LayerInfo> = {}) {
  const geometryFields = fields.flatMap(({ type, name }, position) =>
    type === "Geometry" || name === "geom" ? [position] : [],
  );
  const info = infoOf(fields, rows.length, { id: `sample-${layerCount++}`, geometryFields, ...more });
  return { layer: { info, store: (await storeWith(fields, rows)).store }, workFolder };
}

async function profileOf(type: ValueType, values: Value[], more?: Partial<LayerInfo>) {
  const params = await paramsOf(
    [{ name: "value", type }],
    values.map((value) => [value]),
    more,
  );
  return service.profileField({ ...params, field: 0 }, context);
}

const counts = (figures: Figure[]) => figures.map(({ label, count }) => [label, count]);

function figuresOf({
  nulls,
  nonNulls,
  oddities,
  min,
  max,
  minLength,
  maxLength,
  top,
  histogram,
  geometry,
}: FieldProfile) {
  const all = [nulls, nonNulls, ...oddities, min, max, minLength, maxLength, ...top, ...histogram];
  return [...all, ...Object.values(geometry ?? {}).flat()].filter(
    (figure): figure is Figure => figure !== undefined,
  );
}

test("every figure of any table is the number of rows that its filters give", async () => {
  await fc.assert(
    fc.asyncProperty(tables(30), async ({ fields, rows }) => {
      const params = await paramsOf(fields, rows);
      for (const profile of (await service.profileLayer({ ...params, secrets: [] }, context)).fields) {
        const { field, nulls, nonNulls, histogram } = profile;
        expect(nulls.count + nonNulls.count).toBe(rows.length);
        const ordered = rows.filter(({ [field]: value }) =>
          typeof value === "number"
            ? Number.isFinite(value)
            : value !== null && !(value instanceof Unconverted),
        );
        if (histogram.length > 0)
          expect(histogram.reduce((sum, { count }) => sum + count, 0)).toBe(ordered.length);
        expect(histogram.length).toBeLessThanOrEqual(21);
        for (const figure of figuresOf(profile)) {
          const view = { ...WHOLE_VIEW, filters: figure.filters!.map((filter) => ({ ...filter, field })) };
          expect([figure, applyView(view, rows, fields, TIME_ZONE, geometryTraits).length]).toEqual([
            figure,
            figure.count,
          ]);
        }
      }
    }),
    { seed: Number(process.env.SEED ?? 8), numRuns: 12, endOnFailure: true },
  );
});

test("the extremes and the commonest values are those of the rows, also in a wide layer", async () => {
  await fc.assert(
    fc.asyncProperty(tables(30), async (table) => {
      const picks = Array.from({ length: 55 }, (_, place) => place % table.fields.length);
      const fields = picks.map((pick, place) => ({ ...table.fields[pick], name: `f${place}` }));
      const rows = table.rows.map((row) => picks.map((pick) => row[pick]));
      const params = await paramsOf(fields, rows, { emptyDiffersFromNull: true, geometryFields: [] });
      for (const profile of (await service.profileLayer({ ...params, secrets: [] }, context)).fields) {
        const { field, distinct, min, max, top } = profile;
        if (field >= 55 - table.fields.length)
          expect(profile).toEqual(await service.profileField({ ...params, field }, context));
        if (!isSearchable(fields[field].type)) continue;
        const keys = rows.map((row) => sortKey(row[field]));
        const rowsLike = (key: SortKey) =>
          [...keys.keys()].filter((row) => keys[row] !== null && compareKeys(keys[row], key) === 0);
        const tallies = [...new Set(keys)]
          .filter((key) => key !== null)
          .sort(compareKeys)
          .map((key) => ({ row: rowsLike(key)[0], count: rowsLike(key).length }));
        const commonest = tallies.toSorted((a, b) => b.count - a.count);
        expect({ distinct, min, max, top }).toMatchObject({
          distinct: tallies.length,
          min: tallies.at(0),
          max: tallies.at(-1),
          top: commonest.filter(({ count }) => count > 1 || tallies.length <= 10).slice(0, 10),
        });
      }
    }),
    { seed: Number(process.env.SEED ?? 8), numRuns: 3, endOnFailure: true },
  );
});

test("times that differ by a nanosecond have their own extremes", async () => {
  const times = [1n, 0n, 2n].map((nanos) => new Timestamp(1_700_000_000_000_000_000n + nanos));
  const { min, max, top } = await profileOf("Timestamp", times);
  expect([min?.row, max?.row, top.map(({ row }) => row)]).toEqual([1, 2, [1, 0, 2]]);
});

test("text: nulls and lengths as Hop counts them, and a minimum that nulls do not reset", async () => {
  const values = ["Aarau", null, "Zug", "", "Zug", "😀😀😀"];
  const profile = await profileOf("String", values);
  expect(profile).toMatchObject({
    nulls: { count: 2 },
    nonNulls: { count: 4 },
    oddities: [{ label: "empty text", count: 1 }],
    distinct: 3,
    min: { label: "Aarau" },
    minLength: { length: 3, count: 2 },
    maxLength: { length: 6, count: 1 },
  });
  expect(counts(profile.top)[0]).toEqual(["Zug", 2]);
  expect(await profileOf("String", values, { emptyDiffersFromNull: true })).toMatchObject({
    nulls: { count: 1 },
    min: { label: "" },
    minLength: { length: 0 },
  });
});

test("a time in the hour that the clocks had twice leads to its own rows", async () => {
  const times = ["2024-10-27T00:30:00Z", "2024-10-27T01:30:00Z"].map((text) => new Date(text));
  const { min, max } = await profileOf("Date", times);
  const fields: Field[] = [{ name: "value", type: "Date" }];
  const rowsOf = ({ filters = [] }: Figure) =>
    applyView(
      { ...WHOLE_VIEW, filters: filters.map((filter) => ({ ...filter, field: 0 })) },
      times.map((time) => [time]),
      fields,
      TIME_ZONE,
    );
  expect([rowsOf(min!), rowsOf(max!)]).toEqual([[0], [1]]);
});

test("ranges begin at round numbers and on the zone's calendar", () => {
  const edges = (min: Value, max: Value, type: ValueType) =>
    binEdges(min, max, type, TIME_ZONE).map(({ label }) => label);
  expect(edges(0.07, 0.31, "Number")).toEqual(
    Array.from({ length: 12 }, (_, step) => String((8 + 2 * step) / 100)),
  );
  expect(edges(9007199254740992n, 9007199254740994n, "Integer")).toEqual([
    "9007199254740993",
    "9007199254740994",
  ]);
  expect(edges(BigDecimal.parse("-150"), BigDecimal.parse("900"), "BigNumber").slice(0, 3)).toEqual([
    "-100",
    "0",
    "100",
  ]);
  expect(edges(new Date("2023-12-31T23:30Z"), new Date("2024-06-01T00:00Z"), "Date")).toEqual(
    [2, 3, 4, 5, 6].map((month) => `2024-0${month}-01`),
  );
  expect(edges(5n, 5n, "Integer")).toEqual([]);
});

test("geometry: types, systems with their extents, and faults by reason", async () => {
  const square = "POLYGON ((0 0, 2 0, 2 2, 0 2, 0 0))";
  const values = [
    new Geometry(square, 2056),
    new Geometry("SRID=2056;POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))"),
    new Geometry("SRID=4326;MULTIPOLYGON (((7 47, 8 47, 8 48, 7 47)))"),
    new Geometry("POLYGON EMPTY"),
    new Geometry("POLYGON ((0 0, 1 0, 1 1, 0 1))"),
    new Geometry("POLYGON ((5 5, 6 5, 6 6, 5 6))"),
    new Geometry("canary"),
    null,
  ];
  const params = await paramsOf(
    [{ name: "shape", type: "Geometry" }],
    values.map((value) => [value]),
  );
  const { geometry, nulls, distinct } = await service.profileField({ ...params, field: 0 }, context);
  expect([nulls.count, distinct]).toEqual([1, 7]);
  expect(counts(geometry!.types)).toEqual([
    ["Polygon", 3],
    ["MultiPolygon", 1],
  ]);
  expect(geometry!.srids).toMatchObject([
    { label: "SRID 2056", count: 2, extent: [0, 0, 4, 4] },
    { label: "SRID 4326", count: 1, extent: [7, 47, 8, 48] },
    { label: "no SRID", count: 1, extent: null },
  ]);
  expect(counts(geometry!.states)).toEqual([
    ["valid", 2],
    ["invalid", 1],
    ["empty", 1],
    ["malformed", 3],
  ]);
  expect(counts(geometry!.reasons)).toEqual([
    ["malformed: the ring is not closed", 2],
    ["invalid: Self-intersection", 1],
    ["malformed: expected a geometry type such as POINT or POLYGON", 1],
  ]);
  const view = { ...WHOLE_VIEW, filters: [{ field: 0, ...geometry!.reasons[0].filters![0] }] };
  const page = await service.ask(
    { ...params, method: "page", request: { view, offset: 0, limit: 9 } },
    context,
  );
  expect(page).toMatchObject({ total: 2, rows: [{ row: 4 }, { row: 5 }] });
});
