import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { RunOptions, RunOutcome, Section, Tap } from "../engine/engine";
import { producerOf, streamKey } from "../engine/topology";
import { InspectorError, messageOf } from "../errors";
import { reach } from "../pipeline/graph";
import { streamLabel } from "../protocol/labels";
import type { StreamId } from "../protocol/result";
import { allCopiesKey, type CloneTap } from "./clone";
import { HopRun } from "./hop-run";
import { tapBatches } from "./tap-file";
import type { Staged, Venue } from "./venue";

/** What one partition wrote of a stream. */
export interface Part {
  readonly partition: number;
  readonly file: string;
  readonly rows: number;
}

/**
 * A run on Hop's native Spark engine. That computes one end of a pipeline, and may compute what lies above a fork
 * twice. So each stream is a job of its own that ends at its tap, and each partition writes one part.
 */
export class SparkRun extends HopRun {
  private readonly parts = new Map<string, { parts: Part[]; total: number }>();

  protected async begin(venue: Venue, signal: AbortSignal): Promise<void> {
    for (const stream of this.plan.section.streams) {
      const staged = await venue.stage(sectionFor(stream, this.plan.section));
      const notes: string[] = [];
      this.stagings.push({ ...staged, notes });
      await staged.run.follow(signal);
      if (!staged.run.hasSucceeded) throw this.failureOf(staged);

      const { parts, total } = await partsOf(staged, stream);
      this.parts.set(streamKey(stream), { parts, total });
      for await (const { fields } of parts.length > 0 ? this.read(parts[0], stream) : []) {
        this.fields.set(streamKey(stream), fields);
        break;
      }
      notes.push(
        ...staged.notes,
        parts.length === 0
          ? `${streamLabel(stream)} is empty, and Spark does not tell the fields of an empty stream.`
          : `${streamLabel(stream)} came from ${parts.length === 1 ? "1 partition" : `${parts.length} partitions`}.`,
      );
    }
  }

  async execute(taps: readonly Tap[], { signal }: RunOptions): Promise<RunOutcome> {
    const ended: Tap[] = [];
    try {
      for (const tap of taps) {
        const { parts = [], total = 0 } = this.parts.get(streamKey(tap.stream)) ?? {};
        let rowCount = 0;
        for (const part of parts) {
          if (tap.satisfied) break;
          for await (const { rows } of this.read(part, tap.stream)) {
            if (signal.aborted) return this.outcome("aborted", ended);
            rowCount += rows.length;
            await tap.accept(rows);
          }
        }
        if (rowCount === total) ended.push(tap);
        else if (!tap.satisfied) throw new InspectorError(`Parts of ${streamLabel(tap.stream)} are missing.`);
      }
    } catch (error) {
      return this.outcome(error as Error);
    }
    return this.outcome("completed", ended);
  }

  private async *read({ partition, file, rows }: Part, stream: StreamId): ReturnType<typeof tapBatches> {
    const damaged = (why: string): InspectorError =>
      new InspectorError(`The part of partition ${partition} of ${streamLabel(stream)} is not whole: ${why}`);
    let rowCount = 0;
    try {
      for await (const batch of tapBatches(
        file,
        this.reading(stream, () => false),
      )) {
        rowCount += batch.rows.length;
        yield batch;
      }
    } catch (error) {
      throw damaged(messageOf(error));
    }
    if (rowCount !== rows) throw damaged(`it has ${rowCount} of ${rows} rows.`);
  }
}

function sectionFor(stream: StreamId, section: Section): Section {
  const { graph } = section.pipeline;
  const above = reach([producerOf(stream)], (name) =>
    section.running.has(name) ? graph.predecessors(name) : [],
  );
  return {
    ...section,
    streams: [stream],
    running: new Set([...above].filter((name) => section.running.has(name))),
    feeds: section.feeds.filter((feed) => above.has(feed.stream.transform)),
  };
}

/** The partitions that Spark reports rows for, each of which must have left its file. */
async function partsOf(
  { clone, run, folder }: Staged,
  stream: StreamId,
): Promise<{ parts: Part[]; total: number }> {
  const { splitter, writer, stem } = clone.taps.get(allCopiesKey(stream)) as CloneTap;
  const copies = run.status?.copies ?? [];
  const parts = copies
    .filter(({ transform, output }) => transform === writer && output > 0)
    .map(({ copy, output }) => ({ partition: copy, file: join(folder.here, stem + copy), rows: output }))
    .sort((a, b) => a.partition - b.partition);
  const present = new Set(await readdir(folder.here));
  const missing = parts.filter(({ partition }) => !present.has(stem + partition));
  if (missing.length > 0) {
    throw new InspectorError(
      `Spark finished, but ${missing.length} of the ${parts.length} parts of ${streamLabel(stream)} are not in ` +
        `${folder.here}. Every executor must reach that folder, as ${folder.there}.`,
    );
  }
  const total = copies.reduce((sum, { transform, read }) => sum + (transform === splitter ? read : 0), 0);
  return { parts, total };
}
