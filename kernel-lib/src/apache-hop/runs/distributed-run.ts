import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { Batch } from "../../columns/batch";
import type { RunOptions, RunOutcome, Section, Tap } from "../../engine/engine";
import { producerOf, streamKey } from "../../engine/topology";
import { InspectorError, messageOf } from "../../errors";
import { reach } from "../../pipeline/graph";
import { countLabel, streamLabel } from "../../protocol/labels";
import type { StreamId } from "../../protocol/result";
import type { Table } from "../../values/value";
import { allCopiesKey, type CloneTap } from "../clone/clone";
import { HopRun } from "./hop-run";
import type { RunFolder } from "./run-folder";
import { tapBatches } from "./tap-file";
import type { Staged, Venue } from "./venue";

/** The files that the workers left of one stream, and what the engine says they should hold. */
interface Parts {
  readonly files: readonly string[];
  readonly folder: RunFolder;
  readonly writtenRows: number;
  /** More than were written, where only the first rows are wanted. */
  readonly streamRows: number;
}

/**
 * A run on Spark or Beam. Spark computes only one end of a pipeline, and may compute what lies above a fork twice.
 * So each stream is a job of its own that ends at its tap, and each worker writes one part.
 */
export class DistributedRun extends HopRun {
  private readonly parts = new Map<string, Parts>();

  protected async begin(venue: Venue, signal: AbortSignal): Promise<void> {
    for (const stream of this.plan.section.streams) {
      const staged = await venue.stage(sectionFor(stream, this.plan.section));
      const notes = [...staged.notes];
      this.stagings.push({ ...staged, notes });
      await staged.run.follow(signal);
      if (!staged.run.hasSucceeded) throw this.failureOf(staged);

      const parts = await partsOf(staged, stream);
      const [first] = parts.files;
      this.parts.set(streamKey(stream), parts);
      if (!first) checkRowCount(0, parts, stream);
      for await (const { fields } of first ? this.read(first, stream) : []) {
        this.fields.set(streamKey(stream), fields);
        break;
      }
      notes.push(
        first
          ? `${streamLabel(stream)} came in ${countLabel(parts.files.length, "part")}.`
          : `${streamLabel(stream)} is empty, and this engine does not tell the fields of an empty stream.`,
      );
    }
  }

  async execute(taps: readonly Tap[], { signal }: RunOptions): Promise<RunOutcome> {
    const ended: Tap[] = [];
    try {
      for (const tap of taps) {
        const parts = this.parts.get(streamKey(tap.stream)) as Parts;
        let rowCount = 0;
        for (const file of parts.files) {
          for await (const { rows } of this.read(file, tap.stream)) {
            if (signal.aborted) return this.outcome("aborted", ended);
            rowCount += rows.length;
            await tap.accept(Batch.ofRows(rows));
          }
        }
        checkRowCount(rowCount, parts, tap.stream);
        if (rowCount === parts.streamRows) ended.push(tap);
      }
    } catch (error) {
      return this.outcome(error as Error);
    }
    return this.outcome("completed", ended);
  }

  private async *read(file: string, stream: StreamId): AsyncGenerator<Table> {
    try {
      yield* tapBatches(
        file,
        this.reading(stream, () => false),
      );
    } catch (error) {
      throw new InspectorError(
        `The part ${basename(file)} of ${streamLabel(stream)} is not whole: ${messageOf(error)}`,
      );
    }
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

async function partsOf({ clone, run, folder }: Staged, stream: StreamId): Promise<Parts> {
  const { splitter, writer, stem } = clone.taps.get(allCopiesKey(stream)) as CloneTap;
  const readBy = (name: string): number =>
    (run.status?.copies ?? []).reduce((sum, { transform, read }) => sum + (transform === name ? read : 0), 0);
  const names = (await readdir(folder.here)).filter((name) => name.startsWith(stem));
  // In the order of the partitions. A worker without rows writes no file.
  const files = names
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((name) => join(folder.here, name));
  return { files, folder, writtenRows: readBy(writer), streamRows: readBy(splitter) };
}

function checkRowCount(rowCount: number, { writtenRows, folder }: Parts, stream: StreamId): void {
  if (rowCount === writtenRows) return;
  const cause =
    rowCount < writtenRows
      ? `Parts are missing: every worker must reach the folder ${folder.there}.`
      : "A worker may have been run again.";
  throw new InspectorError(
    `The job wrote ${countLabel(writtenRows)} of ${streamLabel(stream)}, and its parts hold ${countLabel(rowCount)}. ${cause}`,
  );
}
