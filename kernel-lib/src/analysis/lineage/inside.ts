// Looks into the pipeline that a mapping or an executor runs, by recording it alone on the rows that it got.
import { basename } from "node:path";
import { writeDerivedLayer } from "../../capture/derived-layer";
import type { Handing } from "../../engine/passing";
import { Topology } from "../../engine/topology";
import { InspectorError } from "../../errors";
import { standingAlone } from "../../jobs/child-run";
import { callOf, childOf } from "../../pipeline/children";
import { startedTransforms } from "../../pipeline/definition";
import type { PipelineInput } from "../../pipeline/inputs";
import { type PipelineSource, readPipeline } from "../../pipeline/load";
import { digestSql } from "../../store/column-sql";
import { digestOf } from "../../store/manifest";
import type { RowStore } from "../../store/parts";
import { registry } from "../../transforms/registry";
import type { Row } from "../../values/value";
import type { Analysis } from "./analysis";
import type { Flow } from "./flow";
import { InputRows } from "./input-rows";
import { recordingsForTrace } from "./plan";
import type { TransformInput } from "./transform-input";

/** Where the runs of an executor differ, each is recorded by itself. */
export const MAX_RECORDED_RUNS = 30;

export interface InnerRun {
  readonly flow: Flow;
  readonly file: string;
  /** The child's transforms that take the rows and give some back, if it has them. */
  readonly entry?: string;
  readonly exit?: string;
  /** Its share of the parent's input and of `results`, by position. */
  readonly firstInput: number;
  readonly inputCount: number;
  readonly firstResult: number;
  readonly results: InputRows;
}

export interface Inside {
  readonly runs: readonly InnerRun[];
  /** What the parent put out of the child's rows. */
  readonly results: InputRows;
}

const known = new WeakMap<TransformInput, Promise<Inside | string>>();

/** A text says why not, as the end of a sentence. */
export function lookInside(
  analysis: Analysis,
  input: TransformInput,
  handing: Handing,
): Promise<Inside | string> {
  const inside =
    known.get(input) ??
    recordRuns(analysis, input, handing).catch((error: unknown) => {
      input.flow.scratch.signal.throwIfAborted();
      if (!(error instanceof InspectorError)) throw error;
      return `its pipeline cannot be recorded by itself (${error.message.replace(/\.$/, "")})`;
    });
  known.set(input, inside);
  return inside;
}

async function recordRuns(
  analysis: Analysis,
  input: TransformInput,
  handing: Handing,
): Promise<Inside | string> {
  const { flow, name, received, outputs } = input;
  const { pipeline } = flow.topology;
  if (flow.topology.copies(name) > 1) return "it runs in several copies";
  if (!received.isOrdered) return "its rows come in no fixed order";
  if (received.count === 0) return "it got no rows";
  const results = InputRows.of(
    outputs.filter(({ id }) => id.kind !== "ERROR" && id.peer === handing.resultsTo),
  );
  const runs: InnerRun[] = [];
  const add = async (source: PipelineSource, inputCount: number): Promise<void> => {
    const inner = await analysis.record(source, (topology) => recordingsForTrace(topology, {}));
    const [entry, exit] = [handing.entry, handing.exit].map((type) => transformOf(inner.topology, type));
    const last = runs.at(-1);
    runs.push({
      ...{ flow: inner, file: basename(source.file), entry, exit, inputCount },
      firstInput: last ? last.firstInput + last.inputCount : 0,
      firstResult: last ? last.firstResult + last.results.count : 0,
      results: InputRows.of(exit === undefined || handing.resultsTo === "" ? [] : inner.outputs(exit)),
    });
  };

  // A child that treats each row by itself gives the same rows in one run as in many.
  if (!handing.parameters?.length) {
    const alone = standingAlone(childOf(pipeline, name, 0, registry), pipeline.source);
    const entry = transformOf(new Topology(readPipeline(alone), registry), handing.entry);
    const inputs = entry === undefined ? undefined : { [entry]: await handedRows(input, handing) };
    await add({ ...alone, inputs }, received.count);
    if (await giveTheSame(flow, runs, results)) return { runs, results };
    runs.length = 0;
  }
  if (callOf(pipeline.graph.get(name), registry)?.runsPerGroup) {
    for (let taken = 0; taken < received.count;) {
      const { source, rowCount } = await analysis.recorder.childRun({
        source: flow.asked,
        transform: name,
        number: runs.length + 1,
      });
      taken += rowCount;
      if (((runs.length + 1) * received.count) / taken > MAX_RECORDED_RUNS)
        return `it runs its pipeline more than ${MAX_RECORDED_RUNS} times. To look into one run, use childRun`;
      await add(source, rowCount);
    }
    if (await giveTheSame(flow, runs, results)) return { runs, results };
  }
  return "its pipeline gives other rows when it runs by itself";
}

function transformOf({ pipeline: { definition, graph } }: Topology, type: string): string | undefined {
  const found = [...startedTransforms(definition)].filter(
    (name) => registry(graph.get(name).type)?.ids[0] === type,
  );
  if (found.length > 1) throw new InspectorError(`It has several transforms of the type ${type}.`);
  return found.at(0);
}

async function handedRows(
  { flow: { scratch }, received }: TransformInput,
  { names }: Handing,
): Promise<PipelineInput> {
  const [{ stream, isShare }, ...more] = received.links;
  let store: RowStore = stream.reader.store;
  if (isShare || more.length > 0) {
    async function* rows(): AsyncGenerator<Row[]> {
      for await (const batch of scratch.read(received.rows, { codec: received.codec, order: "position" }))
        yield batch.map(({ row }) => row);
    }
    const description = { ...stream.info, title: "" };
    ({ store } = await writeDerivedLayer(scratch.database, scratch.database.workFolder, description, rows()));
  }
  const { folder, parts } = store;
  return {
    digest: digestOf([names, store.fields, parts.map(({ sha256 }) => sha256)]),
    fields: store.fields.map((field, position) => ({ ...field, name: names[position] })),
    typed: true,
    content: { layer: stream.info.id, folder, parts },
  };
}

async function giveTheSame(
  { scratch }: Flow,
  runs: readonly InnerRun[],
  results: InputRows,
): Promise<boolean> {
  const digests = ({ rows, fields }: InputRows, first = 0): string =>
    `SELECT position + ${first} AS position, ${digestSql(fields, [...fields.keys()])} AS digest FROM ${rows}`;
  const giving = runs.filter((run) => run.results.count > 0);
  if (giving.reduce((count, run) => count + run.results.count, 0) !== results.count) return false;
  const own = giving.map((run) => digests(run.results, run.firstResult)).join(" UNION ALL ");
  return !own || !(await scratch.has(`(${own}) ANTI JOIN (${digests(results)}) USING (position, digest)`));
}
