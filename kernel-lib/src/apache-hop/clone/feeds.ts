import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import type { Engine, RunOptions, Section } from "../../engine/engine";
import type { Topology } from "../../engine/topology";
import { writeCubeLayout } from "../../formats/hop-rows/cube-writer";
import { DataOutput } from "../../formats/hop-rows/java-data";
import { environmentOf } from "../../pipeline/load";
import type { StreamId } from "../../protocol/result";
import type { Field, ValueEnvironment } from "../../values/field";
import type { Row } from "../../values/value";
import type { RunFolder } from "../runs/run-folder";
import { allCopiesKey, type Clone } from "./clone";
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
    if (!stem) return;
    const file = createWriteStream(join(folder.here, stem + (stream.copy ?? 0)), { mode: folder.fileMode });
    await writeCube(file, fields, environmentOf(section.pipeline), fill);
  };
  for (const { stream, fields, batches } of section.feeds) {
    await write(stream, fields, async (put) => {
      for await (const { rows } of batches()) {
        options.signal.throwIfAborted();
        await put(rows);
      }
    });
  }

  const notes = new Set<string>();
  const { source } = section.pipeline;
  const receivers = [...section.running].filter((name) => takesHandedRows(topology, name));
  for (const stream of receivers.flatMap((transform) => topology.perCopy({ transform, kind: "MAIN" }))) {
    const run = await builtin.prepare({
      pipeline: { ...section.pipeline, source: { ...source, runConfig: undefined } },
      running: new Set([stream.transform]),
      streams: [stream],
      inputs: section.inputs,
      feeds: [],
      write: new Set<string>(),
    });
    await write(stream, run.fieldsOf(stream), async (put) => {
      const outcome = await run.execute(
        [{ stream, accept: ({ rows }) => put(rows), satisfied: false }],
        options,
      );
      options.signal.throwIfAborted();
      if (outcome.error) throw outcome.error;
      for (const note of outcome.notes) notes.add(note);
    });
  }
  return [...notes];
}

async function writeCube(
  file: Writable,
  fields: readonly Field[],
  environment: ValueEnvironment,
  fill: (put: Put) => Promise<void>,
): Promise<void> {
  const gzip = createGzip({ level: 1 });
  const written = pipeline(gzip, file);
  written.catch(() => {});
  const output = new DataOutput();
  const writeRow = writeCubeLayout(output, fields, environment);
  try {
    await fill(async (rows) => {
      rows.forEach(writeRow);
      if (!gzip.write(output.take())) await Promise.race([once(gzip, "drain"), written]);
    });
  } finally {
    gzip.end(output.take());
    await written;
  }
}
