// From running a cell until all polygons are drawn, beside GeoPandas and lonboard in the same JupyterLab and browser.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { inRoot } from "../../../scripts/lib/commands.mjs";
import { inLab } from "../support/lab.mjs";
import { Lonboard, PEER_KERNEL } from "../support/lonboard.mjs";
import { SceneLog, unmappedParcels } from "../support/map-scenes.mjs";
import { measure } from "../support/measure.mjs";
import { parcelsIn } from "../support/parcels.mjs";

/** For the processes that a new kernel starts. */
const SETTLING_MILLISECONDS = 2000;
/** On the map. proj4 and PROJ shift the datum alike, but not to the millimetre. */
const EXTENT_METRES = 2;

export default async function (bench) {
  const rowCount = bench.rows(1_000_000);
  const work = `From the cell to a drawn map of ${rowCount.toLocaleString("en-US")} polygons`;
  let peer;
  try {
    peer = new Lonboard(bench.data);
  } catch (error) {
    return bench.skip(work, `lonboard could not be installed: ${error.message.trim().split("\n").at(-1)}`);
  }
  const geoParquet = peer.geoParquetOf((await parcelsIn(bench.data, rowCount)).csv);
  const cacheFolder = bench.folder();
  const env = { HOP_INSPECTOR_CACHE: cacheFolder, JUPYTER_PATH: peer.jupyterPath };

  await inLab(bench.folder(), env, async (lab) => {
    const [ourRuns, theirRuns] = [[], []];
    const noted = (runs, run) => (runs.push(run), run);
    await bench.compare({
      work,
      peer: "GeoPandas and lonboard",
      atMost: 0.3,
      ours: async () =>
        noted(ourRuns, await ourMap(lab, await unmappedParcels(cacheFolder, bench.data, rowCount))),
      theirs: async () => noted(theirRuns, await theirMap(lab, peer, geoParquet, rowCount)),
      agree: (ours, theirs) => agree(ours, theirs, rowCount),
    });
    const middle = (runs) => {
      const { value, peakBytes } = runs.toSorted((a, b) => a.value.early - b.value.early)[runs.length >> 1];
      return { seconds: value.early, peakBytes, isMemoryLimited: false };
    };
    bench.report({ work: "  until our first, provisional scene arrives", ...middle(ourRuns) });
    bench.report({ work: "  until lonboard draws its first triangle", ...middle(theirRuns) });
  });
}

function ourMap({ inNotebook, serverPid }, view) {
  let log;
  const prepare = (page) => (log = new SceneLog(page));
  return inNotebook(
    { kernel: "hop-inspector", cells: ["(await caches()).length", view], prepare },
    async (page, run) => {
      await run(0);
      await setTimeout(SETTLING_MILLISECONDS);
      const started = performance.now();
      const measured = await measure(() => log.untilDrawn(page, () => run(1)), serverPid);
      const value = {
        early: (log.scenes[0].at - started) / 1000,
        count: Number(/"drawn":(\d+)/.exec(log.summary)[1]),
        extent: JSON.parse(/"extent":(\[.*?\])/.exec(log.summary)[1]),
        ink: await inkOf(page.locator(".hop-Map-target"), "ours"),
      };
      return { ...measured, value };
    },
  );
}

/** lonboard at its fastest: no other columns, no outlines, and nothing to reproject. */
function theirMap({ inNotebook, serverPid }, peer, geoParquet, rowCount) {
  const cells = [
    "import geopandas, json, pyarrow.parquet\nfrom lonboard import Map, SolidPolygonLayer",
    `parcels = geopandas.read_parquet(${JSON.stringify(geoParquet)}, columns=["geometry"])\n` +
      "Map(SolidPolygonLayer.from_geopandas(parcels, get_fill_color=[31, 131, 214]), basemap=None)",
    'print(json.dumps({"count": len(parcels), "extent": list(parcels.to_crs(3857).total_bounds)}))',
  ];
  const prepare = (page) => peer.prepare(page, 2 * rowCount);
  return inNotebook({ kernel: PEER_KERNEL, cells, prepare }, async (page, run) => {
    await run(0);
    await setTimeout(SETTLING_MILLISECONDS);
    const measured = await measure(async () => {
      await run(1);
      return page.evaluate(() => globalThis.allDrawn);
    }, serverPid);
    const ink = await inkOf(page.locator(".jp-OutputArea canvas").first(), "lonboard");
    const value = { early: measured.seconds - measured.value, ink, ...JSON.parse(await run(2)) };
    return { ...measured, value };
  });
}

/** The blue pixels in a screenshot, which stays in test-results/: their number, and their box's width to its height. */
async function inkOf(map, name) {
  const png = await map.screenshot({
    path: inRoot("test-results", "bench", `map-${name}.png`),
    style: ".hop-Map-stage button { visibility: hidden }",
  });
  return map.evaluate(async (_, base64) => {
    const image = await globalThis.createImageBitmap(
      await (await fetch(`data:image/png;base64,${base64}`)).blob(),
    );
    const context = new globalThis.OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    let [count, left, top, right, bottom] = [0, Infinity, Infinity, 0, 0];
    for (let pixel = 0; pixel < data.length / 4; pixel++) {
      if (data[4 * pixel + 2] - data[4 * pixel] < 30) continue;
      const [x, y] = [pixel % image.width, Math.floor(pixel / image.width)];
      [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), y];
      count++;
    }
    const [width, height] = [right - left + 1, bottom - top + 1];
    return { count, aspect: width / height };
  }, png.toString("base64"));
}

function agree(ours, theirs, rowCount) {
  assert.deepEqual([ours.count, theirs.count], [rowCount, rowCount]);
  const isNear = (edge, index) => Math.abs(edge - theirs.extent[index]) < EXTENT_METRES;
  assert.ok(ours.extent.every(isNear), `The extents are ${ours.extent} and ${theirs.extent}.`);
  const [west, south, east, north] = ours.extent;
  for (const { ink } of [ours, theirs]) {
    const misfit = Math.abs(ink.aspect / ((east - west) / (north - south)) - 1);
    assert.ok(ink.count > 100 && misfit < 0.05, `A map does not show the parcels: ${JSON.stringify(ink)}`);
  }
}
