import { readFileSync } from "node:fs";
import { join } from "node:path";
import { MemorySource } from "../../../src/protocol/memory-source";
import { newSession } from "../../support/built";
import { savedResultOf } from "../../support/outputs";
import { folderWith, grid, savePipeline } from "../../support/pipelines";

const { inspect, record, replay, session } = newSession();
const POINT = "POINT (600000 200000)";
const file = savePipeline({ transforms: { Source: grid(["wkt"], [[POINT]]), Next: { type: "Dummy" } } });
const summaryOf = (layer: string) =>
  session.answer({ layer, method: "geometry", params: { field: 0 } }, new AbortController().signal);

test("crs places and exports geometry without an SRID, live and from a snapshot, and changes no value", async () => {
  const result = await inspect(file, "Source", { crs: "EPSG:21781" });
  const [layer] = result.layers;
  expect(layer.label).toContain("EPSG:21781 where there is no SRID");
  expect(await layer.rows()).toEqual([{ wkt: POINT }]);

  const live = await summaryOf(layer.id);
  expect(live).toMatchObject({
    georeferenced: true,
    assumedSrid: 21781,
    crsCaveats: { 21781: expect.stringContaining("correction grid") },
  });
  const saved = await savedResultOf(result);
  expect(await new MemorySource(saved.layers[0]).geometry({ field: 0 })).toEqual(live);

  const path = join(folderWith(), "out.geojson");
  await layer.export(path);
  expect(readFileSync(path, "utf8")).toContain("21781");
});

test("a cache remembers it, and nothing else inherits it", async () => {
  const [recorded] = (await record(file, "Source", { crs: 2056 })).layers;
  await recorded.close();
  expect((await session.layers.open(recorded.id, "widget"))?.info.assumedSrid).toBe(2056);
  const [plain] = (await replay(file, { from: "Next" })).layers;
  expect(await summaryOf(plain.id)).toMatchObject({ georeferenced: false, srids: [0] });
  expect((await replay(file, { from: "Next", crs: 2056 })).layers[0].info.assumedSrid).toBe(2056);
});

test.each(["Swiss", 999_999, 0, 5703])("crs %j is refused", (crs) =>
  expect(inspect(file, "Source", { crs })).rejects.toThrow("no EPSG code"),
);
