// Workbooks, XML, JSON and GeoJSON from a cold command line, beside a tenth of their rows.
import assert from "node:assert/strict";
import { bareDuckDb } from "../support/duckdb.mjs";
import * as documents from "../support/documents.mjs";
import { commandLine, partsOf } from "../support/kernel.mjs";
import { Project } from "../support/project.mjs";

const EXCEL_ROWS = 1_048_575;

export default async function (bench) {
  const project = new Project(bench.folder());
  const inPipeline = (reader) => async (count) => [
    project.pipeline(`read-${count}`, { Read: await reader(bench.data, count) }),
    "Read",
  ];
  const sources = [
    ["Excel input", EXCEL_ROWS, inPipeline(documents.excelInput), true],
    [
      "A workbook as a data file",
      EXCEL_ROWS,
      async (count) => [await documents.workbookIn(bench.data, count)],
      true,
    ],
    ["Get data from XML", 2_000_000, inPipeline(documents.xmlInput)],
    ["JSON Input", 2_000_000, inPipeline(documents.jsonInput)],
    ["GeoJSON in the Vector Reader", 2_000_000, inPipeline(documents.vectorReader), true],
    ["GeoJSON in GIS File Input", 2_000_000, inPipeline(documents.gisFileInput)],
  ];
  for (const [name, rows, sourceOf, startsAtOnce] of sources) {
    const counts = [bench.rows(rows), bench.rows(rows / 10)];
    const [large, small] = [await sourceOf(counts[0]), await sourceOf(counts[1])];
    const record = async (source) => {
      const cache = bench.folder();
      const measured = await commandLine(cache, "record", ...source);
      return { ...measured, value: (await bareDuckDb(`SELECT count(*) FROM ${partsOf(cache)}`)).value };
    };
    const peer = "a tenth of the rows";
    await bench.compare({
      work: `${name}, recorded`,
      peer,
      atMost: 12,
      ours: () => record(large),
      theirs: () => record(small),
      agree: (...found) => assert.deepEqual(found.map(Number), counts),
    });
    if (!startsAtOnce) continue;
    const firstRows = (source) => commandLine(bench.folder(), "capture", ...source, "--size", "5");
    await bench.compare({
      work: `${name}, five rows`,
      peer,
      atMost: 1.5,
      ours: () => firstRows(large),
      theirs: () => firstRows(small),
      agree: assert.equal,
    });
  }
}
