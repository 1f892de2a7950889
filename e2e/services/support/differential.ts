import { cpSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { unzipSync } from "fflate";
import { Topology } from "../../../kernel-lib/src/engine/topology";
import { InspectorError, Refusal } from "../../../kernel-lib/src/errors";
import { readCubeFile } from "../../../kernel-lib/src/formats/hop-rows/cube-file";
import { readPipeline } from "../../../kernel-lib/src/pipeline/load";
import { registry } from "../../../kernel-lib/src/transforms/registry";
import type { Field } from "../../../kernel-lib/src/values/field";
import { type Row, Unconverted } from "../../../kernel-lib/src/values/value";
import { encodeValue } from "../../../kernel-lib/src/values/wire";
import {
  ENVIRONMENT,
  folderWith,
  type PipelineSpec,
  runStreams,
  savePipeline,
  sourceOf,
} from "../../../kernel-lib/test/support/pipelines";
import { relocatedXml, tapMainStreams } from "./main-taps";
import { describeWithHop, runInOneJvm } from "./real-hop";

export interface Case extends PipelineSpec {
  /** The files of its project, which is `${PROJECT_HOME}`. */
  files?: Record<string, string | Uint8Array>;
  /** The transforms whose MAIN streams are compared, copy by copy. By default those that no hop leaves. */
  compare?: string[];
  /** For rows whose order Hop leaves to its threads. */
  unordered?: boolean;
  /** Fields that are compared only for being null: messages, clocks, random values. */
  opaque?: string[];
  /** Both must fail. A fixed case must otherwise succeed, so that a slip in it cannot pass as agreement. */
  fails?: boolean | "maybe";
  /** Something outside the project, such as a database: reset before each engine runs, and compared after. */
  outside?: { reset(project: string): Promise<void>; state(): Promise<unknown> };
}

/** Stands for the project's folder where Hop resolves no variables, such as in a grid's cells. */
export const PROJECT_FOLDER = "@PROJECT_FOLDER@";

/** Seeded cases, named "NAME 1" and so on. DIFFERENTIAL_SEED and DIFFERENTIAL_SCALE give others and more. */
export function generated(name: string, count: number, cases: fc.Arbitrary<Case>): Record<string, Case> {
  const { DIFFERENTIAL_SEED = "1", DIFFERENTIAL_SCALE = "1" } = process.env;
  const drawn = fc.sample(fc.noBias(cases), {
    seed: Number(DIFFERENTIAL_SEED),
    numRuns: count * Number(DIFFERENTIAL_SCALE),
  });
  return Object.fromEntries(
    drawn.map((spec, index) => [`${name} ${index + 1}`, { fails: "maybe", ...spec }]),
  );
}

/** One test per case: both engines give the same fields, rows and files, or both fail. Call it once per file. */
export function compareWithHop(cases: Record<string, Case>) {
  describeWithHop("as in Hop", () => {
    const runs = new Map<string, ReturnType<typeof prepare> & { ending: string; log: string }>();
    beforeAll(async () => {
      const prepared = Object.values(cases).map(prepare);
      for (const [index, { outside }] of Object.values(cases).entries()) {
        await outside?.reset(prepared[index].project);
      }
      const outcomes = await runInOneJvm(prepared.map(({ tapped, project }) => ({ file: tapped, project })));
      Object.keys(cases).forEach((name, index) => runs.set(name, { ...prepared[index], ...outcomes[index] }));
    });

    test.each(Object.keys(cases))("%s", async (name) => {
      const spec = cases[name];
      const run = runs.get(name)!;
      const hopFiles = filesIn(run.project);
      // Both engines see the same paths.
      renameSync(run.project, join(run.scratch, "after-hop"));
      renameSync(join(run.scratch, "original"), run.project);
      const hopState = await spec.outside?.state();
      await spec.outside?.reset(run.project);
      const ours = await runStreams(run.file, run.streams, { write: "all" }).catch((error) => ({
        error,
        streams: [],
      }));
      try {
        if (ours.error && (ours.error instanceof Refusal || hasBug(ours.error))) throw ours.error;
        expect(ours.error ? "failed" : "ok").toBe(run.ending);
        if (spec.fails !== "maybe") expect(run.ending).toBe(spec.fails ? "failed" : "ok");
        expect(await spec.outside?.state()).toEqual(hopState);
        if (ours.error) return;
        for (const [index, stream] of ours.streams.entries()) {
          expect(comparable(stream, spec)).toEqual(comparable(await readTap(run.tapFiles[index]), spec));
        }
        expect(filesIn(run.project)).toEqual(hopFiles);
      } catch (error) {
        const details = [
          `Case: ${JSON.stringify(spec)}`,
          `Ours: ${ours.error?.message}`,
          `Hop: ${run.log.slice(0, 1500)}`,
        ];

        (error as Error).message = [(error as Error).message, ...details].join("\n");
        throw error;
      }
    });
  });
}

function prepare(spec: Case) {
  const file = savePipeline(spec, spec.files);
  const [project, scratch] = [dirname(file), folderWith()];
  writeFileSync(file, readFileSync(file, "utf8").replaceAll(PROJECT_FOLDER, project));
  cpSync(project, join(scratch, "original"), { recursive: true });
  const pipeline = readPipeline(sourceOf(file));
  const topology = new Topology(pipeline, registry);
  const { graph } = pipeline;
  const names = spec.compare ?? graph.order.filter((name) => graph.successors(name).length === 0);
  const { root, files } = tapMainStreams(pipeline.root, topology, names, scratch);
  const tapped = join(scratch, "tapped.hpl");
  writeFileSync(tapped, relocatedXml(root, pipeline));
  const streams = names.flatMap((transform) => topology.perCopy({ transform, kind: "MAIN" }));
  return { file, project, scratch, tapped, streams, tapFiles: [...files.values()].flat() };
}

/** Whether the failure is a crash of ours, not an error that we mean to report. */
function hasBug(error: Error): boolean {
  return !(error instanceof InspectorError) || (error.cause instanceof Error && hasBug(error.cause));
}

async function readTap(file: string) {
  const stream = { fields: [] as readonly Field[], rows: [] as Row[] };
  for await (const { fields, rows } of readCubeFile(file, ENVIRONMENT)) {
    stream.fields = fields;
    for (const row of rows) stream.rows.push(row);
  }
  return stream;
}

function comparable(
  { fields, rows }: { fields: readonly Field[]; rows: Row[] },
  { unordered, opaque = [] }: Case,
) {
  const lines = rows.map((row) =>
    JSON.stringify(
      row.map((value, index) => {
        if (opaque.includes(fields[index].name)) return value !== null;
        return value instanceof Unconverted ? { unconverted: value.text } : encodeValue(value);
      }),
    ),
  );
  // For a stream without rows Hop reports the fields that its editor would show, which may differ in details.
  const describe = rows.length > 0 ? fieldSummary : ({ name, type }: Field) => ({ name, type });
  return { fields: fields.map(describe), rows: unordered ? lines.sort() : lines };
}

/** The settings that can change later rows. */
function fieldSummary({ name, type, length, mask, trim, caseInsensitive, descending, ...field }: Field) {
  const isDecimal = type === "Number" || type === "BigNumber";
  const symbols = [field.decimalSymbol ?? ".", field.groupingSymbol ?? ","];
  const precision = isDecimal ? field.precision : undefined;
  return {
    name,
    type,
    length: Math.max(length ?? -1, -1),
    precision,
    mask,
    trim: trim ?? "none",
    symbols,
    caseInsensitive,
    descending,
  };
}

/** Compressed files count by their content, since compressors differ. */
function filesIn(folder: string) {
  const text = (bytes: Uint8Array) =>
    Buffer.from(bytes)
      .toString("latin1")
      .split(/(?<=\r\n|\r(?!\n)|\n)/)
      .map((line) => JSON.stringify(line));
  const contentOf = (path: string) => {
    if (statSync(path).isDirectory()) return "folder";
    const bytes = readFileSync(path);
    if (path.endsWith(".zip"))
      return Object.entries(unzipSync(bytes)).map(([name, entry]) => [name, text(entry)]);
    return text(path.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  };
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return Object.fromEntries(names.map((name) => [name, contentOf(join(folder, name))]));
}
