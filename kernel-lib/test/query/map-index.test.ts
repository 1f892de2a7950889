import fc from "fast-check";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { registeredCrs } from "../../src/geometry/crs-registry";
import { WORLD_EDGE } from "../../src/geometry/projection";
import type { Extent } from "../../src/geometry/shape";
import { WHOLE_VIEW } from "../../src/protocol/view";
import { Block } from "../../src/query/map/block";
import { buildIndex } from "../../src/query/map/building/build-index";
import { buildPyramid } from "../../src/query/map/building/build-pyramid";
import { coverageOf } from "../../src/query/map/coverage";
import { IndexFile } from "../../src/query/map/index-file";
import { Stage } from "../../src/query/map/stage";
import { DIST } from "../support/built";
import { storeWith } from "../support/stores";

const SEED = Number(process.env.SEED ?? 1);
const ALL = { shown: null, classes: null };

/** Towns of very different widths, one of them a single spot; mostly points and small shapes. */
function towns(srid: number, [x, y]: number[], span: number, count: number) {
  const numbers = fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed: SEED, numRuns: 3 * count });
  const random = () => numbers.pop()! / 2 ** 30;
  return Array.from({ length: count }, (_, row) => {
    const width = span * [1, 0.05, 0.001, 0][row % 4];
    const [u, v] = [x + (random() - 0.5) * width, y + (random() - 0.5) * width];
    const size = width * 0.2 * random() ** 40 + width * 1e-4;
    const shape = `POLYGON((${u} ${v},${u + size} ${v},${u} ${v + size},${u} ${v}))`;
    return row % 997 === 0 ? null : `SRID=${srid};${row % 3 ? `POINT(${u} ${v})` : shape}`;
  });
}

async function indexOf(texts: (string | null)[], { build = buildIndex, isHelped = false } = {}) {
  const rows = texts.map((text) => [text]);
  const { database, reader } = await storeWith([{ name: "at", type: "String" }], rows, { partBytes: 1e6 });
  const file = IndexFile.create(database.workFolder);
  const job = { database, reader, field: 0, crs: registeredCrs(), file, isHelped };
  const stages = build(job, new AbortController().signal);
  for (;;) {
    const { done, value: stage } = await stages.next();
    if (done) return { stage, file };
  }
}

test.each([
  { place: "around the origin of a plane", srid: 0, centre: [0, 0], span: 10 },
  { place: "across the antimeridian", srid: 4326, centre: [180, -20], span: 4 },
])("the pyramid gives the picture that the features give, $place", async ({ srid, centre, span }) => {
  const { stage, file } = await indexOf(towns(srid, centre, span, 24_000));
  const counted = new Stage(file, {
    ...stage.contents,
    sheets: await buildPyramid(stage, file, undefined, 8),
  });
  const [, south, , north] = stage.bounds;
  const middle = srid ? [WORLD_EDGE, -2_273_031] : centre;
  const loads = jest.spyOn(Block.prototype, "load");
  const blocksRead = new Map([stage, counted].map((one) => [one, 0]));
  const draw = async (one: Stage, extent: Extent) => {
    loads.mockClear();
    const request = { view: WHOLE_VIEW, field: 0, extent, width: 31, height: 31, pixelRatio: 2 };
    const coverage = await coverageOf(one, request, ALL);
    blocksRead.set(one, blocksRead.get(one)! + loads.mock.calls.length);
    return coverage;
  };
  const shift = fc.integer({ min: -12, max: 12 });
  await fc.assert(
    fc.asyncProperty(fc.noBias(fc.integer({ min: -40, max: 130 })), shift, shift, async (zoom, east, up) => {
      const half = (north - south) * 2 ** (-zoom / 10);
      const [x, y] = [middle[0] + (east * half) / 10, middle[1] + (up * half) / 10];
      const extent: Extent = [x - half, y - half, x + half, y + half];
      expect(await draw(counted, extent)).toEqual(await draw(stage, extent));
    }),
    { seed: SEED, numRuns: 80, endOnFailure: true },
  );
  expect(blocksRead.get(counted)).toBeLessThan(0.7 * blocksRead.get(stage)!);
  loads.mockRestore();
  file.close();
});

test("with a second process, the index holds what it holds without", async () => {
  const texts = [...towns(4326, [7, 47], 1, 20_000), "POINT EMPTY", "POINT(", "POINT(1 2)"];
  const built = await import(join(DIST, "query/map/building/build-index.js"));
  const contentsOf = async ({ stage, file }: Awaited<ReturnType<typeof indexOf>>) => {
    const vertices: number[][] = [];
    for await (const block of stage.blocks(() => true, null)) {
      for (let feature = 0; feature < block.count; feature++)
        vertices[block.rows[feature]] = Object.values(block.shape(feature)).flat(3);
    }
    file.close();
    expect(readdirSync(dirname(file.path))).toEqual([]);
    return { ...stage.summary, vertices: vertices.flat() };
  };
  const alone = await contentsOf(await indexOf(texts));
  const helped = await contentsOf(await indexOf(texts, { build: built.buildIndex, isHelped: true }));
  // Each process fits the projection for itself.
  const near = (key: "vertices" | "extent") =>
    alone[key]!.every((value, index) => Math.abs(value - helped[key]![index]) < 0.005);
  expect([near("vertices"), near("extent"), helped.vertices.length]).toEqual([
    true,
    true,
    alone.vertices.length,
  ]);
  expect({ ...helped, vertices: 0, extent: 0 }).toEqual({ ...alone, vertices: 0, extent: 0 });
  expect(helped.counts).toEqual({ drawn: 19_979, null: 21, empty: 1, malformed: 1, unplaced: 1 });
});

test("far strays cost their neighbours in a block no precision", async () => {
  const points = [
    [0.1, -0.2],
    [1e9 + 0.3, 1e9 + 0.7],
    [1e300, -1e300],
  ];
  const { stage, file } = await indexOf(points.map(([x, y]) => `POINT(${x} ${y})`));
  const { value: block } = await stage.blocks(() => true, null).next();
  expect(points.map((_, feature) => block.shape(feature).points)).toEqual(points);
  file.close();
});
