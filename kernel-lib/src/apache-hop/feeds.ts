import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type { Engine, RunOptions, Section } from "../engine/engine";
import type { Topology } from "../engine/topology";
import { InspectorError } from "../errors";
import { DataOutput, writeRowLayout } from "../formats/hop-rows-writer";
import { streamLabel } from "../protocol/labels";
import type { StreamId } from "../protocol/result";
import type { Field } from "../values/field";
import { type Row, Unconverted } from "../values/value";
import { allCopiesKey, type Clone } from "./clone";
import type { RunFolder } from "./run-folder";
import { takesHandedRows } from "./stand-ins";

type Put = (rows: readonly Row[]) => Promise<void>;

/** Writes the caches and inputs that the clone reads, as Hop's binary rows. Gives the notes on the inputs. */
export async function writeFeeds(
  { feeds }: Clone,
  section: Section,
  { topology, builtin, folder }: { topology: Topology; builtin: Engine; folder: RunFolder },
  options: RunOptions,
): Promise<string[]> {
  const write = async (
    stream: StreamId,
    fields: readonly Field[],
    fill: (put: Put) => Promise<void>,
  ): Promise<void> => {
    const stem = feeds.get(allCopiesKey(stream));
    if (stem)
      await writeCube(join(folder.here, stem + (stream.copy ?? 0)), folder.fileMode, stream, fields, fill);
  };
  for (const { stream, fields, batches } of section.feeds) {
    await write(stream, fields, async (put) => {
      for await (const rows of batches()) {
        options.signal.throwIfAborted();
        await put(rows);
      }
    });
  }

  const notes = new Set<string>();
  const { graph, source } = section.pipeline;
  const receivers = [...section.running].filter((name) =>
    takesHandedRows(graph.get(name), graph.predecessors(name)),
  );
  for (const stream of receivers.flatMap((transform) => topology.perCopy({ transform, kind: "MAIN" }))) {
    const run = await builtin.prepare({
      pipeline: { ...section.pipeline, source: { ...source, runConfig: undefined } },
      ...{ running: new Set([stream.transform]), streams: [stream], inputs: section.inputs },
      ...{ feeds: [], write: new Set<string>() },
    });
    await write(stream, run.fieldsOf(stream), async (accept) => {
      const outcome = await run.execute([{ stream, accept, satisfied: false }], options);
      options.signal.throwIfAborted();
      if (outcome.error) throw outcome.error;
      for (const note of outcome.notes) notes.add(note);
    });
  }
  return [...notes];
}

async function writeCube(
  path: string,
  mode: number,
  stream: StreamId,
  fields: readonly Field[],
  fill: (put: Put) => Promise<void>,
): Promise<void> {
  const gzip = createGzip({ level: 1 });
  const written = pipeline(gzip, createWriteStream(path, { mode }));
  written.catch(() => {});
  const output = new DataOutput();
  const writeRow = writeRowLayout(output, fields);
  const hasLazy = fields.some(({ lazy }) => lazy);
  try {
    await fill(async (rows) => {
      for (const row of rows) {
        const unconverted = hasLazy ? row.find((value) => value instanceof Unconverted) : undefined;
        if (unconverted) {
          throw new InspectorError(
            `The cache of ${streamLabel(stream)} cannot be handed to Hop: lazy conversion left a value as text. ${unconverted.reason}`,
          );
        }
        writeRow(row);
      }
      if (!gzip.write(output.take())) await Promise.race([once(gzip, "drain"), written]);
    });
  } finally {
    gzip.end(output.take());
    await written;
  }
}
