import fc from "fast-check";
import { crsDefinition } from "../../src/geometry/crs-registry";
import type { Extent } from "../../src/geometry/shape";
import { criteriaOf } from "../../src/protocol/criteria";
import { MemorySource } from "../../src/protocol/memory-source";
import { isSearchable } from "../../src/protocol/row-filter";
import { FILTER_OPERATORS, type Filter, type View, WHOLE_VIEW } from "../../src/protocol/view";
import { valueText } from "../../src/values/cell-text";
import type { Field } from "../../src/values/field";
import { type Row, Unconverted } from "../../src/values/value";
import { encodeRow } from "../../src/values/wire";
import { allRows, infoOf, storeWith, TIME_ZONE } from "../support/stores";
import { tables } from "../support/values";

async function bothSources(fields: Field[], rows: Row[], partBytes?: number) {
  const crs = { 2056: crsDefinition(2056)!, 4326: crsDefinition(4326)! };
  const memory = new MemorySource({ info: infoOf(fields, rows.length), rows: rows.map(encodeRow), crs });
  return { memory, store: (await storeWith(fields, rows, { partBytes })).source };
}

/** Views that take their values from the rows, so that they match some. */
function views(fields: Field[], rows: Row[]): fc.Arbitrary<View> {
  const field = fc.nat(fields.length - 1);
  const textIn = (position: number) => {
    const values = rows
      .map((row) => row[position])
      .filter((value) => value !== null && !(value instanceof Unconverted));
    return values.length > 0 && isSearchable(fields[position].type)
      ? fc.constantFrom(...values).map((value) => valueText(value, TIME_ZONE)!.toWellFormed())
      : fc.constant(undefined);
  };
  const piece = (text: string, start: number, length: number) =>
    [...text]
      .slice(start % (text.length || 1))
      .slice(0, length)
      .join("");
  const filter = field.chain((position) =>
    fc
      .tuple(textIn(position), fc.constantFrom(...FILTER_OPERATORS), fc.boolean(), fc.nat(30))
      .map(([text, operator, matchCase, start]): Filter => {
        if (operator === "is") {
          const traits = [
            "null or empty",
            "filled",
            "unconverted",
            `length ${text?.length ?? 0}`,
            "malformed",
            "XYM",
            "empty",
          ];
          return { field: position, operator, value: traits[start % traits.length] };
        }
        if (text === undefined) return { field: position, operator: matchCase ? "isNull" : "notNull" };
        return {
          field: position,
          operator,
          matchCase,
          value: operator === "contains" ? piece(text, start, 12) : text,
        };
      }),
  );
  return fc.record({
    sort: fc.array(fc.record({ field, descending: fc.boolean() }), { maxLength: 3 }),
    filters: fc.array(filter, { maxLength: 2 }),
    rows: fc.option(fc.array(fc.nat(45), { maxLength: 30, size: "max" }), { nil: undefined, freq: 2 }),
    search: fc.oneof(
      fc.constant(""),
      fc.tuple(field.chain(textIn), fc.nat(30)).map(([text = "", start]) => piece(text, start, 8)),
    ),
  });
}

test("the store and the snapshot give the same rows for any view", async () => {
  const cases = tables(40).chain((table) =>
    fc.tuple(fc.constant(table), fc.array(views(table.fields, table.rows), { minLength: 6, maxLength: 6 })),
  );
  await fc.assert(
    fc.asyncProperty(cases, async ([{ fields, rows }, someViews]) => {
      const { memory, store } = await bothSources(fields, rows, 12_000);
      for (const view of someViews) {
        const expected = await memory.page({ view, offset: 0, limit: 100 });
        expect(await store.page({ view, offset: 0, limit: 100 })).toEqual(expected);
        const limited = await allRows(
          (await store.select(criteriaOf(view), { offset: 1, limit: 5 })).batches,
        );
        expect(limited.map(encodeRow)).toEqual(
          expected.rows.slice(1, 6).map(({ row }) => encodeRow(rows[row])),
        );
        const some = { view, offset: 0, limit: 9, fields: view.sort.map(({ field }) => field) };
        expect(await store.page(some)).toEqual(await memory.page(some));
        expect(await store.position({ view, row: 1 })).toBe(await memory.position({ view, row: 1 }));
        const streamed = await allRows((await store.select(criteriaOf(view), {})).batches);
        expect(streamed.map(encodeRow)).toEqual(expected.rows.map(({ row }) => encodeRow(rows[row])));
      }
      for (const field of fields.keys()) {
        const request = { view: field % 3 ? WHOLE_VIEW : someViews[0], field };
        expect(await store.legend(request)).toEqual(await memory.legend(request));
      }
      store.close();
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: 40, endOnFailure: true },
  );
});

describe.each(["memory", "store"] as const)("the %s source", (kind) => {
  const open = async (fields: Field[], rows: Row[]) => (await bothSources(fields, rows))[kind];
  const shown = async (fields: Field[], rows: Row[], view: Partial<View>) =>
    (await (await open(fields, rows)).page({ view: { ...WHOLE_VIEW, ...view }, offset: 0, limit: 100 })).rows;
  const ID: Field[] = [{ name: "id", type: "Integer" }];

  test("sorts by type, with nulls last both ways and ties in capture order", async () => {
    const rows = [[10n], [null], [2n], [10n], [9007199254740993n], [9007199254740992n]];
    const order = async (descending: boolean) =>
      (await shown(ID, rows, { sort: [{ field: 0, descending }] })).map(({ row }) => row);
    expect(await order(false)).toEqual([2, 0, 3, 5, 4, 1]);
    expect(await order(true)).toEqual([4, 5, 0, 3, 2, 1]);
  });

  test("filters a 64-bit integer exactly, and names a value that does not fit", async () => {
    const rows = [[9007199254740992n], [9007199254740993n]];
    const equals = (value: string) => shown(ID, rows, { filters: [{ field: 0, operator: "eq", value }] });
    expect(await equals("9007199254740993")).toEqual([{ row: 1, cells: ["9007199254740993"] }]);
    await expect(equals("1.5")).rejects.toThrow('"1.5" does not fit the Integer field "id"');
  });

  test("shows and finds dates as Hop read them, however old", async () => {
    const instants = [
      "2024-03-30T23:00:00Z",
      "1890-04-30T23:00:00Z",
      "0000-12-29T23:00:00Z",
      "1500-03-09T23:00:00Z",
    ];
    const rows = instants.map((instant) => [new Date(instant)]);
    for (const [row, day] of ["2024-03-31", "1890-05-01", "0001-01-01", "1500-02-29"].entries()) {
      const expected = [{ row, cells: [`${day} 00:00:00`] }];
      expect(await shown([{ name: "day", type: "Date" }], rows, { search: day })).toEqual(expected);
      expect(
        await shown([{ name: "day", type: "Date" }], rows, {
          filters: [{ field: 0, operator: "eq", value: day }],
        }),
      ).toEqual(expected);
    }
  });

  test("pages to the last 37 of 2,037 rows", async () => {
    const source = await open(
      ID,
      Array.from({ length: 2037 }, (_, id) => [BigInt(id)]),
    );
    const view = { ...WHOLE_VIEW, sort: [{ field: 0, descending: true }] };
    const { total, rows } = await source.page({ view, offset: 2000, limit: 1000 });
    expect([total, rows.length, rows[0].row, rows[36].row]).toEqual([2037, 37, 36, 0]);
    expect((await source.page({ view: WHOLE_VIEW, offset: 3000, limit: 10 })).rows).toEqual([]);
  });

  test("shortens a long value in a page, and gives it whole as a row", async () => {
    const source = await open([{ name: "wkt", type: "String" }], [["x".repeat(20_000)]]);
    expect((await source.page({ view: WHOLE_VIEW, offset: 0, limit: 1 })).rows[0].cells[0]).toHaveLength(180);
    expect((await source.rows({ rows: [0] }))[0][0]).toHaveLength(20_000);
  });

  const GEOMETRY: Field[] = [{ name: "geometry", type: "String" }];

  test("places each row by its own SRID, and counts what it cannot draw", async () => {
    const texts = [
      "SRID=2056;POINT(2600000 1200000)",
      "SRID=4326;POINT(7.53 47.21)",
      "POINT(1 2)",
      null,
      "POINT EMPTY",
      "nonsense",
    ];
    const summary = await (
      await open(
        GEOMETRY,
        texts.map((text) => [text]),
      )
    ).geometry({ field: 0 });
    expect(summary).toMatchObject({
      georeferenced: true,
      srids: [0, 2056, 4326],
      counts: { drawn: 2, null: 1, empty: 1, malformed: 1, unplaced: 1 },
    });
    expect(summary.extent!.map((metres) => Math.round(metres / 100))).toEqual([8281, 59341, 8382, 59764]);
  });

  test("picks exactly, the smallest first, and within the view", async () => {
    const texts = [
      "POLYGON((0 0,9 0,9 9,0 9,0 0))",
      "POLYGON((0 0,9 0,0 9,0 0))",
      "POINT(8 8)",
      "LINESTRING(7 7,9 9)",
    ];
    const source = await open(
      GEOMETRY,
      texts.map((text) => [text]),
    );
    const request = { view: WHOLE_VIEW, field: 0, extent: [7.9, 7.9, 8.1, 8.1] as Extent };
    expect(await source.pick(request)).toEqual([2, 3, 0]);
    expect(await source.pick({ ...request, view: { ...WHOLE_VIEW, search: "polygon" } })).toEqual([0]);
  });

  test("keeps to the rows in sight and to those selected, with the rest of the view", async () => {
    const texts = ["POINT(8 8)", "POLYGON((0 0,9 0,0 9,0 0))", null, "LINESTRING(0 8,20 8)", "POINT(7 7)"];
    const source = await open(
      GEOMETRY,
      texts.map((text) => [text]),
    );
    const within = { field: 0, extent: [7, 7, 9, 9] as Extent };
    const rowsOf = async (view: Partial<View>) =>
      (await source.page({ view: { ...WHOLE_VIEW, ...view }, offset: 0, limit: 9 })).rows.map(
        ({ row }) => row,
      );
    expect(await rowsOf({ within })).toEqual([0, 3, 4]);
    expect(await rowsOf({ within, sort: [{ field: 0, descending: false }] })).toEqual([3, 4, 0]);
    expect(await rowsOf({ within, rows: [4, 1, 3], search: "point" })).toEqual([4]);
    expect(await rowsOf({ rows: [] })).toEqual([]);
    expect(await source.position({ view: { ...WHOLE_VIEW, within }, row: 4 })).toBe(2);
    expect(await source.box({ view: WHOLE_VIEW, ...within, limit: 2 })).toEqual({ rows: [0, 3], total: 3 });
  });

  test("makes a legend of ranges from many numbers, and of the commonest from text", async () => {
    const rows = Array.from({ length: 1000 }, (_, id): Row => [
      BigInt(id + 3),
      id < 20 ? `rare ${id}` : "common",
    ]);
    const source = await open([...ID, { name: "kind", type: "String" }], [...rows, [null, null]]);
    const legend = async (field: number) =>
      (await source.legend({ view: WHOLE_VIEW, field })).map(({ label, count }) => `${label}: ${count}`);
    expect(await legend(0)).toEqual([
      "< 200: 197",
      "200 to < 400: 200",
      "400 to < 600: 200",
      "600 to < 800: 200",
      "≥ 800: 203",
      "null: 1",
    ]);
    const kinds = await legend(1);
    expect([kinds[0], ...kinds.slice(10)]).toEqual(["common: 980", "other: 11", "null: 1"]);
  });

  test("shows both sides of the antimeridian in one narrow scene", async () => {
    const square = (x: number) => [`SRID=4326;POLYGON((${x} 0,${x + 1} 0,${x + 1} 1,${x} 1,${x} 0))`];
    const source = await open(GEOMETRY, [square(179), square(-180)]);
    const extent = (await source.geometry({ field: 0 })).extent!;
    expect(extent[2] - extent[0]).toBeLessThan(250_000);
    const inner: Extent = [extent[0] + 1000, extent[1], extent[2] - 1000, extent[3]];
    const { shapes } = await source.scene({
      view: WHOLE_VIEW,
      field: 0,
      extent: inner,
      width: 100,
      height: 50,
    });
    expect(shapes.map(({ row }) => row)).toEqual([0, 1]);
  });
});

test("a cancelled query rejects, and the next one is answered", async () => {
  const { source, database } = await storeWith([{ name: "id", type: "Integer" }], [[2n], [1n]]);
  const endless = database.all(
    "SELECT count(*) FROM range(1e15::BIGINT) WHERE hash(range) = 0",
    AbortSignal.timeout(20),
  );
  await expect(endless).rejects.toMatchObject({ name: "TimeoutError" });
  const request = { view: { ...WHOLE_VIEW, sort: [{ field: 0, descending: false }] }, offset: 0, limit: 5 };
  const controller = new AbortController();
  const [cancelled, kept] = [source.page(request, controller.signal), source.page(request)];
  controller.abort(new Error("superseded"));
  await expect(cancelled).rejects.toThrow("superseded");
  expect((await kept).rows.map(({ row }) => row)).toEqual([1, 0]);
});
