import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { BuiltinEngine } from "../../src/engine/builtin-engine";
import { producerOf } from "../../src/engine/topology";
import { type PipelineSource, readPipeline } from "../../src/pipeline/load";
import type { StreamId } from "../../src/protocol/result";
import { registry } from "../../src/transforms/registry";
import { convertedRow } from "../../src/values/value";
import type { Row } from "../../src/values/value";

/** How the pipelines of tests convert values. */
export const ENVIRONMENT = { timeZone: "Europe/Zurich", locale: "en-US", emptyStringDiffersFromNull: false };

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A folder with these files, removed after the test file. */
export function folderWith(files: Record<string, string | Uint8Array> = {}) {
  const folder = mkdtempSync(join(tmpdir(), "hop-inspector-test-"));
  folders.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}

/** Settings as XML: an array repeats its tag, a boolean is Y or N, null is an empty element. */
export function xml(settings: object): string {
  return Object.entries(settings)
    .flatMap(([tag, value]) => (Array.isArray(value) ? value : [value]).map((item) => element(tag, item)))
    .join("");
}

function element(tag: string, value: unknown) {
  if (value === undefined) return "";
  if (value === null) return `<${tag}/>`;
  if (typeof value === "object") return `<${tag}>${xml(value)}</${tag}>`;
  const text = typeof value === "boolean" ? (value ? "Y" : "N") : String(value);
  return `<${tag}>${text.replace(/[<>&\r]/g, (character) => `&#${character.charCodeAt(0)};`)}</${tag}>`;
}

export interface PipelineSpec {
  /** By name: each transform's `type` and settings. */
  transforms: Record<string, { type: string; [setting: string]: unknown }>;
  /** Chains such as "A > B > C"; "A x B" is a disabled hop. By default one chain through all transforms. */
  hops?: string[];
  /** Each needs `source_transform` and `target_transform`, and a hop between them. */
  errors?: object[];
  /** Declared parameters with their defaults. */
  parameters?: Record<string, string>;
}

export function pipelineXml({ transforms, hops, errors = [], parameters = {} }: PipelineSpec) {
  const hop = (hops ?? [Object.keys(transforms).join(" > ")]).flatMap((chain) => {
    const [first, ...rest] = chain.split(/ ([>x]) /);
    return rest.flatMap((arrow, index) =>
      index % 2 ? [] : [{ from: rest[index - 1] ?? first, to: rest[index + 1], enabled: arrow === ">" }],
    );
  });
  const parameter = Object.entries(parameters).map(([name, default_value]) => ({ name, default_value }));
  return `<?xml version="1.0" encoding="UTF-8"?>\n${xml({
    pipeline: {
      info: { name: "test", pipeline_type: "Normal", parameters: { parameter } },
      order: { hop },
      transform: Object.entries(transforms).map(([name, settings], index) => ({
        name,
        distribute: true,
        copies: 1,
        GUI: { xloc: 100 + 150 * index, yloc: 100 },
        ...settings,
      })),
      transform_error_handling: { error: errors.map((error) => ({ is_enabled: true, ...error })) },
    },
  })}`;
}

/** A DataGrid. A field is "name:Type", or its settings. */
export function grid(fields: (string | object)[], lines: (string | number | bigint | null)[][]) {
  const field = fields.map((spec) => ({
    length: -1,
    precision: -1,
    ...(typeof spec === "string" ? { name: spec.split(":")[0], type: spec.split(":")[1] ?? "String" } : spec),
  }));
  return { type: "DataGrid", fields: { field }, data: { line: lines.map((item) => ({ item })) } };
}

/** Saves the pipeline as test.hpl in a new project folder, beside `files`. */
export function savePipeline(spec: PipelineSpec, files: Record<string, string | Uint8Array> = {}) {
  return join(
    folderWith({ "project-config.json": "{}", ...files, "test.hpl": pipelineXml(spec) }),
    "test.hpl",
  );
}

export function sourceOf(file: string, options: Partial<PipelineSource> = {}): PipelineSource {
  const { timeZone, locale } = ENVIRONMENT;
  return { file, workingFolder: dirname(file), parameters: {}, variables: {}, timeZone, locale, ...options };
}

export interface RunSettings extends Partial<PipelineSource> {
  files?: Record<string, string | Uint8Array>;
  write?: string[] | "all";
  /** Stops once every stream has this many rows. */
  limit?: number;
  engine?: BuiltinEngine;
  signal?: AbortSignal;
}

/** Runs what the streams need in this process. A refusal throws; a failure is in `error`. */
export async function runStreams(
  pipeline: PipelineSpec | string,
  wanted: (string | StreamId)[],
  { files, write = [], limit = Infinity, engine, signal, ...options }: RunSettings = {},
) {
  const file = typeof pipeline === "string" ? pipeline : savePipeline(pipeline, files);
  const loaded = readPipeline(sourceOf(file, options));
  const streams = wanted.map((stream) =>
    typeof stream === "string" ? ({ transform: stream, kind: "MAIN" } as StreamId) : stream,
  );
  const prepared = await (engine ?? new BuiltinEngine(registry)).prepare({
    pipeline: loaded,
    running: loaded.graph.upstream(write === "all" ? loaded.graph.order : streams.map(producerOf)),
    feeds: [],
    streams,
    write: write === "all" ? write : new Set(write),
  });
  const taps = streams.map((stream) => ({
    stream,
    fields: prepared.fieldsOf(stream),
    rows: [] as Row[],
    accept(rows: Iterable<Row>) {
      for (const row of rows) if (this.rows.length < limit) this.rows.push(convertedRow(row));
    },
    get satisfied() {
      return this.rows.length >= limit;
    },
  }));
  const outcome = await prepared.execute(taps, {
    signal: signal ?? new AbortController().signal,
    scratchFolder: folderWith(),
  });
  return {
    ...outcome,
    streams: taps,
    held: prepared.held,
    hops: prepared.hopCounts(),
    folder: dirname(file),
  };
}

/** The fields and rows of one stream: by default MAIN of the last transform. Throws if the run fails. */
export async function runStream(pipeline: PipelineSpec, stream?: string | StreamId, settings?: RunSettings) {
  const run = await runStreams(pipeline, [stream ?? Object.keys(pipeline.transforms).at(-1)!], settings);
  if (run.error) throw run.error;
  const { fields, rows } = run.streams[0];
  return { fields, names: fields.map((field) => field.name), rows, notes: run.notes, folder: run.folder };
}
