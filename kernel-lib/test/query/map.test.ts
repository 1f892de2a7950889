import fc from "fast-check";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { crsDefinition } from "../../src/geometry/crs-registry";
import { Geometry } from "../../src/geometry/geometry";
import { WORLD_EDGE } from "../../src/geometry/projection";
import { readGeometry } from "../../src/geometry/read";
import type { Extent } from "../../src/geometry/shape";
import { toWkb } from "../../src/geometry/write";
import { criteriaOf } from "../../src/protocol/criteria";
import { MemorySource } from "../../src/protocol/memory-source";
import { type Scene, SCENE_STEPS } from "../../src/protocol/requests";
import { WHOLE_VIEW } from "../../src/protocol/view";
import { StoreSource } from "../../src/query/store-source";
import { Database } from "../../src/system/duckdb";
import type { Field } from "../../src/values/field";
import { type Row, Unconverted } from "../../src/values/value";
import { encodeRow } from "../../src/values/wire";
import { folderWith } from "../support/pipelines";
import { allRows, infoOf, storeWith } from "../support/stores";

const TEXT: Field[] = [{ name: "geometry", type: "String" }];
const SQUARE = { view: WHOLE_VIEW, field: 0, extent: [0, 0, 100, 100] as Extent, width: 100, height: 100 };

async function sourceOf(texts: string[], partBytes?: number) {
  return (
    await storeWith(
      TEXT,
      texts.map((text) => [text]),
      { partBytes },
    )
  ).source;
}

/** Reads a scene's coverage at a cell, counted from the top left. */
function cellsOf({ coverage }: Scene) {
  const [cells, classes] = [coverage!.cells, coverage!.classes].map(
    (plane) => plane && inflateSync(Buffer.from(plane, "base64")),
  );
  return (x: number, y: number) => {
    const cell = y * coverage!.columns + x;
    return {
      ink: Number(cells![cell]) >> 4,
      dots: Number(cells![cell]) & 15,
      ...(classes && { class: classes[cell] }),
    };
  };
}

/** Two points in each unit square of the lower half. */
const CROWD = Array.from(
  { length: 10_000 },
  (_, index) => `POINT(${(index % 100) + 0.5} ${Math.floor(index / 100) / 2 + 0.25})`,
);

const PLACES = [
  { srid: 0, x: 0, y: 0, unit: 1 },
  { srid: 2056, x: 2_600_000, y: 1_200_000, unit: 300 },
  { srid: 4326, x: 7.44, y: 46.95, unit: 0.003 },
  { srid: 4326, x: 170, y: -20, unit: 1 },
];

function geometries({ srid, x, y, unit }: (typeof PLACES)[number]) {
  return fc
    .tuple(fc.nat(11), fc.nat(20), fc.nat(20), fc.integer({ min: 1, max: 9 }))
    .map(([kind, u, v, size]) => {
      const at = (du: number, dv: number) => `${x + (u + du * size) * unit} ${y + (v + dv * size) * unit}`;
      const ring = (low: number, high: number) =>
        `(${at(low, low)},${at(high, low)},${at(low, high)},${at(low, low)})`;
      const text = [
        `POINT(${at(0, 0)})`,
        `MULTIPOINT((${at(0, 0)}),(${at(1, 1)}))`,
        `LINESTRING(${at(0, 1)},${at(1, 0)},${at(2, 2)})`,
        `POLYGON(${ring(0, 2)},${ring(0.25, 1)})`,
        `MULTIPOLYGON((${ring(0, 1)}),(${ring(1, 2)}))`,
        `CIRCULARSTRING(${at(0, 0)},${at(1, 1)},${at(2, 0)})`,
        `geometrycollection(point(${at(0, 0)}),polygon(${ring(1, 2)}))`,
        "POINT EMPTY",
        `POLYGON((${at(0, 0)},${at(1, 0)},${at(0, 1)}))`,
        "POINT(1e9 1e9)",
      ][kind];
      return text ? `SRID=${srid};${text}` : kind === 10 ? null : "";
    });
}

test("the store and the snapshot put the same on the map", async () => {
  const layers = fc.constantFrom([0], [1], [1, 2], [3], [0, 2]).chain((places) =>
    fc.array(fc.oneof(...places.map((place) => geometries(PLACES[place]))), {
      minLength: 80,
      maxLength: 80,
    }),
  );
  const corner = fc.tuple(fc.nat(16), fc.nat(16), fc.integer({ min: 1, max: 12 }));
  const fields: Field[] = [
    ...TEXT,
    { name: "typed", type: "Geometry" },
    { name: "wkb", type: "Binary" },
    { name: "id", type: "Integer" },
  ];
  const crs = { 2056: crsDefinition(2056)!, 4326: crsDefinition(4326)! };
  await fc.assert(
    fc.asyncProperty(layers, fc.array(corner, { minLength: 3, maxLength: 3 }), async (texts, corners) => {
      const rows = texts.map((text, id): Row => {
        const reading = text ? readGeometry(text) : null;
        const wkb = reading && "shape" in reading ? toWkb(reading.shape, { withSrid: true }) : null;
        const typed =
          id === 0
            ? new Unconverted("?", "no geometry")
            : text === null
              ? null
              : new Geometry((id % 2 && wkb) || text);
        return [text, typed, wkb, BigInt(id % 4)];
      });
      const memory = new MemorySource({ info: infoOf(fields, rows.length), rows: rows.map(encodeRow), crs });
      const { source: store } = await storeWith(fields, rows, { partBytes: 12_000 });
      const colourBy = { field: 3, classes: await memory.legend({ view: WHOLE_VIEW, field: 3 }) };
      for (const [field, [u, v, size]] of corners.entries()) {
        const near = (extent: Extent | null) =>
          extent?.map((edge) => expect.closeTo(edge, 1 - 2 * Number(Math.abs(edge) > 1e7))) ?? null;
        const summary = await memory.geometry({ field });
        expect(await store.geometry({ field })).toEqual({ ...summary, extent: near(summary.extent) });
        const [west, south, east, north] = summary.georeferenced ? summary.extent! : [0, 0, 20, 20];
        const [stepX, stepY] = [(east - west) / 20, (north - south) / 20];
        const extent: Extent = [
          west + u * stepX,
          south + v * stepY,
          west + (u + size) * stepX,
          south + (v + size) * stepY,
        ];
        const view = {
          ...WHOLE_VIEW,
          filters: field > 0 ? [{ field: 3, operator: "ne" as const, value: "1" }] : [],
        };
        const request = { view, field, extent, limit: 100, width: 301, height: 203, colourBy };
        const touching = await memory.box(request);
        expect(await store.box(request)).toEqual(touching);
        expect((await store.pick(request)).toSorted((a, b) => a - b)).toEqual(touching.rows);
        const within = { ...view, within: { field, extent } };
        const streamed = await allRows((await store.select(criteriaOf(within), {})).batches);
        expect(streamed.map(encodeRow)).toEqual(touching.rows.map((row) => encodeRow(rows[row])));
        const drawn = ({ shapes }: Scene) =>
          shapes.filter(({ row }) => touching.rows.includes(row)).map((shape) => [shape.row, shape.class]);
        expect(drawn(await store.scene(request))).toEqual(touching.rows.map((row) => [row, row % 4]));
        expect(drawn(await memory.scene(request))).toEqual(touching.rows.map((row) => [row, row % 4]));
        const some = { field, view: { ...view, rows: touching.rows.slice(0, 3) } };
        const expected = await memory.extent(some);
        expect(await store.extent(some)).toEqual(expected?.map((edge) => expect.closeTo(edge, -1)) ?? null);
      }
      store.close();
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 12), endOnFailure: true },
  );
});

test("a crowded scene has every feature, and long lines and large polygons keep their shapes", async () => {
  const ring = "POLYGON((10 60,40 60,40 90,10 90,10 60),(20 70,30 70,30 80,20 80,20 70))";
  const source = await sourceOf([...CROWD, "LINESTRING(-900 95.5,900 95.5)", ring]);
  const at = cellsOf(await source.scene(SQUARE));
  const lowerHalf = Array.from(
    { length: 5000 },
    (_, cell) => at(cell % 100, 50 + Math.floor(cell / 100)).dots,
  );
  expect(new Set(lowerHalf)).toEqual(new Set([2]));
  expect([at(0, 4), at(99, 4), at(50, 3), at(50, 5)].map(({ ink }) => ink)).toEqual([15, 15, 0, 0]);
  expect([at(15, 25), at(25, 25), at(50, 25)].map(({ ink }) => ink)).toEqual([3, 0, 0]);
  expect((await source.scene({ ...SQUARE, pixelRatio: 2 })).coverage).toMatchObject({
    columns: 200,
    rows: 200,
  });

  const close = await source.scene({ ...SQUARE, extent: [50, 0, 52, 1] });
  expect([close.shapes.map(({ row }) => row), close.coverage]).toEqual([[50, 51, 150, 151], undefined]);
  expect(close.shapes[0].points).toEqual([25 * SCENE_STEPS, 75 * SCENE_STEPS]);
});

test("coverage follows the filter, and has the classes of its features", async () => {
  const rows = CROWD.map((text, row): Row => [text, BigInt(row % 100)]);
  const { source } = await storeWith([...TEXT, { name: "column", type: "Integer" }], rows);
  const view = { ...WHOLE_VIEW, filters: [{ field: 1, operator: "ge" as const, value: "10" }] };
  const colourBy = {
    field: 1,
    classes: [
      { kind: "range" as const, from: "50" },
      { kind: "value" as const, key: "20" },
    ],
  };
  const at = cellsOf(await source.scene({ ...SQUARE, view, colourBy }));
  expect([9, 10, 20, 50].map((x) => [at(x, 70).dots, at(x, 70).class])).toEqual([
    [0, 0],
    [2, 2],
    [2, 1],
    [2, 0],
  ]);
});

test("a polygon of very many vertices costs the screen, at any zoom", async () => {
  const corner = (i: number) =>
    [Math.cos, Math.sin].map((f) => (50 + 40 * f((Math.PI * (i % 200_000)) / 100_000)).toFixed(6)).join(" ");
  const source = await sourceOf([
    `POLYGON((${Array.from({ length: 200_001 }, (_, i) => corner(i)).join()}))`,
  ]);
  const ringIn = async (extent: Extent) =>
    (await source.scene({ ...SQUARE, extent })).shapes[0].polygons![0][0];
  expect((await ringIn([0, 0, 100, 100])).length / 2).toBeLessThan(600);
  const edge = await ringIn([89.99, 49.99, 90.01, 50.01]);
  expect(edge.length / 2).toBeLessThan(50);
  expect(Math.max(...edge.filter((_, i) => i % 2 === 0))).toBe(50 * SCENE_STEPS);
  expect(Math.min(...edge)).toBeGreaterThan(-50 * SCENE_STEPS);
});

test("a shape across the antimeridian is drawn from either side", async () => {
  const source = await sourceOf(["SRID=4326;LINESTRING(179 0,-179 0)"]);
  for (const edge of [WORLD_EDGE, -WORLD_EDGE]) {
    const { shapes } = await source.scene({ ...SQUARE, extent: [edge - 222_639, -1e5, edge + 222_639, 1e5] });
    expect(shapes[0].lines!.flat().map((steps) => steps / SCENE_STEPS)).toEqual([
      25, 50, 50, 50, 50, 50, 75, 50,
    ]);
  }
});

test("a provisional map comes from the first part, says so, and ends as the final one", async () => {
  const source = await sourceOf(CROWD, 100_000);
  const [summary, first, picked] = await Promise.all([
    source.geometry({ field: 0, provisional: true }),
    source.scene({ ...SQUARE, after: 0 }),
    source.pick({ ...SQUARE, extent: [0, 0, 1, 50], provisional: true }),
  ]);
  expect(summary.progress).toBe(source.reader.parts[0].rows / CROWD.length);
  expect([first.progress, first.shapes.length]).toEqual([summary.progress, summary.counts.drawn]);
  expect(picked).toEqual(first.shapes.map(({ row }) => row).filter((row) => row % 100 === 0));
  let scene = first;
  while (scene.progress !== undefined) scene = await source.scene({ ...SQUARE, after: scene.progress });
  expect(scene).toEqual(await (await sourceOf(CROWD)).scene(SQUARE));
});

test("closing a layer removes its index, also one that is being built", async () => {
  const { source, database } = await storeWith(
    TEXT,
    CROWD.map((text) => [text]),
    { partBytes: 100_000 },
  );
  const final = source.geometry({ field: 0 });
  await source.geometry({ field: 0, provisional: true });
  const files = () => readdirSync(join(database.workFolder, "maps")).length;
  const before = files();
  source.close();
  await expect(final).rejects.toThrow("The layer was closed.");
  expect(files()).toBe(before - 1);
});

test("a cache keeps its index for the next process, which builds a damaged or unfitting one anew", async () => {
  const root = folderWith();
  const folder = join(root, "caches", "cache-0123456789abcdef");
  mkdirSync(folder, { recursive: true });
  const { store } = await storeWith(
    TEXT,
    CROWD.map((text) => [text]),
    { partBytes: 100_000, folder },
  );
  const database = await Database.open({ workFolder: join(root, "work", "owner"), memoryMiB: 64 });
  const look = async (assumedSrid?: number) => {
    const source = new StoreSource(database, store, "UTC", assumedSrid);
    const { progress } = await source.geometry({ field: 0, provisional: true });
    const scene = await source.scene(SQUARE);
    await source.page({
      view: { ...WHOLE_VIEW, search: "1", sort: [{ field: 0, descending: true }] },
      offset: 0,
      limit: 1,
    });
    source.close();
    return { wasBuilt: progress !== undefined, scene };
  };
  const { scene } = await look();
  const path = join(folder, "map-0.index");
  expect(statSync(path).mode & 0o077).toBe(0);
  expect(await look()).toEqual({ wasBuilt: false, scene });
  const whole = readFileSync(path);
  for (const damaged of [whole.with(6, whole[6] ^ 1), whole.subarray(0, 20_000), ""]) {
    writeFileSync(path, damaged);
    expect(await look()).toEqual({ wasBuilt: true, scene });
  }
  expect((await look(2056)).wasBuilt).toBe(true);
  await new Promise((done) => setTimeout(done, 200));
  expect([
    await database.all("FROM duckdb_tables()"),
    readdirSync(join(database.workFolder, "maps")),
  ]).toEqual([[], []]);
  database.close();
});
