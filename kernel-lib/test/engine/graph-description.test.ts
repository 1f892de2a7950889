import { describeGraph, graphOfXml } from "../../src/engine/graph-description";
import { Topology } from "../../src/engine/topology";
import { readPipeline } from "../../src/pipeline/load";
import { parseXml } from "../../src/pipeline/xml";
import { resultBundle } from "../../src/protocol/bundle";
import { annotated, graphLines } from "../../src/protocol/graph";
import { graphPicture, graphSvg } from "../../src/protocol/graph-picture";
import {
  boundariesOf,
  sectionBetween,
  selectorsOf,
  streamOnHop,
  usedOutputs,
} from "../../src/protocol/graph-streams";
import { RESULT_MIME_TYPE } from "../../src/protocol/result";
import { registry } from "../../src/transforms/registry";
import { DUMMY, idFilter, SAVE } from "../support/jobs";
import { folderWith, grid, pipelineXml, sourceOf, xml } from "../support/pipelines";
import { PICTURES_MIME_TYPE } from "../../src/protocol/markup";

const MARKUP = '<img src=x onerror="alert(1)">';
const notepad = { note: `${MARKUP}\nThe password is canary.`, xloc: 5, yloc: 6, width: 70, heigth: 8 };
const text = pipelineXml({
  parameters: { DB_PASSWORD: "canary" },
  transforms: {
    Source: grid(["id:Integer"], [[1]]),
    Filter: idFilter(">", 0, { send_true_to: "lookup", send_false_to: "Odd" }),
    Names: { type: "TableInput", connection: "canary", sql: "select 1" },
    Lookup: { type: "StreamLookup", from: "Names" },
    Odd: { type: "Drools" },
    Save: SAVE,
    Faults: DUMMY,
  },
  hops: ["Source > Filter > Lookup > Save > Faults", "Source > Odd", "Filter > Odd x Save", "Names > Lookup"],
  errors: [{ source_transform: "Save", target_transform: "Faults" }],
}).replace("<order>", `${xml({ notepads: { notepad } })}<order>`);
const graph = describeGraph(
  new Topology(readPipeline(sourceOf(`${folderWith({ "a.hpl": text })}/a.hpl`)), registry),
);

test("a graph has typed hops, notes, writers and obstacles, and no secret", () => {
  expect(graphLines(graph)).toEqual([
    "Source (DataGrid) → Filter, Odd",
    "Filter (FilterRows) → Lookup [target], Odd [target]",
    "Names (TableInput, cannot run) → Lookup [info]",
    "Lookup (StreamLookup) → Save",
    "Odd (Drools, needs Hop) → Save [disabled]",
    "Save (TextFileOutput, writes) → Faults [error]",
    "Faults (Dummy)",
  ]);
  expect(graph.transforms[2]).toMatchObject({
    x: 400,
    y: 100,
    obstacle: { reason: expect.stringContaining('no database connection named "***"') },
  });
  expect(graph.notes).toEqual([
    { text: `${MARKUP}\nThe password is ***.`, x: 5, y: 6, width: 70, height: 8 },
  ]);
  expect(JSON.stringify(graph)).not.toContain("canary");
});

test("the XML alone gives the same hops, and a file without positions is laid out", () => {
  expect(graphOfXml(text, registry).hops).toEqual(graph.hops);
  expect(graphOfXml(text).hops).toEqual(graph.hops);
  const { transforms } = graphOfXml(text.replace(/<GUI>.*?<\/GUI>/g, ""));
  expect(new Set(transforms.map(({ x, y }) => `${x} ${y}`)).size).toBe(7);
  const left = (name: string) => transforms.find((transform) => transform.name === name)!.x;
  for (const { from, to } of graph.hops) expect(left(from)).toBeLessThan(left(to));
});

test("a result shows its annotated graph, in which all text stays text", () => {
  const marked = annotated(graph, {
    transform: ({ name }) => (name === "Odd" ? { label: MARKUP, tone: "bad" } : undefined),
    hop: ({ to }) => (to === "Filter" ? { label: "12" } : undefined),
  });
  const svg = graphSvg(marked, MARKUP);
  expect(svg).not.toMatch(/<img|class=/);
  expect(parseXml(svg).tag).toBe("svg");
  const status = { ending: "completed" as const, held: [], written: [], notes: [], seconds: 0 };
  const bundle = resultBundle({ version: 1, pipeline: MARKUP, status, layers: [], graph: marked });
  expect(bundle[PICTURES_MIME_TYPE]).toEqual([svg]);
  expect(bundle["text/plain"]).toContain("Source (DataGrid) → Filter [12], Odd");
  expect(bundle[RESULT_MIME_TYPE]).toMatchObject({ graph: marked });
});

test("a tight layout is stretched, and an empty band is left out", () => {
  const transforms = [0, 64, 256].map((y) => ({ name: `at ${y}`, type: "Dummy", x: 8, y }));
  const { transforms: drawn } = graphPicture({ transforms, hops: [], notes: [] });
  expect(drawn.map(({ centre }) => [centre.x, centre.y - drawn[0].centre.y])).toEqual([
    [24, 0],
    [24, 96],
    [24, 192],
  ]);
});

test("a hop's stream has exactly its rows", () => {
  expect(graph.hops.slice(0, 4).map((hop) => selectorsOf(graph, [streamOnHop(graph, hop)]))).toEqual([
    [{ transform: "Filter", input: "Source" }],
    [{ transform: "Filter", target: "Lookup" }],
    ["Lookup"],
    [{ transform: "Save", error: true }],
  ]);
  expect(selectorsOf(graph, usedOutputs(graph, "Filter"))).toEqual(["Filter"]);
  expect(selectorsOf(graph, usedOutputs(graph, "Save"))).toEqual([{ transform: "Save" }]);
});

test("a section follows enabled hops, and knows what enters it", () => {
  const section = sectionBetween(graph, { from: "Filter", to: "Save" });
  expect([...section]).toEqual(["Filter", "Lookup", "Save"]);
  expect(boundariesOf(graph, section)).toEqual([
    { transform: "Source", kind: "MAIN" },
    { transform: "Names", kind: "MAIN" },
  ]);
});
