import { cloneSection } from "../../src/apache-hop/clone/clone";
import { cloneMetadata, readOnlyName } from "../../src/apache-hop/clone/clone-metadata";
import { conductOf } from "../../src/apache-hop/effects/conduct";
import { hopCountsOf } from "../../src/apache-hop/runs/hop-run";
import { failureOf } from "../../src/apache-hop/server/log-excerpt";
import { toXml } from "../../src/pipeline/xml-writer";
import type { Section } from "../../src/engine/engine";
import { producerOf, Topology } from "../../src/engine/topology";
import { readPipeline } from "../../src/pipeline/load";
import { readRunConfiguration } from "../../src/pipeline/run-configuration";
import type { StreamId } from "../../src/protocol/result";
import { registry } from "../../src/transforms/registry";
import { connectionFiles, tableInput, tableOutput } from "../support/databases";
import { counting, csvSource, DUMMY, idFilter } from "../support/jobs";
import { type PipelineSpec, savePipeline, sourceOf } from "../support/pipelines";

const main = (transform: string): StreamId => ({ transform, kind: "MAIN" });

async function cloneOf(spec: PipelineSpec, streams: StreamId[], files = {}, more: Partial<Section> = {}) {
  const pipeline = readPipeline(sourceOf(savePipeline(spec, files)));
  const topology = new Topology(pipeline, registry);
  const running = pipeline.graph.upstream(streams.map(producerOf));
  const section: Section = { pipeline, running, streams, feeds: [], write: new Set(), ...more };
  const conduct = await conductOf(section, topology);
  const configuration = pipeline.metadata.list().some(({ name }) => name === "local")
    ? readRunConfiguration(pipeline.metadata, "local")
    : undefined;
  const metadata = cloneMetadata(section, conduct, { configuration });
  const clone = cloneSection(section, topology, conduct, {
    folder: "/run",
    spillFolder: "/spill",
    guarded: metadata.guarded,
  });
  const transform = (name: string) =>
    clone.root.children("transform").find((element) => element.text("name") === name)!;
  const after = (name: string) => clone.links.filter(({ from }) => from === name).map(({ to }) => to);
  return { ...clone, metadata, transform, after, usages: conduct.usages };
}

test("a reader's foreign path leads into the project, and no other setting changes", async () => {
  const transforms = {
    Read: csvSource("C:\\etl\\data\\100%25.csv"),
    Xml: {
      type: "getXMLData",
      loopxpath: "/root/data",
      file: { name: "/home/someone/data", filemask: ".*\\.xml" },
    },
    Cube: { type: "CubeInput", file: { name: "D:\\rows.cube" } },
  };
  const files = { "data/100%25.csv": "", "rows.cube": "" };
  const { transform, usages } = await cloneOf(
    { transforms, hops: [] },
    Object.keys(transforms).map(main),
    files,
  );
  expect(transform("Read").text("filename")).toMatch(/^file:\/\/\/.*\/data\/100%2525.csv$/);
  expect(transform("Xml").text("file/name")).toMatch(/test-\w+\/data$/);
  expect(["loopxpath", "file/filemask"].map((tag) => transform("Xml").text(tag))).toEqual([
    "/root/data",
    ".*\\.xml",
  ]);
  expect(transform("Cube").text("file/name")).toMatch(/test-\w+\/rows.cube$/);
  expect([...usages.values()].map(({ searches }) => searches?.length)).toEqual([1, 1, 1]);
  expect([...usages.values()].map(({ foundNoFile }) => foundNoFile)).toEqual([false, true, false]);
});

test("a MAIN tap hands rows on as its transform did, also to what does not run", async () => {
  const transforms = { ...counting(9), First: { type: "TableOutput", copies: 2 }, Second: DUMMY };
  const { taps, after, transform } = await cloneOf(
    { transforms, hops: ["Rows > Source > First", "Source > Second"] },
    [main("Source")],
  );
  const [{ splitter, writer }] = taps.values();
  const onward = after(splitter).find((name) => name !== writer)!;
  expect([after("Source"), after(onward)]).toEqual([[splitter], ["First", "Second"]]);
  expect([splitter, onward].map((name) => transform(name).flag("distribute"))).toEqual([false, true]);
  expect([transform("First").text("type"), transform("First").text("copies")]).toEqual(["Dummy", "2"]);
});

test("both ends of a tapped hop get their neighbour's new name, and a field of that name keeps it", async () => {
  const Filter = idFilter("<", 3, { send_true_to: "Match" });
  const Match = { type: "FuzzyMatch", from: "Filter", lookupfield: "Filter" };
  const { taps, after, transform } = await cloneOf({ transforms: { ...counting(9), Filter, Match } }, [
    { transform: "Filter", kind: "TARGET", peer: "Match" },
    main("Match"),
  ]);
  const [{ splitter }] = taps.values();
  expect(transform("Filter").text("send_true_to")).toBe(splitter);
  expect(after(transform("Match").text("from")!)).toEqual(["Match"]);
  expect(transform("Match").text("lookupfield")).toBe("Filter");
});

test("nothing is left of a held writer, of error files, or of a spill into the project", async () => {
  const transforms = {
    Read: {
      type: "TextFileInput2",
      error_ignored: true,
      error_line_files_destination_directory: "${PROJECT_HOME}/bad",
    },
    Sort: { type: "SortRows", directory: "${PROJECT_HOME}/tmp" },
    Load: tableOutput("precious", { truncate: true }),
    Failed: DUMMY,
  };
  const errors = [{ source_transform: "Load", target_transform: "Failed" }];
  const { root, transform } = await cloneOf({ transforms, errors }, [main("Load")]);
  expect(toXml(root)).not.toMatch(/precious|TableOutput|PROJECT_HOME|Failed/);
  expect(transform("Sort").text("directory")).toBe("/spill");
});

describe("the clone's metadata", () => {
  const files = {
    ...connectionFiles({
      pluginId: "POSTGRESQL",
      hostname: "127.0.0.1",
      port: "1",
      attributes: { SQL_CONNECT: "SET search_path = x" },
    }),
    "metadata/rdbms/oracle.json": JSON.stringify({ name: "oracle", rdbms: { ORACLE: {} } }),
    "metadata/pipeline-log/log.json": "{}",
    "metadata/pipeline-probe/probe.json": "{}",
    "metadata/execution-info-location/files.json": "{}",
    "metadata/pipeline-run-configuration/local.json": JSON.stringify({ executionInfoLocationName: "files" }),
  };
  const spec = { transforms: { Read: tableInput("SELECT 1"), Load: tableOutput("t") } };
  const readOnly = (objects: readonly { kind: string; name: string; content: unknown }[]) =>
    Object.fromEntries(
      objects
        .filter(({ kind }) => kind === "rdbms")
        .map(({ name, content }) => [
          name,
          /search_path = x;\\n[^;]*READ ONLY"/.test(JSON.stringify(content)),
        ]),
    );

  test("has only connections that cannot write, and nothing that logs", async () => {
    const { metadata, transform } = await cloneOf(spec, [main("Read")], files);
    expect(readOnly(metadata.all)).toEqual({ db: true, [readOnlyName("db")]: true });
    expect(JSON.stringify(metadata.all)).not.toMatch(/pipeline-log|probe|"files"/);
    expect(transform("Read").text("connection")).toBe(readOnlyName("db"));
  });

  test("lets only the named transform write", async () => {
    const { metadata, transform } = await cloneOf(spec, [main("Load")], files, { write: new Set(["Load"]) });
    expect(readOnly(metadata.named)).toEqual({ db: false, [readOnlyName("db")]: true });
    expect(["Read", "Load"].map((name) => transform(name).text("connection"))).toEqual([
      readOnlyName("db"),
      "db",
    ]);
  });

  test("is the user's own for a normal run", async () => {
    const { metadata } = await cloneOf(spec, [main("Load")], files, { write: "all" });
    expect([metadata.runConfiguration, metadata.all.length]).toEqual(["local", 6]);
    expect(metadata.named.at(-1)?.content).toMatchObject({ executionInfoLocationName: "files" });
  });
});

test("a cache depends on what the settings of an unknown transform name", async () => {
  const It = {
    type: "SomePlugin",
    file: "${PROJECT_HOME}/${STEM}.bin",
    connection: "db",
    code: 'getVariable("LIMIT")',
  };
  const files = { "a.bin": "", ...connectionFiles({ pluginId: "ORACLE", hostname: "${HOST}" }) };
  const parameters = { STEM: "a", LIMIT: "1", HOST: "h", OTHER: "x" };
  const usage = (
    await cloneOf({ transforms: { It }, parameters }, [main("It")], files, { trust: new Set(["It"]) })
  ).usages.get("It")!;
  expect(usage.variables.filter((name) => name in parameters).sort()).toEqual(["HOST", "LIMIT", "STEM"]);
  expect(usage).toMatchObject({
    metadata: [{ name: "db" }],
    files: [{ path: expect.stringMatching(/a\.bin$/), stamp: expect.any(String) }],
    others: expect.arrayContaining(['what "It" may read']),
  });
});

const NO_LINES = { copy: 0, read: 0, written: 0, input: 0, output: 0, updated: 0, rejected: 0, errors: 0 };

test("hops are counted from the transforms' totals, or left out", () => {
  const counts = (hops: string[], totals: Record<string, [read: number, written: number]>) =>
    hopCountsOf(
      hops.map(([from, to]) => ({ from, to, hop: { from, to } })),
      Object.entries(totals).map(([transform, [read, written]]) => ({
        ...NO_LINES,
        transform,
        read,
        written,
      })),
    ).map(({ from, to, rows }) => `${from}${to} ${rows}`);
  expect(counts(["AB", "AC", "BC"], { A: [0, 10], B: [3, 2], C: [9, 0] })).toEqual(["AB 3", "AC 7", "BC 2"]);
  expect(counts(["AC", "AD", "BC", "BD"], { A: [0, 4], B: [0, 4], C: [4, 0], D: [4, 0] })).toEqual([]);
});

test("a failure keeps the lines that say why", async () => {
  const log = [
    "2026/01/01 10:00:00 - Source.0 - ERROR: Unexpected error",
    "2026/01/01 10:00:00 - Source.0 - ERROR: org.apache.hop.core.exception.HopException: ",
    "2026/01/01 10:00:00 - Source.0 - The cause",
    "2026/01/01 10:00:00 - Source.0 - \tat org.apache.hop.Some.method(Some.java:1)",
    "2026/01/01 10:00:00 - Rows.0 - ERROR: It was stopped",
  ].join("\n");
  const clone = await cloneOf({ transforms: counting(1) }, [main("Source")]);
  expect(failureOf({ log }, clone).message).toBe('Transform "Source" failed on Hop:\n  The cause');
});
