import { isDeepStrictEqual } from "node:util";
import { Batch } from "../../../src/columns/batch";
import { BuiltinEngine } from "../../../src/engine/builtin-engine";
import { copyContext } from "../../../src/engine/configure";
import type { Feed } from "../../../src/engine/engine";
import { byName } from "../../../src/engine/passage";
import { type Passage } from "../../../src/engine/passing";
import { type StepFacts } from "../../../src/engine/transform";
import type { Topology } from "../../../src/engine/topology";
import { ValueWords } from "../../../src/engine/value-words";
import { InspectorError } from "../../../src/errors";
import type { StreamId } from "../../../src/protocol/result";
import { registry } from "../../../src/transforms/registry";
import { valueText } from "../../../src/values/cell-text";
import { converted, type Row, type Value } from "../../../src/values/value";
import { type Case, REFERENCE_RELEASE, setUp } from "./case";

/** Ways to change a column that keep its type. */
const CHANGES: ((column: Value[]) => Value[])[] = [
  (column) => [...column.slice(1), ...column.slice(0, 1)],
  (column) => column.map((value, line) => (line === 0 ? null : value)),
];

/** Holds some of the cases, evenly spread, to `passes`. DIFFERENTIAL_SCALE takes more of them. */
export function holdToDeclarations(cases: Record<string, Case>, count = 12) {
  const all = Object.entries(cases).filter(
    ([, spec]) => spec.fails !== true && spec.opaque?.some((name) => name !== "why") !== true,
  );
  const stride = Math.ceil(all.length / count / Number(process.env.DIFFERENTIAL_SCALE ?? 1));
  for (const [name, spec] of all.filter((_, index) => index % stride === 0))
    test(
      `fields are made as declared: ${name}`,
      async () => expect((await changeEachColumn(spec)).untruths).toEqual([]),
      60_000,
    );
}

/**
 * Runs each transform alone, with one column of one input changed. An output field may then differ only if it is
 * made from that column, and the rows only if the column decides, or makes the transform fail or reject others.
 */
export async function changeEachColumn(spec: Case) {
  const { topology, project } = await setUp(spec, spec.releases?.[0] ?? REFERENCE_RELEASE);
  const { graph } = topology.pipeline;
  const run = async (names: Iterable<string>, streams: StreamId[], feeds: Feed[] = []) => {
    await spec.outside?.reset(project);
    return runSection(topology, new Set(names), streams, feeds, project);
  };
  const [untruths, effects] = [new Set<string>(), new Set<string>()];
  for (const name of graph.order) {
    const sources = graph.predecessors(name);
    const { type } = graph.get(name);
    if (
      sources.length === 0 ||
      type === "Dummy" ||
      [name, ...sources].some((one) => topology.copies(one) > 1)
    )
      continue;
    const inputs = await run(
      graph.upstream(sources),
      sources.map((source) => topology.streamOnHop(source, name)),
    );
    if (!inputs) continue;
    const outputsOf = (given: typeof inputs) => run([name], topology.outputs(name), given.map(asFeed));
    const before = await outputsOf(inputs);
    if (!before) continue;
    const passages = passagesOf(topology, name, inputs, before[0].fields);

    for (const [side, { fields, rows }] of inputs.entries()) {
      const passage = passages.find((one) => one.sources.includes(sources[side]));
      const {
        makes,
        decidedBy = [],
        columns = byName(fields, before[0].fields),
      }: Partial<Passage> = passage ?? { columns: [] };
      for (const [column, field] of fields.entries()) {
        if (makes === "anything" || decidedBy.includes(column)) continue;
        for (const change of CHANGES) {
          const values = change(rows.map((row) => row[column]));
          const changed = rows.map((row, line) => row.with(column, values[line]));
          const after = await outputsOf(inputs.with(side, { ...inputs[side], rows: changed }));
          // Rejected rows are told apart by their other fields.
          const rejects = (outputs: typeof inputs) =>
            outputs.flatMap(({ stream, rows }) =>
              stream.kind === "ERROR" ? rows.map((row) => row.toSpliced(column, 1).map(textOf)) : [],
            );
          if (!after || !isDeepStrictEqual(rejects(before), rejects(after))) continue;
          const cause = `"${field.name}" of "${sources[side]}"`;
          for (const [index, output] of before.entries()) {
            if (output.stream.kind === "ERROR") continue;
            if (output.rows.length !== after[index].rows.length) {
              untruths.add(`${cause} decides on the rows of "${name}"`);
              continue;
            }
            output.fields.forEach(({ name: made }, at) => {
              if (output.rows.every((row, line) => textOf(row[at]) === textOf(after[index].rows[line][at])))
                return;
              const isDeclared = makes?.[at]?.includes(column) ?? columns[column] === at;
              (isDeclared ? effects : untruths).add(`${cause} makes "${made}" of "${name}"`);
            });
          }
        }
      }
    }
  }
  return { untruths: [...untruths], effects: [...effects] };
}

const textOf = (value: Value) => valueText(converted(value), "UTC");

/** Undefined if the run fails or is refused. Lazily read values keep their bytes. */
async function runSection(
  topology: Topology,
  running: Set<string>,
  streams: StreamId[],
  feeds: Feed[],
  scratchFolder: string,
) {
  try {
    const prepared = await new BuiltinEngine(registry).prepare({
      pipeline: topology.pipeline,
      running,
      feeds,
      streams,
      write: "all",
    });
    const taps = streams.map((stream) => {
      const rows: Row[] = [];
      return {
        stream,
        fields: prepared.fieldsOf(stream),
        rows,
        satisfied: false,
        accept: (batch: readonly Row[]) => void rows.push(...batch),
      };
    });
    const { ending } = await prepared.execute(taps, { signal: new AbortController().signal, scratchFolder });
    return ending === "completed" ? taps : undefined;
  } catch (error) {
    if (!(error instanceof InspectorError)) throw error;
    return undefined;
  }
}

type Recorded = NonNullable<Awaited<ReturnType<typeof runSection>>>[number];

function asFeed({ stream, fields, rows }: Recorded): Feed {
  return {
    stream,
    fields,
    async *batches() {
      if (rows.length > 0) yield Batch.ofRows(rows);
    },
  };
}

export function passagesOf(
  topology: Topology,
  name: string,
  inputs: Pick<Recorded, "stream" | "fields">[],
  outputFields: StepFacts["outputFields"],
) {
  return topology.declarationOf(name)!.passes!({
    ...topology.neighbours(
      name,
      (source) => inputs.find(({ stream }) => stream.transform === source)!.fields,
    ),
    name,
    settings: topology.pipeline.graph.get(name).settings,
    context: copyContext(topology, name, 0),
    outputFields,
    outputCount: 0,
    words: new ValueWords("UTC", String),
    signal: new AbortController().signal,
    hopsFrom: () => [],
    column: String,
  });
}
