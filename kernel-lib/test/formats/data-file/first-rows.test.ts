import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { SampleRequest } from "../../../src/capture/samples";
import type { DataFileOptions } from "../../../src/pipeline/data-file";
import { exported, layoutOf, saved, withWkt, written } from "../../support/geodata";
import { jobRunner, rowsOf } from "../../support/jobs";
import { folderWith } from "../../support/pipelines";
import { changedSample, moreValues } from "../geopackage/sample";

const PARTIAL = /The fields are judged from the first [\d,]+ rows/;
const times = <T>(count: number, make: (n: number) => T) =>
  Array.from({ length: count }, (_, i) => make(i + 1));
const csv = (header: string, line: (n: number) => string, last: string) =>
  saved("a.csv", [header, ...times(3000, line), last].join("\n"));

let jobs: Awaited<ReturnType<typeof jobRunner>>;
beforeAll(async () => (jobs = await jobRunner()));

async function sampled(path: string, sample: Partial<SampleRequest> = {}, data: DataFileOptions = {}) {
  const { status, layers } = await jobs.inspect(path, [basename(path)], sample, { data });
  if (status.error) throw new Error(status.error);
  const { info } = layers[0];
  return {
    layout: layoutOf(info.fields),
    rows: withWkt(await rowsOf(layers[0])),
    notes: status.notes.join("\n"),
    ending: info.ending,
  };
}
const first = (size: number) => ({ sampling: { mode: "first", size } }) as const;
const LAST = { sampling: { mode: "last", size: 1 } } as const;

describe("a first sample of a CSV file", () => {
  const path = csv("id,count", (n) => `${n},${n}`, "3001,12a");

  test("has the types of its own rows, and says so", async () => {
    const sample = await sampled(path);
    expect(sample).toMatchObject({ layout: "id:Integer count:Integer", ending: "limit" });
    expect(sample.rows).toEqual(times(1000, (n) => [BigInt(n), BigInt(n)]));
    expect(sample.notes).toMatch(PARTIAL);
  });

  test.each([1, 1022, 1023, 1024, 2047, 3000])(
    "of %i rows is whole, and not taken for the file",
    async (size) => {
      const { rows, ending } = await sampled(path, first(size));
      expect([rows.length, ending]).toEqual([size, "limit"]);
    },
  );

  test("is the only reading that leaves rows unjudged", async () => {
    const where: SampleRequest["where"] = [{ field: "id", anyOf: [{ operator: "eq", value: "5" }] }];
    for (const request of [first(3001), LAST, { where }]) {
      const { layout, notes } = await sampled(path, request);
      expect(layout).toBe("id:Integer count:String");
      expect(notes).not.toMatch(PARTIAL);
    }
    expect(layoutOf((await jobs.record(path)).layers[0].info.fields)).toBe("id:Integer count:String");
  });

  test("does not read to the end", async () => {
    const damaged = csv("id,name", (n) => `${n},a`, '3001,"never closed');
    expect((await sampled(damaged)).rows).toHaveLength(1000);
    await expect(sampled(damaged, LAST)).rejects.toThrow("never closed");
  });

  test("reads on while a later row could change a value", async () => {
    const thousands = csv("id,amount", (n) => `${n},1.234`, '3001,"1.234,5"');
    expect((await sampled(thousands, first(1))).rows).toEqual([[1n, 1234]]);
    const told = await sampled(thousands, first(1), { decimal: "." });
    expect(told).toMatchObject({ rows: [[1n, 1.234]], notes: expect.stringMatching(PARTIAL) });
  });

  test("takes no row at its end for a total or a footnote", async () => {
    const { notes } = await sampled(csv("name,n", (n) => `Total,${n}`, "last,1"));
    expect(notes).not.toContain("seems to be a total");
  });
});

describe("a first sample of GeoJSON", () => {
  const features = times(
    5000,
    (n) =>
      `{"type":"Feature","properties":{"n":${n > 1000 ? '"x"' : n}},"geometry":{"type":"Point","coordinates":[7,47]}}`,
  );
  const crs = '"crs":{"type":"name","properties":{"name":"EPSG:4258"}}';

  test.each([
    ["a collection", `{"type":"FeatureCollection","features":[${features}],"bbox":[7,47,7,47]}`, 4326],
    ["a crs before the features", `{"type":"FeatureCollection",${crs},"features":[${features}]}`, 4258],
    ["one feature per line", features.join("\n"), 4326],
  ])("has the types of its own rows: %s", async (_, text, srid) => {
    const { rows, notes } = await sampled(saved("a.geojson", text));
    expect(rows).toEqual(times(1000, (n) => [BigInt(n), `SRID=${srid};POINT (7 47)`]));
    expect(notes).toMatch(PARTIAL);
  });

  test.each([
    ["last", "", 1n],
    ["far from the end, where it judges all rows", `,"remark":"${"x".repeat(300_000)}"`, "1"],
  ])("finds a crs after the features, %s", async (_, more, value) => {
    const path = saved("a.geojson", `{"type":"FeatureCollection","features":[${features}],${crs}${more}}`);
    expect((await sampled(path, first(1))).rows).toEqual([[value, "SRID=4258;POINT (7 47)"]]);
  });
});

describe("a first sample of a format with types", () => {
  const VIEW = `CREATE VIEW counts AS SELECT * FROM "values"; CREATE INDEX by_count ON "values" (count DESC);
    INSERT INTO gpkg_contents (table_name, data_type) VALUES ('counts', 'attributes');`;

  test.each(["values", "counts"])(
    "GeoPackage: a misfit in %s counts only within the sample",
    async (layer) => {
      const path = await changedSample(`ALTER TABLE "values" ADD count INTEGER; ${moreValues(2000)}
      UPDATE "values" SET count = iif(rowid = 1001, 'many', rowid); ${VIEW}`);
      const [before, including] = [
        await sampled(path, first(1000), { layer }),
        await sampled(path, first(1001), { layer }),
      ];
      expect(before.layout).toContain("count:Integer");
      expect(before.notes).toMatch(PARTIAL);
      expect(including.layout).toContain("count:String");
      expect(including.rows[1000]).toContain("many");
    },
  );

  test("Shapefile", async () => {
    const path = join(folderWith(), "a.shp");
    await written(
      path,
      { geometryField: "geom" },
      ["n:Integer", "geom:Geometry"],
      times(1500, (n) => [n, "POINT (1 2)"]),
    );
    const dbf = path.replace(/shp$/, "dbf");
    writeFileSync(dbf, readFileSync(dbf, "latin1").replace(" 1001", " many"), "latin1");
    expect(await sampled(path)).toMatchObject({
      layout: "n:Integer geometry:Geometry",
      notes: expect.stringMatching(PARTIAL),
    });
    expect((await sampled(path, first(1001))).rows[1000][0]).toBe("many");
  });

  test("FlatGeobuf", async () => {
    const { path } = await exported(
      "a.fgb",
      "day:Date",
      times(3000, (n) => [new Date(n < 3000 ? "2024-03-31" : "1999-01-01")]),
    );
    writeFileSync(path, readFileSync(path, "latin1").replace("1999-01-01", "some day, "), "latin1");
    expect(await sampled(path)).toMatchObject({
      layout: "day:Date geometry:Geometry",
      notes: expect.stringMatching(PARTIAL),
    });
    expect((await sampled(path, LAST)).layout).toBe("day:String geometry:Geometry");
  });
});
