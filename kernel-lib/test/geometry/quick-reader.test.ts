import fc from "fast-check";
import { crsDefinition } from "../../src/geometry/crs-registry";
import { FIT_ERROR, FittedProjection } from "../../src/geometry/fitted-projection";
import { flatten } from "../../src/geometry/flatten";
import { toHex } from "../../src/geometry/hex";
import { Paths } from "../../src/geometry/paths";
import { MapProjector } from "../../src/geometry/projection";
import { QuickReader } from "../../src/geometry/quick-reader";
import { readGeometry } from "../../src/geometry/read";
import type { Shape } from "../../src/geometry/shape";
import { toWkb } from "../../src/geometry/write";

const USUAL = [
  "POINT(1 2)",
  "POINT (-1.5 2.25 7)",
  "SRID=2056;POINT ZM (2600000.123 1200000.4567 3 4)",
  "LINESTRING M (0 0 1, 7.4381234567890123 46.951082877191035 2)",
  "SRID=4326;POLYGON((0 0,9 0,9 9,0 0),(1 1,2 1,2 2,1 1))",
  "POLYGON Z ((0 0 1, 9 0 1, 9 9 1, 0 0 1))",
  "MULTIPOINT ((1 2), (3 4))",
  "MULTILINESTRING((0 0,1 1),(2 2,3 3,4 5))",
  "SRID=21781;MULTIPOLYGON(((0 0,9 0,9 9,0 0)),((10 10,19 10,19 19,10 10),(11 11,12 11,12 12,11 11)))",
];

const spellings = USUAL.flatMap((text) => {
  const { shape } = readGeometry(text) as { shape: Shape };
  const binaries = [toWkb(shape), toWkb(shape, { withSrid: true }), toWkb(shape, { bigEndian: true })];
  return [
    ...[text, toHex(binaries[1])].map((one) => ({ isText: true, bytes: [...Buffer.from(one)] })),
    ...binaries.map((one) => ({ isText: false, bytes: [...one] })),
  ];
});

const quick = new QuickReader();

/** Reads between neighbours, as in a column. True if it was not declined. */
function agrees({ isText, bytes }: (typeof spellings)[number]) {
  const column = Uint8Array.from([49, ...bytes, ...Buffer.from("1 2),(3 4))")]);
  if (!(isText ? quick.readText(column, 1, 1 + bytes.length) : quick.readBinary(column, 1, 1 + bytes.length)))
    return false;
  const reading = readGeometry(isText ? Buffer.from(bytes).toString() : Uint8Array.from(bytes));
  if ("error" in reading) throw new Error(reading.error);
  const paths = new Paths();
  paths.load(flatten(reading.shape));
  const heads = (some: Paths) => [...some.heads.subarray(0, some.pathCount)].filter((head) => head % 4 > 0);
  const isNear = (value: number, i: number) => Math.abs(value - quick.paths.xy[i]) <= 1e-15 * Math.abs(value);
  const read = [
    quick.srid,
    quick.paths.length,
    heads(quick.paths),
    paths.xy.subarray(0, paths.length).every(isNear),
  ];
  expect(read).toEqual([reading.shape.srid, paths.length, heads(paths), true]);
  return true;
}

test("the quick reader takes the usual spellings, and reads them as the ordinary one does", () => {
  expect(spellings.filter((spelling) => !agrees(spelling))).toEqual([]);
});

test("whatever is done to a value, the quick reader agrees with the ordinary one or declines", () => {
  const letters = fc.constantFrom(...Buffer.from("0019 ,,()).-eZM;\0\x01\x02\x03\x20\x7f"), 255, 128, 240);
  const edit = fc.tuple(fc.nat(400), fc.nat(3), fc.array(letters, { maxLength: 2 }));
  fc.assert(
    fc.property(
      fc.constantFrom(...spellings),
      fc.array(edit, { minLength: 1, maxLength: 2 }),
      (spelling, edits) => {
        const bytes = [...spelling.bytes];
        for (const [place, removed, added] of edits)
          bytes.splice(place % (bytes.length + 1), removed, ...added);
        agrees({ ...spelling, bytes });
      },
    ),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 10_000) },
  );
});

test.each([
  ["Switzerland", 2056, 2_600_000, 1_200_000, 40_000, 0.2],
  ["Britain", 27700, 400_000, 300_000, 40_000, 0.2],
  ["degrees", 4326, 7, 46, 0.4, 0.2],
  ["the antimeridian", 4326, 179.8, -17, 0.4, 0.4],
  ["the map's northern edge", 4326, 0, 85, 0.1, 1.5],
  ["the South Pole", 3031, -20_000, -20_000, 40_000, 2],
])("a fitted projection stays true in %s, and saves work", (_, srid, west, south, span, mostWork) => {
  const exact = new MapProjector(crsDefinition).toMap(srid)!;
  let calls = 0;
  const fitted = new FittedProjection((x, y) => (calls++, exact(x, y)));
  const count = 20_000;
  let worst = 0;
  for (let i = 0; i < count; i++) {
    const [x, y] = [west + span * ((i * 0.7548776662) % 1), south + span * ((i * 0.569840291) % 1)];
    const [near, truth] = [fitted.project(x, y), exact(x, y)];
    worst = Math.max(worst, Math.abs(near[0] - truth[0]), Math.abs(near[1] - truth[1]));
  }
  expect(worst).toBeLessThan(FIT_ERROR);
  expect(calls / count).toBeLessThan(mostWork);
});
