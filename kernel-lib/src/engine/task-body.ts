import { storedBatchAs } from "../columns/storage";
import { InspectorError } from "../errors";
import { lazyEffectIn, storedAs } from "../values/lazy";
import type { Row } from "../values/value";
import type { Channel } from "./channel";
import type { Feed } from "./engine";
import { layoutConflict, type Layouts, type OpenedCopy } from "./layouts";
import type { RunResult } from "./run-result";
import type { Task } from "./task";
import { type Inlet, TaskInput } from "./task-input";
import { requireSource } from "./topology";
import type { Input, Output } from "./transform";

/** What the tasks of one run have in common. */
export interface RunState {
  readonly layouts: Layouts;
  readonly scratchFolder: string;
  readonly writes: boolean;
  readonly allowed: readonly string[];
  readonly result: RunResult;
  readonly notes: Set<string>;
  readonly shared: Map<string, unknown>;
}

export interface IncomingHop {
  readonly from: string;
  readonly channel: Channel;
}

export interface Wiring {
  readonly copies: number;
  readonly held: boolean;
  /** In hop order, then by the producer's copy. */
  readonly incoming: readonly IncomingHop[];
}

/** Runs a transform's step with the context that the contract promises. */
export function runStep(task: Task, opened: OpenedCopy, wiring: Wiring, run: RunState): Promise<void> {
  const { name, errorHop, mainSources } = opened;
  const { incoming } = wiring;
  const note = (text: string): void => void run.notes.add(`"${name}": ${text}`);

  const { counts } = task;
  const inputOf = (inlets: readonly Inlet[]): Input =>
    new TaskInput(task, inlets, (rows) => {
      counts.Read += rows;
      errorHop?.checkLimits(counts.Read);
    });
  const peerInputs = new Map<string, Input>();
  const sources = incoming.map(({ from }) => from);

  const { outbox } = task;
  const getsLazyValues = sources.some((from) => run.layouts.onHop(from, name).some(({ lazy }) => lazy));
  const [fit, fitRejected] = [opened.step.fields, errorHop?.fields ?? []].map((fields) =>
    getsLazyValues ? storedAs(fields, name) : (row: Row) => row,
  );
  const fitBatch = getsLazyValues ? storedBatchAs(opened.step.fields, name) : undefined;
  const output: Output = {
    put: (row) => outbox.put(fit(row)),
    putTo: (target, row) => outbox.putTo(target, opened.step.fieldsTo?.(target) ? row : fit(row)),
    putBatch(batch, target) {
      const hasOwnFields = target !== undefined && opened.step.fieldsTo?.(target);
      outbox.putBatch(fitBatch && !hasOwnFields ? fitBatch(batch) : batch, target);
    },
    reject(row, rejection) {
      if (!errorHop) throw new InspectorError(rejection.description ?? "A row was rejected.");
      const cause = lazyEffectIn(rejection.description);
      if (cause) note(`It rejects rows. ${cause}`);
      outbox.putTo(errorHop.target, fitRejected(errorHop.toRow(row, rejection)));
      errorHop.checkLimits(counts.Read);
    },
    get full() {
      return outbox.full;
    },
    flush: () => task.pause(),
  };

  return opened.step.run({
    input: inputOf(
      incoming
        .filter(({ from }) => mainSources.includes(from))
        .map(({ from, channel }) => ({ channel, admit: mixingCheck(from, opened, run.layouts, note) })),
    ),
    inputFrom(source) {
      const peer = requireSource(sources, source);
      const input = peerInputs.get(peer) ?? inputOf(incoming.filter(({ from }) => from === peer));
      peerInputs.set(peer, input);
      return input;
    },
    separateInputs: () => incoming.map((hop) => inputOf([hop])),
    output,
    copy: opened.copy,
    copies: wiring.copies,
    held: wiring.held,
    isAllowedToWrite: run.allowed.includes(name),
    runWrites: run.writes,
    signal: task.signal,
    scratchFolder: () => Promise.resolve(run.scratchFolder),
    result: run.result,
    shared<T>(key: string, create: () => T): T {
      if (!run.shared.has(key)) run.shared.set(key, create());
      return run.shared.get(key) as T;
    },
    note,
    count: (counter, lines = 1) => void (counts[counter] += lines),
  });
}

/** Hop lets unlike inputs meet as long as no row comes, so this is checked with the rows. */
function mixingCheck(
  from: string,
  { name, mainSources: [first] }: OpenedCopy,
  layouts: Layouts,
  note: (text: string) => void,
): Inlet["admit"] {
  const [expected, actual] = [layouts.onHop(first, name), layouts.onHop(from, name)];
  const conflict = layoutConflict(expected, actual);
  if (conflict) {
    return () => {
      throw new InspectorError(
        `Rows from "${from}" cannot be mixed with those from "${first}": ${conflict}.`,
      );
    };
  }
  const isRenamed = expected.some((field, at) => field.name.toLowerCase() !== actual[at].name.toLowerCase());
  const isStoredAlike = expected.every(({ lazy }, at) => !lazy === !actual[at].lazy);
  return (batch) => {
    if (isRenamed)
      note(`"${from}" names its fields otherwise than "${first}"; they are matched by position.`);
    return isStoredAlike ? batch : storedBatchAs(expected, name)(batch);
  };
}

/** Plays a recorded stream into the hops that the transform would have fed. */
export async function runFeed(task: Task, feed: Feed, positions?: readonly number[]): Promise<void> {
  const { peer } = feed.stream;
  for await (const batch of (positions && feed.narrowBatches?.(positions)) ?? feed.batches()) {
    task.outbox.putBatch(batch, peer);
    await task.pause();
  }
}
