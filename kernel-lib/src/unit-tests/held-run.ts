import type { Batch } from "../columns/batch";
import { BuiltinEngine } from "../engine/builtin-engine";
import type { RunOptions, Section } from "../engine/engine";
import type { Topology } from "../engine/topology";
import { MemoryGuard } from "../system/memory-guard";
import { convertedRow, type Row, type Table } from "../values/value";

/** Runs transforms to their end with every writer held unless it `writes`, and gives the MAIN rows of those that are `wanted`. */
export async function rowsOfRun(
  topology: Topology,
  {
    running,
    wanted,
    inputs,
    writes,
  }: {
    writes?: boolean;
    running: ReadonlySet<string>;
    wanted: readonly string[];
    inputs?: Section["inputs"];
  },
  options: RunOptions,
): Promise<Table[]> {
  const streams = wanted.flatMap((transform) => topology.perCopy({ transform, kind: "MAIN" }));
  const section = {
    pipeline: topology.pipeline,
    running,
    feeds: [],
    inputs,
    streams,
    write: writes ? ("all" as const) : new Set<string>(),
  };
  const run = await new BuiltinEngine(topology.registry).prepare(section);
  const guard = new MemoryGuard("the rows of a unit test");
  const taps = streams.map((stream) => {
    const rows: Row[] = [];
    const accept = (batch: Batch): void => {
      for (const row of batch) guard.hold(row);
      for (const row of batch) rows.push(convertedRow(row));
    };
    return { stream, rows, accept, satisfied: false };
  });
  const { error } = await run.execute(taps, options);
  options.signal.throwIfAborted();
  if (error) throw error;
  return wanted.map((transform) => {
    const own = taps.filter(({ stream }) => stream.transform === transform);
    return { fields: run.fieldsOf(own[0].stream), rows: own.flatMap(({ rows }) => rows) };
  });
}
