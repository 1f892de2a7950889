import { zipSync } from "fflate";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { findObstacles } from "../../src/engine/survey";
import { Topology } from "../../src/engine/topology";
import { readPipeline } from "../../src/pipeline/load";
import { effectsOf } from "../../src/session/pipeline-view/places";
import { registry } from "../../src/transforms/registry";
import { until } from "../support/built";
import { withWkt, written } from "../support/geodata";
import { fileLine, inputFields, parquetFiles, textSource, workbookBytes } from "../support/input-files";
import { csvSource, DUMMY, jobRunner, type JobSettings, rowsOf, SAVE } from "../support/jobs";
import { filesBelow } from "../support/outputs";
import { folderWith, grid, savePipeline, sourceOf, writeFiles } from "../support/pipelines";

const CSV = Buffer.from("id;name\n1;a\n");
const ZIP = zipSync({ "d/a b.csv": CSV, "d/c.csv.gz": gzipSync(CSV), "e.txt": CSV });
const served: Record<string, Uint8Array> = {
  "/a b.csv": CSV,
  "/private.csv": CSV,
  "/a.csv.gz": gzipSync(CSV),
  "/a.zip": ZIP,
  "/a.json": Buffer.from('[{"name":"a"}]'),
  "/a.xml": Buffer.from("<r><name>a</name></r>"),
  "/a.xlsx": workbookBytes({ Sheet: [["a"]] }),
};
let [base, requests, open] = ["", 0, 0];
const server = createServer((request, response) => {
  requests++;
  open++;
  response.on("close", () => open--);
  const path = decodeURIComponent(request.url!.split("?")[0]);
  const isLoggedIn = request.headers.authorization === `Basic ${btoa("me:canary@1")}`;
  if (path === "/private.csv" && !isLoggedIn) return response.writeHead(401).end();
  if (path === "/moved") return response.writeHead(302, { location: "/a%20b.csv" }).end();
  if (path === "/huge.zip") return response.writeHead(200, { "content-length": 2 ** 40 }).end();
  if (["/endless", "/silent", "/cut"].includes(path)) {
    if (request.method === "HEAD") return response.end();
    if (path === "/cut") return response.write(CSV, () => response.destroy());
    const more = () => path === "/endless" && response.write("1;a\n".repeat(20_000));
    response.on("drain", more).write(CSV);
    return more();
  }
  if (!served[path]) return response.writeHead(404).end();
  const headers = { "content-length": served[path].length, "last-modified": "Thu, 02 Jan 2020 03:04:05 GMT" };
  return response.writeHead(200, headers).end(served[path]);
});
beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
afterAll(() => server.close().closeAllConnections());

const at = (text: string) => text.replace("BASE", base);
async function look(transforms: object, settings?: JobSettings) {
  const jobs = await jobRunner();
  const file = savePipeline({ transforms } as never, { "in/a.zip": ZIP });
  const { status, layers } = await jobs.inspect(file, [Object.keys(transforms).at(-1)!], {}, settings);
  expect(filesBelow(jobs.cache.root).filter((name) => /copy-|downloads/.test(String(name)))).toEqual([]);
  return { ...status, rows: await rowsOf(layers[0]) };
}

test.each([
  "BASE/a b.csv",
  "BASE/moved",
  "gz:BASE/a.csv.gz",
  "gz:BASE/a.csv.gz!/a.csv",
  "zip:BASE/a.zip!/d/a%20b.csv",
  "gz:zip:BASE/a.zip!/d/c.csv.gz!/c.csv",
  "zip:file:///C:/etl/in/a.zip!\\e.txt",
])("reads %s", async (path) =>
  expect((await look({ Read: textSource(at(path)) })).rows).toEqual([[1n, "a"]]),
);

test("gives a remote file's facts as Hop does", async () => {
  const tags = ["shortFile", "extension", "path", "size", "lastModificationTime", "uriName", "rootUriName"];
  const facts = Object.fromEntries(tags.map((tag) => [`${tag}FieldName`, tag]));
  const [row] = (await look({ Read: textSource(`${base}/a b.csv?x=1`, {}, facts) })).rows;
  expect(row.slice(2).map((value) => (value instanceof Date ? value.toISOString() : String(value)))).toEqual([
    ...["a b.csv", "csv", `${base}/?x=1`, "12", "2020-01-02T03:04:05.000Z"],
    ...[`${base}/a%20b.csv?x=1`, `${base}/`],
  ]);
});

test("every kind of reader opens an address", async () => {
  const file = (name: string) => fileLine("", { name: `${base}/${name}` });
  const rowsFrom = async (Read: object, before = {}) => {
    const { error, rows } = await look({ ...before, Read });
    return error ?? rows.map((row) => row.at(-1));
  };
  const json = {
    type: "JsonInput",
    doNotFailIfNoFile: true,
    defaultPathLeafToNull: true,
    file: file("a.json"),
    fields: inputFields(["n", { path: "$.[*].name" }]),
  };
  expect(await rowsFrom(json)).toEqual(["a"]);
  const fields = inputFields(["n", { xpath: "name" }]);
  expect(await rowsFrom({ type: "getXMLData", file: file("a.xml"), loopxpath: "/r", fields })).toEqual(["a"]);
  const excel = {
    type: "ExcelInput",
    file: file("a.xlsx"),
    spreadsheet_type: "POI",
    fields: inputFields("n"),
  };
  expect(await rowsFrom(excel)).toEqual(["a"]);

  served["/a.parquet"] = (await parquetFiles({ a: "SELECT 'a' AS n" })).a;
  const columns = { field: { source_field: "n", target_field: "n", target_type: "String" } };
  const Names = grid(["file"], [[`${base}/a.parquet`]]);
  expect(
    await rowsFrom({ type: "ParquetFileInput", filename_field: "file", fields: columns }, { Names }),
  ).toEqual(["a"]);

  const shapes = folderWith();
  await written(join(shapes, "a.shp"), {}, ["n", "geometry:Geometry"], [["a", "POINT (1 2)"]]);
  for (const name of ["a.shp", "a.shx", "a.dbf"]) served[`/${name}`] = readFileSync(join(shapes, name));
  const { rows } = await look({ Read: { type: "SOGIS_VECTOR_READER", fileName: `${base}/a.shp` } });
  expect(withWkt(rows)).toEqual([["a", "POINT (1 2)"]]);
});

test("CSV file input fails as Hop's does, and a writer can only be held", async () => {
  await expect(look({ Read: csvSource(`${base}/a b.csv`) })).rejects.toThrow(/reads only local files.*paths/);
  const transforms = { Rows: grid(["n"], [["a"]]), Save: { ...SAVE, file: { name: `${base}/out` } } };
  expect((await look(transforms)).held).toEqual(["Save"]);
  await expect(look(transforms, { write: ["Save"] })).rejects.toThrow("Only local files can be written");
});

test("a sample stops the download, and so does a timeout", async () => {
  expect(await look({ Read: textSource(`${base}/endless`) })).toMatchObject({ ending: "limit" });
  await until(() => open === 0);
  for (const path of ["BASE/silent", "zip:BASE/silent!/a"]) {
    expect((await look({ Read: textSource(at(path)) }, { timeoutSeconds: 0.3 })).ending).toBe("timeout");
    await until(() => open === 0);
  }
});

test.each([
  ["BASE/none", /required file is missing.*none does not exist/],
  ["BASE/private.csv", /private.csv cannot be read: the server answers 401/],
  ["BASE/cut", /cut cannot be read/],
  ["zip:BASE/huge.zip!/a", /limit of 4 GiB/],
  ["zip:BASE/a.json!/a", /a.json cannot be read as a zip archive/],
  ["gz:BASE/a.json", /a.json is damaged, or is not compressed with gzip/],
])("fails clearly for %s", async (path, cause) =>
  expect((await look({ Read: textSource(at(path)) })).error).toMatch(cause),
);

test("a remote cache is unverified and holds no credentials, and describing it opens no connection", async () => {
  const address = `${base.replace("//", "//me:canary%401@")}/private.csv?sig=canary2`;
  const file = savePipeline({ transforms: { Read: textSource(address) } });
  const before = requests;
  const { places } = await effectsOf(new Topology(readPipeline(sourceOf(file)), registry));
  expect([places.map(({ place }) => place), requests]).toEqual([[`${base}/private.csv`], before]);
  const jobs = await jobRunner();
  const { layers, status } = await jobs.record(file);
  expect(layers[0].info).toMatchObject({ rowCount: 1, freshness: { state: "unverified" } });
  const manifest = readFileSync(join(layers[0].store.folder, "manifest.json"), "utf8");
  expect(JSON.stringify([layers, status]) + manifest).not.toContain("canary");
});

test("check opens no connection, and misses a local archive", async () => {
  const transforms = {
    Text: textSource(`zip:${base}/a.zip!/e.txt`),
    Shapes: { type: "SOGIS_VECTOR_READER", fileName: `${base}/a.shp` },
    Packed: { type: "SOGIS_VECTOR_READER", fileName: "zip:${PROJECT_HOME}/a.zip!/a.shp" },
    Absent: textSource("zip:${PROJECT_HOME}/none.zip!/a.csv"),
  };
  const before = requests;
  const pipeline = readPipeline(sourceOf(savePipeline({ transforms, hops: [] }, { "a.zip": ZIP })));
  expect(await findObstacles(new Topology(pipeline, registry))).toMatchObject([
    { step: "Absent", kind: "file" },
  ]);
  expect(requests).toBe(before);
});

test("a cache from a local archive is fresh until that changes", async () => {
  const Read = textSource("zip:${PROJECT_HOME}/a.zip!/d", { filemask: ".*csv" });
  const file = savePipeline({ transforms: { Read, End: DUMMY } }, { "a.zip": ZIP });
  const jobs = await jobRunner();
  expect((await jobs.record(file, ["Read"])).layers[0].info).toMatchObject({
    rowCount: 1,
    freshness: { state: "fresh" },
  });
  writeFiles(dirname(file), { "a.zip": zipSync({ "d/new.csv": CSV }) });
  await expect(jobs.replay(file, { from: "End", to: "End" })).rejects.toThrow(
    'a.zip, which "Read" reads, changed',
  );
});
