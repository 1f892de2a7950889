import { join } from "node:path";
import { Batch } from "../../columns/batch";
import type { RunOptions, RunOutcome, Tap } from "../../engine/engine";
import { streamKey } from "../../engine/topology";
import { inContext, InspectorError, Refusal } from "../../errors";
import { streamLabel } from "../../protocol/labels";
import type { StreamId } from "../../protocol/result";
import type { Table } from "../../values/value";
import { allCopiesKey, type CloneTap, HEAD } from "../clone/clone";
import { HopRun } from "./hop-run";
import { tapBatches } from "./tap-file";
import type { Staged, Venue } from "./venue";

/** How long rows that Hop has written are still taken in after an abort. */
const DRAIN_MILLISECONDS = 2000;

interface Reader {
  readonly stream: StreamId;
  readonly batches: AsyncGenerator<Table>;
  next?: Table;
  rowCount: number;
  /** Hop closed the file, and all of it was read, before we asked for a stop. */
  closedByItself?: boolean;
  fault?: unknown;
}

interface Pair {
  readonly tap: Tap;
  readonly reader: Reader;
}

/** A run on Hop's local engine, here or on a server. The taps' files are read while Hop writes them. */
export class StreamingRun extends HopRun {
  private readonly stopper = new AbortController();
  private readers: Reader[] = [];
  /** Gives a fault of the server or the connection. */
  private followed?: Promise<Error | undefined>;
  private isOver = false;
  private overAt = Infinity;

  protected async begin(venue: Venue, signal: AbortSignal): Promise<void> {
    const { section } = this.plan;
    const staged = await venue.stage(section);
    this.stagings.push(staged);
    this.followed = staged.run
      .follow(AbortSignal.any([signal, this.stopper.signal]))
      .then(
        () => undefined,
        (error: Error) => error,
      )
      .finally(() => ([this.isOver, this.overAt] = [true, Date.now()]));
    this.readers = section.streams.map((stream) => {
      const name = tapOf(staged, stream).stem + (stream.copy ?? 0);
      const reading = this.reading(stream, () => !this.isOver);
      const [all, head] = [name, HEAD + name].map((file) =>
        tapBatches(join(staged.folder.here, file), reading),
      );
      return { stream, batches: section.promptRows === undefined ? all : continued(head, all), rowCount: 0 };
    });
    await Promise.all(this.readers.map((reader) => this.advance(reader)));
    const headless = this.readers.find(({ next }) => !next);
    if (headless) throw (await this.followed) ?? this.faultOf(staged, headless);
    for (const { stream, next } of this.readers) this.fields.set(streamKey(stream), next?.fields ?? []);
  }

  async execute(taps: readonly Tap[], { signal }: RunOptions): Promise<RunOutcome> {
    const [staged] = this.stagings;
    const { run } = staged;
    const pairs = taps.flatMap((tap) =>
      this.readers.flatMap((reader) =>
        streamKey(reader.stream) === streamKey(tap.stream) ? { tap, reader } : [],
      ),
    );
    const storeFault = await this.pump(pairs, signal);
    const lost = await this.followed;

    const ended = lost ? [] : pairs.filter(({ reader }) => this.hasEnded(reader)).map(({ tap }) => tap);

    if (storeFault) return this.outcome(storeFault);
    const isEnough = pairs.length > 0 && pairs.every(({ tap }) => tap.satisfied || ended.includes(tap));
    const unreadable = this.readers.find(({ fault }) => fault);
    if (run.hasSucceeded && !lost && !unreadable && (isEnough || pairs.length === 0))
      return this.outcome("completed", ended);
    // As on the built-in engine, a failure beyond the last row of every sample is not seen.
    if (isEnough && pairs.some(({ tap }) => tap.satisfied)) return this.outcome("stopped", ended);
    if (signal.aborted && !run.status?.errors) return this.outcome("aborted", ended);
    const short = unreadable ?? pairs.find(({ tap }) => !ended.includes(tap))?.reader;
    return this.outcome(lost ?? (short ? this.faultOf(staged, short) : this.failureOf(staged)));
  }

  override async dispose(): Promise<void> {
    this.stopper.abort();
    await this.followed;
    await Promise.all(this.readers.map(({ batches }) => batches.return(undefined)));
    await super.dispose();
  }

  /** Hands each reader's rows to its tap, and stops the run once no more are wanted. Gives a tap's fault. */
  private async pump(pairs: readonly Pair[], signal: AbortSignal): Promise<Error | undefined> {
    const areSatisfied = (): boolean =>
      pairs.some(({ tap }) => tap.satisfied) &&
      pairs.every(({ tap, reader }) => tap.satisfied || reader.closedByItself);
    let turn: Promise<unknown> = Promise.resolve();
    let storeFault: Error | undefined;
    await Promise.all(
      pairs.map(async ({ tap, reader }) => {
        while (reader.next && !tap.satisfied && !storeFault) {
          if (signal.aborted && Date.now() > this.overAt + DRAIN_MILLISECONDS) break;
          const { rows } = reader.next;
          reader.rowCount += rows.length;
          // The taps share a database, so they take their rows one at a time.
          turn = turn
            .then(() => tap.accept(Batch.ofRows(rows)))
            .catch((error: Error) => (storeFault ??= error));
          await turn;
          if (!tap.satisfied) await this.advance(reader);
        }
        if (storeFault || areSatisfied()) this.stopper.abort();
        // Hop also closes its files when it fails.
        else if (tap.onEnd && reader.closedByItself && (await this.stagings[0].run.isSound())) tap.onEnd();
      }),
    );
    return storeFault;
  }

  /** Whether it has read the whole stream. Ask when the run is over. */
  private hasEnded({ stream, rowCount, closedByItself = false }: Reader): boolean {
    const [staged] = this.stagings;
    const { status, hasSucceeded, wasStopped } = staged.run;
    const { splitter } = tapOf(staged, stream);
    const own = status?.copies.find(
      ({ transform, copy }) => transform === splitter && copy === (stream.copy ?? 0),
    );
    if (rowCount !== own?.read) return false;
    if (hasSucceeded) return true;
    const { firstRows = Infinity } = this.plan.section;
    return closedByItself && rowCount < firstRows && wasStopped && status?.errors === 0;
  }

  private async advance(reader: Reader): Promise<void> {
    try {
      const { done, value } = await reader.batches.next();
      reader.next = done ? undefined : value;
      if (done) reader.closedByItself = !this.stagings[0].run.wasStopped;
    } catch (error) {
      [reader.next, reader.fault] = [undefined, error];
      // A file that is cut short means that Hop is failing, and it will say why.
      if (error instanceof Refusal) this.stopper.abort();
    }
  }

  private faultOf(staged: Staged, { stream, fault }: Reader): InspectorError {
    if (fault instanceof Refusal) return inContext(streamLabel(stream), fault);
    if (!staged.run.hasSucceeded) return this.failureOf(staged);
    return new InspectorError(
      `Hop finished, but its file with the rows of ${streamLabel(stream)} is missing or not whole.`,
    );
  }
}

/** The rows of `head`, and then those of `all` that follow them. */
async function* continued(head: AsyncGenerator<Table>, all: AsyncGenerator<Table>): AsyncGenerator<Table> {
  let given = 0;
  for await (const batch of head) {
    given += batch.rows.length;
    yield batch;
  }
  for await (const { fields, rows } of all) {
    yield { fields, rows: rows.slice(given) };
    given = Math.max(0, given - rows.length);
  }
}

function tapOf({ clone }: Staged, stream: StreamId): CloneTap {
  return clone.taps.get(allCopiesKey(stream)) as CloneTap;
}
